"""Who may call a view, and with which method. Every route is made here, and a test tries each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.functional import SimpleLazyObject
from django.views.decorators.csrf import csrf_exempt

from arena.web import board
from arena.web.accounts import digest
from arena.web.errors import LOGGED_OUT, Refused, error_response, is_from_a_script, what_was_lost
from arena.web.folder import FIRST_EVENT
from arena.web.models import Account, Event, Site, Team

View = Callable[..., HttpResponseBase]


class EventRequest(HttpRequest):
    event: Event  # whose page it asks for
    events: list[Event]  # all that the visitor may know of
    board: board.View  # of that event, as the visitor may see it. Read when it is first used


def has_later_events(request: EventRequest) -> bool:
    return not all(event.is_first for event in request.events)


class MemberRequest(EventRequest):
    """The request of somebody who has logged in, or has shown a token."""

    user: Account
    team: Team  # theirs, in this event


def is_organiser(request: HttpRequest) -> bool:
    return isinstance(request.user, Account) and request.user.is_organiser


def find_event(request: EventRequest, name: str) -> bool:
    """Sets `event`, `events` and `board`. The first event has the server's own address, so it is
    always found. It also stands in for one that is not."""
    every = Event.every()
    request.events = [event for event in every if event.has_opened or is_organiser(request)]
    named = (event for event in request.events if event.name == name.lower())
    request.event = next(named, every[0])
    request.board = cast(board.View, SimpleLazyObject(lambda: _board_for(request)))
    return request.event.name == name.lower()


def _board_for(request: EventRequest) -> board.View:
    return board.View(request.event, request.user if isinstance(request.user, Account) else None)


def may_see_board(request: HttpRequest, event: Event) -> bool:
    return event.visibility != Event.Visibility.MEMBERS or request.user.is_authenticated


@dataclass(frozen=True)
class Role:
    allows: Callable[[EventRequest], bool]

    def get(self, route: str, view: View, name: str) -> URLPattern:
        return path(route, self.guard(view, "GET", "HEAD"), name=name)

    def post(self, route: str, view: View, name: str) -> URLPattern:
        return path(route, self.guard(view, "POST"), name=name)

    def form(self, route: str, view: View, name: str) -> URLPattern:
        """A page that is sent back to its own address."""
        return path(route, self.guard(view, "GET", "HEAD", "POST"), name=name)

    def guard(self, view: View, *methods: str) -> View:
        def guarded(request: MemberRequest, **arguments: Any) -> HttpResponseBase:
            if not self.allows(request):
                if request.user.is_authenticated:
                    raise Refused(403, "This page is for the organiser.")
                if is_from_a_script(request):
                    raise Refused(401, LOGGED_OUT)
                if request.method == "POST":  # which cannot be repeated after the login
                    return _dropped(request)
                return redirect_to_login(request.get_full_path())
            if request.method not in methods:
                response = error_response(request, 405, "Go back, and use the page's own buttons.")
                response["Allow"] = ", ".join(methods)
                return response
            if self is member:
                request.team = request.user.team_in(request.event)
            if self is organiser:  # whose forms have times
                with timezone.override(Site.get().time_zone):
                    return view(request, **arguments)
            return view(request, **arguments)

        return guarded


def _dropped(request: HttpRequest) -> HttpResponseBase:
    why = "since you had been logged out. Log in, and send it again."
    messages.error(request, f"{what_was_lost(request)}, {why}")
    return redirect("login")


def with_token(methods: str, route: str, view: View, name: str) -> URLPattern:
    """For the API. It takes no notice of cookies, and so needs no CSRF token."""

    @csrf_exempt
    def guarded(request: MemberRequest, **arguments: Any) -> HttpResponseBase:
        scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            raise Refused(401, "Send your token in the header Authorization: Bearer TOKEN.")
        account = Account.objects.filter(
            is_active=True, tokens__digest=digest(secret.strip())
        ).first()
        if account is None:
            raise Refused(401, "That token is wrong or was revoked. Make one under Account.")
        if request.method not in (taken := methods.split()):
            raise Refused(400, f"This address takes {' or '.join(taken)}, not {request.method}.")
        request.user = account
        if not find_event(request, arguments.pop("event", FIRST_EVENT)):
            raise Refused(404, "There is no such event. Copy its address from your browser.")
        request.team = account.team_in(request.event)
        return view(request, **arguments)

    return path(route, guarded, name=name)


anyone = Role(lambda request: True)
spectator = Role(lambda request: may_see_board(request, request.event))
member = Role(lambda request: request.user.is_authenticated)
organiser = Role(is_organiser)
