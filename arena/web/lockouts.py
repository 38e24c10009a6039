"""Slows down the guessing of passwords and codes. The counts are in memory, until a restart.

A whole class may share one address, so an address alone is allowed many failures. A browser that
has logged in to an account before has a count of its own, so nobody else can lock it out.
"""

import math
import secrets
import threading
from collections.abc import Hashable, Mapping
from time import monotonic

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from arena.text import plural
from arena.web.accounts import digest
from arena.web.errors import Refused

WINDOW = 15 * 60  # seconds, in which these many failures are allowed:
FOR_AN_ACCOUNT_AT_AN_ADDRESS = 10
FOR_AN_ACCOUNT = 50
FOR_AN_ADDRESS = 300
_COOKIE = "browser"

_failures: dict[Hashable, list[float]] = {}
_lock = threading.Lock()


class Attempt:
    """Counts as a failure from the start, so that guesses sent together cannot pass the limit."""

    def __init__(self, limits: Mapping[Hashable, int]) -> None:
        self._keys, self._time = list(limits), monotonic()
        with _lock:
            _forget_before(self._time - WINDOW)
            for key, limit in limits.items():
                if len(times := _failures.get(key, [])) >= limit:
                    wait = plural(math.ceil((times[0] + WINDOW - self._time) / 60), "minute")
                    raise Refused(429, f"There were too many wrong attempts. Try again in {wait}.")
            for key in limits:
                _failures.setdefault(key, []).append(self._time)

    def succeeded(self) -> None:
        with _lock:
            for key in self._keys:
                _failures[key].remove(self._time)


def password_attempt(request: HttpRequest, account_key: str) -> Attempt:
    address, account = request.META["REMOTE_ADDR"], digest(account_key)
    if browser := request.get_signed_cookie(_COOKIE, None, salt=account):
        return Attempt({("browser", browser): FOR_AN_ACCOUNT_AT_AN_ADDRESS})
    return Attempt(
        {
            ("account", account, address): FOR_AN_ACCOUNT_AT_AN_ADDRESS,
            ("account", account): FOR_AN_ACCOUNT,
            ("address", address): FOR_AN_ADDRESS,
        }
    )


def code_attempt(request: HttpRequest) -> Attempt:
    return Attempt({("code", request.META["REMOTE_ADDR"]): FOR_AN_ADDRESS})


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
