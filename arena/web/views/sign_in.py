"""Signing in through OpenID Connect. It makes no account: it finds one by its roster's ids."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.crypto import constant_time_compare

from arena.classroom.matching import plain_id
from arena.text import printable
from arena.web.application import current_folder
from arena.web.errors import Refused
from arena.web.lockouts import set_cookie
from arena.web.models import Account, Site
from arena.web.provider import Provider, provider_of
from arena.web.roles import EventRequest
from arena.web.views.joining import enter, wanted_page

BACK = "sign-in/done"  # the one address that the provider knows, whatever the event
_COOKIE = "sign-in"  # not the session, which would let any visitor add rows to the database
_SECONDS = 30 * 60


def begin(request: EventRequest) -> HttpResponse:
    """A link leads here. After a form, the policy's form-action would forbid the redirect."""
    provider = _provider()
    with _failures_explained(provider):
        begun = provider.begin(_back_to())
    response = redirect(begun.pop("url"))
    begun["page"] = wanted_page(request) or ("" if request.event.is_first else reverse("my-bot"))
    set_cookie(response, _COOKIE, json.dumps(begun), _SECONDS)
    return response


def done(request: EventRequest) -> HttpResponse:
    provider = _provider()
    begun = json.loads(request.get_signed_cookie(_COOKIE, "{}", max_age=_SECONDS) or "{}")
    if not (begun and constant_time_compare(begun["state"], request.GET.get("state", ""))):
        if request.user.is_authenticated:  # they have pressed Back
            return redirect("my-bot")
        raise Refused(400, "That sign-in is out of date, or cookies are off. Log in again.")
    if (error := request.GET.get("error")) == "access_denied":
        raise Refused(403, f"You cancelled, or {provider.name} did not let you in. Log in again.")
    with _failures_explained(provider):
        if error:
            raise ValueError(error[:200])
        claims = provider.claims(request.GET.get("code", ""), _back_to(), begun)
    response = enter(request, _account_with(_verified_id(provider, claims)), begun["page"])
    response.delete_cookie(_COOKIE, samesite="Lax")
    return response


def _provider() -> Provider:
    if provider := provider_of(current_folder()):
        return provider
    raise Http404


def _back_to() -> str:
    return f"{Site.get().address}/{BACK}"


@contextmanager
def _failures_explained(provider: Provider) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the network's, Authlib's, or any that a strange answer causes
        why = printable(f"{type(error).__name__}: {error}")
        logging.getLogger("django").error("Signing in through %s failed. %s", provider.issuer, why)
        raise Refused(
            502,
            f"Signing in with {provider.name} failed. Try again, or tell the organiser. "
            "The server's output says why.",
        ) from error


def _verified_id(provider: Provider, claims: Mapping[str, Any]) -> str:
    value = claims.get(provider.claim)
    if type(value) not in (str, int) or not str(value).strip():
        raise Refused(
            403, f"No {provider.claim} came from {provider.name}. Tell the organiser about this."
        )
    if provider.claim == "email" and str(claims.get("email_verified")).lower() != "true":
        raise Refused(
            403,
            f"The address {printable(str(value))} is not verified by {provider.name}. "
            "Verify it there, or ask the organiser for an invitation.",
        )
    return str(value)


def _account_with(id: str) -> Account:
    """A removed account counts among the holders, or its owner could enter the other's."""
    everybody = Account.objects.values_list("pk", "student_ids")
    holders = [pk for pk, ids in everybody if _key(id) in map(_key, ids)]
    shown = printable(id)
    if not holders:
        raise Refused(
            403,
            f"You signed in as {shown}, who is not on the roster. If you have another account "
            "there, sign out of this one and try again. If not, ask the organiser to add this id.",
        )
    if len(holders) > 1:
        raise Refused(
            403, f"Several people here have the id {shown}. Ask the organiser to mend it."
        )
    account = Account.objects.get(pk=holders[0])
    if not account.is_active:
        raise Refused(403, "Your account has been removed. Ask the organiser about it.")
    return account


def _key(id: object) -> bytes:
    """Only ASCII loses its case: two addresses that merely look alike are two people's."""
    return plain_id(str(id).strip()).encode(errors="surrogatepass").lower()
