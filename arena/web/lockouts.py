"""Slows down the guessing of passwords and codes. The counts are in memory, until a restart.

A whole class may share one address, so an address alone is allowed many failures. A browser that
has logged in to an account before has a count of its own, so nobody else can lock it out.
"""

import math
import secrets
import threading
from collections.abc import Callable, Hashable, Mapping
from time import monotonic
from typing import TypeVar

from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponse

from arena.text import plural
from arena.web.accounts import digest
from arena.web.errors import Refused
from arena.web.models import Account
from arena.web.teams import is_join_code

WINDOW = 15 * 60  # seconds, in which these many failures are allowed:
FOR_AN_ACCOUNT_AT_AN_ADDRESS = 10
FOR_AN_ACCOUNT = 50
FOR_AN_ADDRESS = 300
_COOKIE = "browser"

T = TypeVar("T")
_failures: dict[Hashable, list[float]] = {}
_lock = threading.Lock()


def authenticate(request: HttpRequest, account_key: str, password: str) -> Account | None:
    address, account = request.META["REMOTE_ADDR"], digest(account_key)
    limits: dict[Hashable, int] = {
        ("account", account, address): FOR_AN_ACCOUNT_AT_AN_ADDRESS,
        ("account", account): FOR_AN_ACCOUNT,
        ("address", address): FOR_AN_ADDRESS,
    }
    if browser := request.get_signed_cookie(_COOKIE, None, salt=account):
        limits = {("browser", browser): FOR_AN_ACCOUNT_AT_AN_ADDRESS}
    return _attempt(limits, lambda: auth.authenticate(username=account_key, password=password))


def knows_join_code(request: HttpRequest, typed: str) -> bool:
    address = request.META["REMOTE_ADDR"]
    return _attempt({("code", address): FOR_AN_ADDRESS}, lambda: is_join_code(typed))


def _attempt(limits: Mapping[Hashable, int], guess: Callable[[], T]) -> T:
    """Counts as a failure from the start, so that guesses sent together cannot pass the limit."""
    now = monotonic()
    with _lock:
        _forget_before(now - WINDOW)
        for key, limit in limits.items():
            if len(times := _failures.get(key, [])) >= limit:
                wait = plural(math.ceil((times[0] + WINDOW - now) / 60), "minute")
                raise Refused(429, f"There were too many wrong attempts. Try again in {wait}.")
        for key in limits:
            _failures.setdefault(key, []).append(now)
    if answer := guess():
        with _lock:
            for key in limits:
                _failures[key].remove(now)
    return answer


def remember_browser(response: HttpResponse, account_key: str) -> None:
    response.set_signed_cookie(
        _COOKIE,
        secrets.token_hex(8),
        salt=digest(account_key),
        max_age=365 * 86_400,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def _forget_before(moment: float) -> None:
    for key, times in list(_failures.items()):
        while times and times[0] <= moment:
            del times[0]
        if not times:
            del _failures[key]
