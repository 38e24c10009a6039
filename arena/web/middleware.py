"""What happens to every request, whatever its view."""

import re
from collections.abc import Callable
from hashlib import sha256

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import set_script_prefix
from django.utils.cache import get_conditional_response

from arena.errors import GameError, UsageError
from arena.web.errors import DISK_FULL, Refused, error_response, is_disk_full, not_found
from arena.web.folder import FIRST_EVENT
from arena.web.models import Action
from arena.web.multipart import keep_folders
from arena.web.roles import EventRequest, find_event

HEADERS = {
    # The site draws its intervals with style attributes.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
        "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    # Private replays are scripts, which another site could otherwise load.
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Frame-Options": "DENY",
    "Cache-Control": "private, no-cache",
}
_STANDALONE_POLICY = (
    "sandbox allow-scripts allow-downloads; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'none'"
)
_FORM_TOKEN = re.compile(rb'name="csrfmiddlewaretoken" value="\w+"')
_IN_EVENT = re.compile(r"/events/([^/]+)(/(?!api/).*)?", re.DOTALL)
_WAYS_IN = "/invitation/", "/join"


def standalone_page(page: str | bytes) -> HttpResponse:
    """One that has its scripts in it, beside what a bot printed. So it gets no origin: it can
    neither read the site nor act on it in the reader's name."""
    return HttpResponse(page, headers={"Content-Security-Policy": _STANDALONE_POLICY})


class WithinEvent:
    """Every page is also at /events/NAME/, and links from there stay there."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: EventRequest) -> HttpResponseBase:
        if not (found := _IN_EVENT.fullmatch(request.path_info)):
            find_event(request, FIRST_EVENT)
            return self._get_response(request)
        name, page = found.groups()
        # A link that lets somebody in works before its event opens, too.
        if not find_event(request, name) and not (page or "").startswith(_WAYS_IN):
            return not_found(request)
        if page is None:
            return redirect(request.event.path)
        request.path_info = page
        set_script_prefix(request.event.path)
        try:
            return self._get_response(request)
        finally:
            set_script_prefix("/")


class Everywhere:
    """Adds the headers and an ETag, and turns a UsageError into an answer."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        keep_folders(request)
        response = self._get_response(request)
        for name, value in HEADERS.items():
            response.setdefault(name, value)
        is_page = request.method in ("GET", "HEAD") and response.status_code == 200
        if not (is_page and isinstance(response, HttpResponse)):
            return response
        # A form's token is spelled anew each time, but stays good while the cookie does.
        cookie = request.META.get("CSRF_COOKIE", "").encode()
        content = _FORM_TOKEN.sub(b"", response.content)
        response["ETag"] = f'W/"{sha256(cookie + content).hexdigest()[:24]}"'
        return get_conditional_response(request, response["ETag"], response=response) or response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, UsageError):
            status = error.status if isinstance(error, Refused) else 400
            return error_response(request, status, str(error))
        if isinstance(error, GameError):  # whose text only the organiser may read
            if not Action.objects.filter(what=str(error)).exists():
                Action.objects.create(who="The server", what=str(error))
            return error_response(request, 500, "The game failed. The organiser's log says why.")
        return error_response(request, 507, DISK_FULL) if is_disk_full(error) else None
