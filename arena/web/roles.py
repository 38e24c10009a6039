"""Who may call a view. Every view has one of these decorators, and a test sees to that."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase

from arena.web.models import Account, Competition

View = Callable[..., HttpResponseBase]


class MemberRequest(HttpRequest):
    """The request of somebody who has logged in, or has shown a token."""

    user: Account


def _role(name: str, allows: Callable[[HttpRequest], bool]) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            if allows(request):
                return view(request, **arguments)
            if request.user.is_authenticated:
                raise PermissionDenied("This page is for the organiser.")
            return redirect_to_login(request.get_full_path())

        vars(guarded)["role"] = name
        return guarded

    return decorate


def is_organiser(request: HttpRequest) -> bool:
    return isinstance(request.user, Account) and request.user.is_organiser


def _may_see_board(request: HttpRequest) -> bool:
    is_open = Competition.get().visibility != Competition.Visibility.MEMBERS
    return is_open or request.user.is_authenticated


anyone = _role("anyone", lambda request: True)
spectator = _role("spectator", _may_see_board)
member = _role("member", lambda request: request.user.is_authenticated)
organiser = _role("organiser", is_organiser)
