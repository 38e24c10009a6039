"""Waitress, with errors that a client can read.

Waitress refuses an oversized body as soon as it has the headers, and closes the connection. A
client that is still sending then gets a reset instead of the answer. So here the rest of the body
is read and thrown away.
"""

import json
import socket
from contextlib import suppress
from datetime import datetime
from time import monotonic
from typing import Any
from wsgiref.types import WSGIApplication

from django.http import HttpRequest
from django.utils import timezone
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer, create_server
from waitress.utilities import Error

from arena.submissions.tree import MAX_BYTES
from arena.web.errors import API, DISK_FULL, TOO_LARGE

MAX_BODY = MAX_BYTES + (2 << 20)  # with room for the headings of its parts
LINGER = 60  # seconds
_ARRIVED = "X_ARENA_ARRIVED"


def arrival(request: HttpRequest) -> datetime:
    """When its last byte came. Before a deadline it may then wait long for a free thread."""
    noted = request.META.get(f"HTTP_{_ARRIVED}")
    return datetime.fromisoformat(noted) if noted else timezone.now()


def make_listener(
    application: WSGIApplication, bound: socket.socket, proxy: str | None
) -> BaseWSGIServer:
    """Only `proxy` is believed about a client's address, and about whether it uses HTTPS."""
    options: dict[str, Any] = {
        "sockets": [bound],
        "ident": "arena",
        "threads": 8,
        "connection_limit": 2000,  # a browser keeps up to six open
        "asyncore_use_poll": True,  # select() stops at 1,024
        "channel_timeout": 60,
        "recv_bytes": 1 << 16,
        "max_request_body_size": MAX_BODY,
    }
    if proxy:
        options["trusted_proxy"] = proxy
        options["trusted_proxy_headers"] = "x-forwarded-for x-forwarded-proto"
    listener = create_server(application, **options)
    assert isinstance(listener, BaseWSGIServer)
    listener.channel_class = _Channel
    return listener


class _Refusal(Error):
    def __init__(self, status: str, message: str, path: str) -> None:
        super().__init__(message)
        self._status, self._is_api = status, path.startswith(API)

    def to_response(self, ident: str | None = None) -> Any:
        kind = "application/json" if self._is_api else "text/plain; charset=utf-8"
        body = json.dumps({"error": self.body}) if self._is_api else self.body
        return self._status, [("Content-Type", kind)], body.encode()


class _Parser(HTTPRequestParser):
    path = ""

    def received(self, data: bytes) -> int:
        try:
            consumed = super().received(data)
        except OSError:  # a large body waits in a temporary file
            self._refuse("507 Insufficient Storage", DISK_FULL)
            return len(data)
        if self.error and self.error.code == 413:
            self._refuse("413 Content Too Large", TOO_LARGE)
        if self.completed:  # in place of any that the client sent
            self.headers = {**self.headers, _ARRIVED: timezone.now().isoformat()}
        return consumed

    def _refuse(self, status: str, message: str) -> None:
        self.error = _Refusal(status, message, self.path)
        self.completed, self.expect_continue = True, False


class _Channel(HTTPChannel):
    parser_class = _Parser
    _refused = False
    _linger_until: float | None = None

    def service(self) -> None:
        self._refused = isinstance(self.requests[0].error, _Refusal)
        super().service()

    def received(self, data: bytes) -> bool:
        if self._linger_until is None:
            return super().received(data)
        self.will_close = monotonic() > self._linger_until
        return False

    def handle_close(self) -> None:
        if self._refused and self._linger_until is None and self.connected and self.socket:
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                self._linger_until, self.will_close = monotonic() + LINGER, False
                return
        super().handle_close()
