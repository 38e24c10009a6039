"""Joining, and logging in and out."""

from collections.abc import Iterator
from contextlib import contextmanager

from django import forms
from django.contrib import auth
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme

from arena.errors import UsageError
from arena.web import lockouts, teams
from arena.web.accounts import account_key, create_account, digest
from arena.web.application import current_folder
from arena.web.errors import Refused
from arena.web.forms import JoinForm, LoginForm, NewAccountForm, PasswordForm, TeamForm
from arena.web.memberships import why_settled
from arena.web.models import Account, Event, Invitation
from arena.web.provider import provider_of
from arena.web.roles import EventRequest, has_later_events


@contextmanager
def refusals_shown(form: forms.Form) -> Iterator[None]:
    """Puts a refusal above the form, so that what was typed is kept."""
    try:
        yield
    except Refused:
        raise
    except UsageError as error:
        form.add_error(None, str(error))


def change_team(account: Account, event: Event, form: TeamForm) -> None:
    if code := form.cleaned_data["team_code"]:
        teams.join_team(account, event, code)
    elif name := form.cleaned_data["team_name"]:
        teams.name_team(account, event, name)


def login(request: EventRequest) -> HttpResponse:
    form = LoginForm(request.POST or None)
    if form.is_valid():
        key = account_key(form.cleaned_data["name"])
        if account := lockouts.authenticate(request, key, form.cleaned_data["password"]):
            return enter(request, account, wanted_page(request))
        form.add_error(None, "The name or the password is wrong.")
    provider = provider_of(current_folder())
    context = {"form": form, "provider": provider and provider.name, "page": wanted_page(request)}
    return render(request, "login.html", context)


def wanted_page(request: EventRequest) -> str | None:
    wanted = request.GET.get("next", "")
    is_here = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    return wanted if is_here else None


def logout(request: EventRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("login")


def join(request: EventRequest) -> HttpResponse:
    form = JoinForm(request.POST or None, initial={"code": request.GET.get("code")})
    team_form = TeamForm(request.POST or None)
    if form.is_valid() and team_form.is_valid():
        if lockouts.knows_join_code(request, form.cleaned_data["code"]):
            password = make_password(form.cleaned_data["password"])  # slow, so before the lock
            with refusals_shown(form), transaction.atomic():
                account = create_account(form.cleaned_data["name"])
                _welcome(request, account, password, team_form)
            if not form.errors:
                return enter(request, account)
        else:
            form.add_error("code", "That is not the join code. Ask your organiser for it.")
    context = {"form": form, "team_form": team_form, "game": request.event.settings.rules.title}
    return render(request, "join.html", context)


def invitation(request: EventRequest, secret: str) -> HttpResponse:
    """Only a POST uses the link up, since mail programs open links to look at them."""
    invited = _open_invitation(secret).account
    is_reset = invited is not None and invited.has_joined
    form = (PasswordForm if invited else NewAccountForm)(request.POST or None)
    team = invited and invited.team_in(request.event)
    is_alone = invited and team and team.key == invited.key  # or else a roster has made its team
    may_team_up = team and is_alone and not (is_reset or team.uploads.exists())
    is_free = may_team_up and not why_settled(request.event)
    team_form = TeamForm(request.POST or None) if is_free else None
    if form.is_valid() and (team_form is None or team_form.is_valid()):
        password = make_password(form.cleaned_data["password"])
        with refusals_shown(form), transaction.atomic():
            link = _open_invitation(secret)
            account = link.account or create_account(form.cleaned_data["name"], organiser=True)
            link.delete()
            if account.is_organiser:
                Invitation.objects.filter(account=None).delete()
            if is_reset:  # an earlier release left them until now
                account.tokens.all().delete()
            _welcome(request, account, password, team_form)
        if not form.errors:
            return enter(request, account)
    context = {"form": form, "team_form": team_form, "invited": invited, "is_reset": is_reset}
    return render(request, "invitation.html", context)


def _open_invitation(secret: str) -> Invitation:
    links = Invitation.objects.filter(expires__gt=timezone.now()).exclude(account__is_active=False)
    link = links.filter(digest=digest(secret)).first()
    if link is None:
        raise Refused(
            404,
            "This link has been used or has expired. Log in, or ask the organiser for a new one.",
        )
    return link


def _welcome(
    request: EventRequest, account: Account, hashed_password: str, team_form: TeamForm | None
) -> None:
    account.password = hashed_password
    account.save(update_fields=["password"])
    if team_form and request.event.team_size > 1:
        change_team(account, request.event, team_form)


def enter(request: EventRequest, account: Account, page: str | None = None) -> HttpResponse:
    auth.login(request, account)
    usual = "organiser" if account.is_organiser else "my-bot"
    must_choose = request.event.is_first and has_later_events(request)
    response = redirect(page or ("/events/" if must_choose else usual))
    lockouts.remember_browser(response, account.key)
    return response
