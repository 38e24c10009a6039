"""Refusals and failures: a page for a browser, and JSON for the API."""

import errno
import sys
from collections.abc import Callable
from typing import TypeVar

from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFilesSent
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from arena.errors import UsageError
from arena.submissions.tree import MAX_BYTES, MAX_FILES
from arena.web.models import Event, Site

T = TypeVar("T")
API = "/api/"
TOO_LARGE = (
    f"An upload may hold at most {MAX_BYTES >> 20} MiB and {MAX_FILES:,} files. "
    "Leave out what the bot does not need."
)
DISK_FULL = (
    "The server's disk is full, so nothing was saved. Tell the organiser, and try again later."
)
LOGGED_OUT = "You have been logged out."
_HEADINGS = {403: "Not allowed", 404: "Not found", 500: "The server failed", 507: "Not saved"}


class Refused(UsageError):
    """A UsageError whose HTTP status is not 400."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def refusal_of(require: Callable[[T], object], subject: T) -> str:
    """For a page that says beforehand why something cannot be done. Empty if it can."""
    try:
        require(subject)
    except UsageError as error:
        return str(error)
    return ""


def is_disk_full(error: BaseException | None) -> bool:
    if isinstance(error, DatabaseError):
        return str(error) in ("database or disk is full", "disk I/O error")
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def is_from_a_script(request: HttpRequest) -> bool:
    """One of a page's own, which shows the message itself."""
    return request.headers.get("Accept") == "application/json"


def error_response(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if request.path.startswith(API) or is_from_a_script(request):
        headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        return JsonResponse({"error": message}, status=status, headers=headers)
    context = {"heading": _HEADINGS.get(status, "That did not work"), "message": message}
    if status < 500 and hasattr(request, "event"):
        return HttpResponse(render_to_string("error.html", context, request), status=status)
    # Without the database, which may be what has failed.
    bare = {"site": Site(), "event": Event(title="arena"), "has_events": False, "account": None}
    return HttpResponse(
        render_to_string("error.html", context | bare | {"messages": ()}), status=status
    )


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, TooManyFilesSent | RequestDataTooBig):
        return error_response(request, 413, TOO_LARGE)
    if isinstance(exception, DisallowedHost):
        message = "The server does not know this address. Its organiser can give it with --url."
        return error_response(request, 400, message)
    return error_response(request, 400, "The request could not be read. Send it again.")


def not_found(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    return error_response(request, 404, "There is nothing at this address, or it is not yours.")


def server_error(request: HttpRequest) -> HttpResponse:
    if is_disk_full(sys.exception()):
        return error_response(request, 507, DISK_FULL)
    return error_response(request, 500, "It is not your fault. Try again, or tell the organiser.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    if is_from_a_script(request):  # logging in or out renews the token
        return error_response(request, 401, LOGGED_OUT)
    why = "That form is out of date, or cookies are off. Go back, reload it and send it again."
    return error_response(request, 403, f"{what_was_lost(request)}. {why}")


def what_was_lost(request: HttpRequest) -> str:
    return "Your upload was not received" if request.FILES else "Nothing was saved"
