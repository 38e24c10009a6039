"""Slows down the guessing of passwords and codes. The counts are in the database.

A whole class may share one address, so an address alone is allowed many failures. A browser that
has logged in to an account before has a count of its own, so nobody else can lock it out.
"""

import math
import secrets
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import TypeVar

from django.conf import settings
from django.contrib import auth
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from arena.text import plural
from arena.web.accounts import digest
from arena.web.errors import Refused
from arena.web.models import Account, Failure
from arena.web.teams import is_join_code

WINDOW = timedelta(minutes=15)  # in which these many failures are allowed:
FOR_AN_ACCOUNT_AT_AN_ADDRESS = 10
FOR_AN_ACCOUNT = 50
FOR_AN_ADDRESS = 300
_COOKIE = "browser"

T = TypeVar("T")


def authenticate(request: HttpRequest, account_key: str, password: str) -> Account | None:
    address, account = request.META["REMOTE_ADDR"], digest(account_key)
    limits = {
        f"account {account} {address}": FOR_AN_ACCOUNT_AT_AN_ADDRESS,
        f"account {account}": FOR_AN_ACCOUNT,
        f"address {address}": FOR_AN_ADDRESS,
    }
    if browser := request.get_signed_cookie(_COOKIE, None, salt=account):
        limits = {f"browser {browser}": FOR_AN_ACCOUNT_AT_AN_ADDRESS}
    return _attempt(limits, lambda: auth.authenticate(username=account_key, password=password))


def knows_join_code(request: HttpRequest, typed: str) -> bool:
    address = request.META["REMOTE_ADDR"]
    return _attempt({f"code {address}": FOR_AN_ADDRESS}, lambda: is_join_code(typed))


def _attempt(limits: Mapping[str, int], guess: Callable[[], T]) -> T:
    """Counts as a failure from the start, so that guesses sent together cannot pass the limit."""
    now = timezone.now()
    # With the server's key, since a password is sometimes typed in place of a name.
    keys = {salted_hmac("failure", k, algorithm="sha256").hexdigest(): n for k, n in limits.items()}
    with transaction.atomic():
        Failure.objects.filter(expires__lte=now).delete()
        for key, limit in keys.items():
            ends = Failure.objects.filter(key=key).order_by("-expires")
            if last := ends[limit - 1 :].first():
                wait = plural(math.ceil((last.expires - now) / timedelta(minutes=1)), "minute")
                raise Refused(429, f"There were too many wrong attempts. Try again in {wait}.")
        counted = [Failure.objects.create(key=key, expires=now + WINDOW).pk for key in keys]
    if answer := guess():
        Failure.objects.filter(pk__in=counted).delete()
    return answer


def remember_browser(response: HttpResponse, account_key: str) -> None:
    set_cookie(response, _COOKIE, secrets.token_hex(8), 365 * 86_400, digest(account_key))


def set_cookie(response: HttpResponse, name: str, value: str, seconds: int, salt: str = "") -> None:
    """Signed, and guarded as the session's is."""
    secure = settings.SESSION_COOKIE_SECURE
    response.set_signed_cookie(
        name, value, salt, max_age=seconds, secure=secure, httponly=True, samesite="Lax"
    )
