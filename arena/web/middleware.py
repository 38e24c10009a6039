"""What happens to every request, whatever its view."""

import re
from collections.abc import Callable
from hashlib import sha256

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import get_conditional_response

from arena.errors import UsageError
from arena.web.errors import DISK_FULL, Refused, error_response, is_disk_full

HEADERS = {
    # The site draws its intervals with style attributes.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; "
        "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    # Private replays are scripts, which another site could otherwise load.
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Frame-Options": "DENY",
    "Cache-Control": "private, no-cache",
}
_FORM_TOKEN = re.compile(rb'name="csrfmiddlewaretoken" value="\w+"')


class Everywhere:
    """Adds the headers and an ETag, and turns a UsageError into an answer."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        try:
            request.get_host()
        except DisallowedHost:
            message = "The server does not know this address. Its organiser can give it with --url."
            response: HttpResponseBase = error_response(request, 400, message)
        else:
            response = self._get_response(request)
        if response.status_code == 405:
            allowed = response["Allow"]
            response = error_response(request, 405, "Go back, and use the page's own buttons.")
            response["Allow"] = allowed
        for name, value in HEADERS.items():
            response.setdefault(name, value)
        is_page = request.method in ("GET", "HEAD") and response.status_code == 200
        if not (is_page and isinstance(response, HttpResponse)):
            return response
        if "ETag" not in response:
            # A form's token is spelled anew each time, but stays good while the cookie does.
            cookie = request.META.get("CSRF_COOKIE", "").encode()
            content = _FORM_TOKEN.sub(b"", response.content)
            response["ETag"] = f'W/"{sha256(cookie + content).hexdigest()[:24]}"'
        return get_conditional_response(request, response["ETag"], response=response) or response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, UsageError):
            status = error.status if isinstance(error, Refused) else 400
            return error_response(request, status, str(error))
        return error_response(request, 507, DISK_FULL) if is_disk_full(error) else None
