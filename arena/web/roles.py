"""Who may call a view. Every view has one of these decorators, and a test sees to that."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.csrf import csrf_exempt

from arena.web.accounts import digest
from arena.web.errors import Refused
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
            if request.method == "POST":  # which cannot be repeated after the login
                return redirect("login")
            return redirect_to_login(request.get_full_path())

        vars(guarded)["role"] = name
        return guarded

    return decorate


def is_organiser(request: HttpRequest) -> bool:
    return isinstance(request.user, Account) and request.user.is_organiser


def _may_see_board(request: HttpRequest) -> bool:
    is_open = Competition.get().visibility != Competition.Visibility.MEMBERS
    return is_open or request.user.is_authenticated


def token_holder(view: View) -> View:
    """For the API. It takes no notice of cookies, and so needs no CSRF token."""

    @csrf_exempt
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            raise Refused(401, "Send your token in the header Authorization: Bearer TOKEN.")
        account = Account.objects.filter(tokens__digest=digest(secret.strip())).first()
        if account is None:
            raise Refused(401, "That token is wrong or was revoked. Make one under Account.")
        request.user = account
        return view(request, **arguments)

    vars(guarded)["role"] = "token_holder"
    return guarded


anyone = _role("anyone", lambda request: True)
spectator = _role("spectator", _may_see_board)
member = _role("member", lambda request: request.user.is_authenticated)
organiser = _role("organiser", is_organiser)
