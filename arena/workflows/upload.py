"""Hands a bot in to `arena serve` over its HTTP API, and waits for the verdict."""

import io
import re
import socket
import time
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import msgspec
import requests
from requests.adapters import HTTPAdapter

from arena.errors import ArenaError, UsageError
from arena.submissions import read_submission
from arena.submissions.archives import zipped
from arena.submissions.unpacking import read_file
from arena.text import printable
from arena.workflows.progress import Reporter

ANSWER_SECONDS = 60  # with nothing moving
SLOWEST_LINE = 2 << 10  # bytes a second
_UNSEEN_BYTES = 256 << 10  # that buffers may hold when all seems to be sent
OUTAGE_SECONDS = 120  # long enough for a server to restart
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")


class Upload(msgspec.Struct):
    """What the server says of one."""

    id: int | str
    status: str
    reason: str | None = None
    version: str | None = None
    position: int | None = None  # in the queue
    warnings: list[str] = []


class _Unavailable(ArenaError):
    """A later try may work."""


def upload_bot(source: Path, url: str, token: str, reporter: Reporter) -> Upload:
    """The server checks it, so nothing runs here. Returns once it is accepted or rejected."""
    with _Client(url, token) as client:
        if client.is_exposed:
            reporter.warn("with http:// anyone on the way can read your token. Prefer https://.")
        upload = client.call("POST", f"{client.event}submissions", files={"file": _pack(source)})
        reporter.note(f"The server has it, as upload {upload.id}. It is checked even if you leave.")
        said, pause, answered = "", 0.1, time.monotonic()
        while upload.status in ("queued", "checking"):
            time.sleep(pause := min(pause * 1.5, 2))
            try:
                upload = client.call("GET", f"submissions/{quote(str(upload.id), safe='')}")
                news, answered = _news(upload), time.monotonic()
            except _Unavailable as error:
                if time.monotonic() - answered > OUTAGE_SECONDS:
                    raise ArenaError(
                        f"The server has stopped answering. It has your upload, so look for the "
                        f"verdict later, at {client.url}"
                    ) from error
                news = "The server does not answer. Trying again."
            if news and news != said:
                reporter.note(said := news)
    return upload


def _news(upload: Upload) -> str:
    place = f", at number {upload.position}" if upload.position else ""
    return {"queued": f"In the queue{place}.", "checking": "Being checked."}.get(upload.status, "")


def _pack(source: Path) -> tuple[str, bytes]:
    """A file as it is. A folder becomes a zip, without .git, caches and the like."""
    bot = read_submission(source)
    if bot.problem is not None:
        raise ArenaError(f"{source} was not sent. {bot.problem}")
    if not source.is_dir():
        return source.name, read_file(str(source.resolve()))
    return f"{bot.stem}.zip", zipped(bot.read_files())


class _Paced(HTTPAdapter):
    """Sends in pieces, so that the time limit is for each and a slow upload can take its time."""

    def init_poolmanager(self, *args: Any, **more: Any) -> None:
        small_buffer = socket.SOL_SOCKET, socket.SO_SNDBUF, 32 << 10  # or megabytes vanish into it
        no_delay = socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
        super().init_poolmanager(*args, **more, socket_options=[small_buffer, no_delay])

    def send(self, request: Any, *args: Any, **more: Any) -> requests.Response:
        body = request.body or b""
        request.body = io.BytesIO(body) if body else None
        draining = min(len(body), _UNSEEN_BYTES) / SLOWEST_LINE
        more["timeout"] = ANSWER_SECONDS, ANSWER_SECONDS + draining
        return super().send(request, *args, **more)


class _Client(requests.Session):
    def __init__(self, url: str, token: str) -> None:
        super().__init__()
        for scheme in ("http://", "https://"):
            self.mount(scheme, _Paced())
        try:
            parts = urlsplit(url.strip())
            requests.Request("GET", parts.geturl()).prepare()
        except ValueError:
            raise UsageError(f"{url} is no address. Copy it from your browser.") from None
        if not re.fullmatch(r"[!-~]+", token := token.strip()):
            raise UsageError("That is no token. Copy it again from your account's page.")
        self._token = token
        self.auth = self._sign  # as a mere header, it would give way to ~/.netrc
        # A server has a host to itself, so the address of any of an event's pages will do.
        self.url = f"{parts.scheme}://{parts.netloc}/"
        event = re.match(r"/(?:api/v1/)?(events/[^/]+)", parts.path)
        self.event = f"{event[1]}/" if event else ""
        self.is_exposed = parts.scheme == "http" and not _LOOPBACK.fullmatch(parts.hostname or "")

    def call(self, method: str, path: str, **more: Any) -> Upload:
        url = f"{self.url}api/v1/{path}"
        try:
            answer = self.request(method, url, allow_redirects=False, **more)
        except requests.exceptions.SSLError as error:
            raise ArenaError(
                f"Cannot make a secure connection to {self.url}. Check whether its address starts "
                "with https://, and ask the organiser about its certificate."
            ) from error
        except requests.RequestException as error:
            raise _Unavailable(
                f"{self.url} does not answer. Check the address, and that the server is running."
            ) from error
        try:
            if answer.status_code in (200, 202):
                return msgspec.json.decode(answer.content, type=Upload)
            said = str(answer.json()["error"])
        except (ValueError, LookupError, TypeError, msgspec.DecodeError):
            said = ""
        raise self._refusal(answer, printable(said[:2000]))

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _refusal(self, answer: requests.Response, said: str) -> ArenaError:
        code = answer.status_code
        if code >= 500:
            return _Unavailable(said or f"The server is in trouble (HTTP {code}). Try again later.")
        if said:
            return ArenaError(f"The server refused: {said}")
        if code == 413:
            return ArenaError("It is too big for the server. Leave out what the bot does not need.")
        if answer.is_redirect:
            return UsageError(
                f"{self.url} points to {printable(answer.headers['Location'][:200])} instead. "
                "If you trust that address, give it to --to."
            )
        return UsageError(f"{self.url} does not answer as arena does (HTTP {code}). Check it.")
