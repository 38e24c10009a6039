"""A form that is sent again, by a double tap or a reload, gets its first answer and does nothing.

Each showing of a form spells its CSRF token anew, so the same token with the same fields is the
same sending. Only a browser's last answer is kept, and only in memory: it may hold secret links.
"""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256
from threading import Lock
from time import monotonic

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase

KEEP_SECONDS = 600
MOST_BROWSERS = 10_000


@dataclass
class _Sending:
    digest: bytes
    began: float = field(default_factory=monotonic)
    turn: Lock = field(default_factory=Lock)
    answer: HttpResponse | None = None


class OnlyOnce:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response, self._lock = get_response, Lock()
        self._last: OrderedDict[bytes, _Sending] = OrderedDict()  # by browser, oldest first

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        names = settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME
        cookies = [request.COOKIES.get(name) for name in names]
        if not (cookies[0] and request.method == "POST" and "csrfmiddlewaretoken" in request.POST):
            return self._get_response(request)
        browser, sending = sha256(ascii(cookies).encode()).digest(), _Sending(_digest(request))
        with self._lock:
            while (oldest := next(iter(self._last.values()), None)) and (
                oldest.began < sending.began - KEEP_SECONDS or len(self._last) > MOST_BROWSERS
            ):
                self._last.popitem(last=False)
            if (last := self._last.get(browser)) and last.digest == sending.digest:
                sending = last
            else:
                self._last.pop(browser, None)
                self._last[browser] = sending
        with sending.turn:
            if sending.answer:
                return _copy(sending.answer)
            answer = self._get_response(request)
            # A form that worked leads on, or shows a secret. One that was refused may work later.
            has_worked = answer.status_code == 302 or answer.get("Cache-Control") == "no-store"
            if has_worked and isinstance(answer, HttpResponse):
                sending.answer = _copy(answer)
            return answer


def _digest(request: HttpRequest) -> bytes:
    digest = sha256(ascii((request.get_full_path(), list(request.POST.lists()))).encode())
    for name, files in request.FILES.lists():
        for file in files:
            digest.update(ascii((name, file.name, file.size)).encode())
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
    return digest.digest()


def _copy(answer: HttpResponse) -> HttpResponse:
    copy = HttpResponse(answer.content, status=answer.status_code, headers=dict(answer.items()))
    copy.cookies = answer.cookies
    return copy
