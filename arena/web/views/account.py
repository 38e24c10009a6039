"""An account's team, tokens and password."""

from django.contrib import auth, messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from arena.errors import UsageError
from arena.text import printable
from arena.web import lockouts, teams
from arena.web.accounts import new_token
from arena.web.errors import refusal_of
from arena.web.forms import ChangePasswordForm, OwnTeamForm
from arena.web.memberships import left_by
from arena.web.models import Team, new_code
from arena.web.roles import MemberRequest
from arena.web.views.joining import change_team, refusals_shown

MAX_TOKENS = 20


def overview(request: MemberRequest, **given: object) -> HttpResponse:
    account = request.user
    context = {
        "team": request.team,
        "members": request.team.members.order_by("key"),
        "why_fixed": refusal_of(teams.require_may_change, request.team),
        "tokens": account.tokens.order_by("created"),
        "team_form": OwnTeamForm(),
        "password_form": ChangePasswordForm(),
        "new_token": None,
    }
    return render(request, "account.html", context | given)


def password(request: MemberRequest) -> HttpResponse:
    account, form = request.user, ChangePasswordForm(request.POST)
    if form.is_valid():
        if lockouts.authenticate(request, account.key, form.cleaned_data["current"]):
            account.set_password(form.cleaned_data["password"])
            account.save(update_fields=["password"])
            account.invitations.all().delete()
            auth.update_session_auth_hash(request, account)
            messages.success(
                request, "Your password is changed, and other browsers are logged out."
            )
            return redirect("account")
        form.add_error("current", "That is not your password.")
    return overview(request, password_form=form)


def team(request: MemberRequest) -> HttpResponse:
    """Whatever bears on the team's versions is shown first, and done once it is `confirmed`."""
    form, account, event = OwnTeamForm(request.POST), request.user, request.event
    is_leaving = "leave" in request.POST
    if event.team_size == 1 and not is_leaving:
        raise UsageError("Everybody works alone in this event.")
    if form.is_valid():
        with refusals_shown(form):
            name, code = form.cleaned_data["team_name"], form.cleaned_data["team_code"]
            if not (name or code or is_leaving):
                raise UsageError("Type a name for your team, or the code of another.")
            if "confirmed" not in request.POST and request.team.uploads.exists():
                return _confirmation(request, name, code)
            if is_leaving:
                teams.leave_team(account, event)
            else:
                change_team(account, event, form)
            messages.success(request, f"Your bot is {account.team_in(event).name}.")
            return redirect("account")
    return overview(request, team_form=form)


def _confirmation(request: MemberRequest, name: str, code: str) -> HttpResponse:
    teams.require_may_change(request.team)
    context = {
        "team": request.team,
        "new_name": name and teams.new_name(request.team, name),
        "other": code and teams.team_to_join(request.team, code),
        "earlier": left_by(request.user, request.event).first(),
    }
    return render(request, "change_team.html", context)


def renew_team_code(request: MemberRequest) -> HttpResponse:
    Team.objects.filter(pk=request.team.pk).update(code=new_code())
    messages.success(request, "Your team has a new code. The old one no longer works.")
    return redirect("account")


def make_token(request: MemberRequest) -> HttpResponse:
    if request.user.tokens.count() >= MAX_TOKENS:
        raise UsageError(f"You have {MAX_TOKENS} tokens. Revoke one first.")
    label = printable(request.POST.get("label", "").strip())[:60] or "Token"
    response = overview(request, new_token=new_token(request.user, label))
    response["Cache-Control"] = "no-store"
    return response


def revoke_token(request: MemberRequest, token_id: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=token_id).delete()
    messages.success(request, "The token no longer works.")
    return redirect("account")
