"""An account's team, tokens and password."""

from django.contrib import auth, messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from arena.errors import UsageError
from arena.text import printable
from arena.web import lockouts
from arena.web.accounts import new_token
from arena.web.forms import ChangePasswordForm, TeamForm
from arena.web.models import Team, new_code
from arena.web.roles import MemberRequest
from arena.web.views.joining import change_team, refusals_shown

MAX_TOKENS = 20


def overview(request: MemberRequest, **given: object) -> HttpResponse:
    account = request.user
    context = {
        "team": request.team,
        "members": request.team.members.order_by("key"),
        "has_uploaded": request.team.uploads.exists(),
        "tokens": account.tokens.order_by("created"),
        "team_form": TeamForm(),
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
    form = TeamForm(request.POST)
    if request.event.team_size == 1:
        raise UsageError("Everybody works alone in this event.")
    if form.is_valid():
        with refusals_shown(form):
            change_team(request.user, request.event, form)
            messages.success(
                request, f"Your bot is named {request.user.team_in(request.event).name}."
            )
            return redirect("account")
    return overview(request, team_form=form)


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
