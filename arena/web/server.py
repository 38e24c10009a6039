"""Starts a server: the folder, the socket, Django and the worker."""

import errno
import ipaddress
import os
import socket
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from arena.errors import ArenaError, UsageError
from arena.files import Busy, locked
from arena.sandbox import TRUSTED_BOTS, open_sandbox
from arena.settings import Settings, load_settings, settings_file_in
from arena.submissions.owners import has_students
from arena.submissions.register import read_register
from arena.web.application import database_errors_explained, migrate, start_django
from arena.web.folder import ServerFolder
from arena.web.game import keep_game
from arena.web.provider import provider_of
from arena.web.worker.tasks import playing_settings
from arena.workflows.init import set_up_club

_NEEDS_SANDBOX = "A server runs strangers' programs, so it does not start without the sandbox."
_NO_HTTPS = "without HTTPS, passwords cross the network as they are. See docs/hosting.md."
_LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"]
Print = Callable[[str], None]


def run_server(path: Path, flags: Mapping[str, Any], show: Print, say: Print) -> None:
    """Nothing is written until the settings, the game, the sandbox and the port prove usable."""
    folder = ServerFolder.of(path)
    settings = load_settings(flags, path=settings_file_in(folder.root) or Path(os.devnull))
    url = settings.url and _public_url(settings.url)
    proxy = _proxy_address(settings.proxy) if url else None
    provider_of(folder)  # which refuses a mistake in its file
    _require_sandbox(settings, folder)
    if settings.generic:
        playing_settings(folder.event())  # which tries the game
    with ExitStack() as stack:
        is_new = not folder.private.is_dir()
        if not is_new:  # first, as the likeliest reason for a busy port
            _claim(folder, stack)
        bound = stack.enter_context(_listen(settings.host, settings.port))
        # A club that is already set up may have removed the reference bots on purpose.
        has_settings = settings_file_in(folder.root)
        if not (has_settings and (folder.database.exists() or _has_bots(folder))):
            list(set_up_club(folder.root))
        if is_new:
            folder.private.mkdir(mode=0o700, exist_ok=True)
            _claim(folder, stack)

        ip, port = ipaddress.ip_address(bound.getsockname()[0]), bound.getsockname()[1]
        listening = _http(str(ip), port)
        address = url or (_http(socket.gethostname(), port) if ip.is_unspecified else listening)
        if not (ip.is_loopback or address.startswith("https:")):
            say(f"Warning: {_NO_HTTPS}")
        any_host = not (ip.is_loopback or url)
        start_django(folder, **_address_settings(address, listening, any_host))
        with database_errors_explained():
            migrate()
            link = _prepare_database(address)

        from django.core.wsgi import get_wsgi_application

        from arena.web.listener import make_listener
        from arena.web.worker.supervisor import supervised

        _allow_many_files()
        listener = make_listener(get_wsgi_application(), bound, proxy)
        stack.enter_context(supervised())
        behind = "" if address == listening else f", from {listening}"
        show(f"Serving {folder.root} at {address}{behind}")
        if link:
            show(f"Open this link to become the organiser. It works once:\n{link}")
        say("Press Ctrl-C to stop.")
        listener.run()


def _has_bots(folder: ServerFolder) -> bool:
    bots = folder.event().settings().bots
    return bots is not None and bots.is_dir() and any(bots.iterdir())


def _public_url(typed: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(typed.strip().rstrip("/").lower().encode("ascii").decode())
        is_bare = not (parts.path or parts.query or parts.fragment or parts.username)
        if parts.scheme in ("http", "https") and parts.hostname and is_bare:
            usual = {"http": 80, "https": 443}[parts.scheme]  # which a browser leaves out
            return parts.geturl().removesuffix(f":{usual}" if parts.port == usual else "")
    raise UsageError(
        f"--url must be an address with no path, such as https://arena.example.org, not {typed!r}."
    )


def _proxy_address(typed: str) -> str:
    try:
        return str(ipaddress.ip_address(typed.strip(" []")))
    except ValueError:
        raise UsageError(f"--proxy must be an IP address, such as ::1, not {typed!r}.") from None


def _require_sandbox(settings: Settings, folder: ServerFolder) -> None:
    if settings.sandbox == "off":
        raise UsageError(f'{_NEEDS_SANDBOX} Remove sandbox = "off" from {settings.file}.')
    try:
        open_sandbox("auto", [folder.private])
    except ArenaError as error:
        raise type(error)(str(error).replace(TRUSTED_BOTS, _NEEDS_SANDBOX)) from error


def _claim(folder: ServerFolder, stack: ExitStack) -> None:
    try:
        stack.enter_context(locked(folder.private / "server.lock", wait=False))
    except Busy:
        raise ArenaError(
            f"A server is already running in {folder.root}. Stop it, or name another folder."
        ) from None


def _listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, *_, place = min(found, key=lambda one: one[0] != socket.AF_INET)
        return socket.create_server(place, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None)
        if number == errno.EADDRINUSE:
            raise ArenaError(f"Port {port} is in use. Choose another with --port.") from None
        if number == errno.EACCES:
            raise ArenaError(f"You may not use port {port}. Give --port one above 1023.") from None
        raise UsageError(
            f"--host must be an address of this machine, not {host!r}. 0.0.0.0 means all of them."
        ) from None


def _http(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _address_settings(address: str, listening: str, any_host: bool) -> dict[str, object]:
    is_secure = address.startswith("https:")
    names = [str(urlsplit(one).hostname) for one in (address, listening)]
    hosts = [f"[{name}]" if ":" in name else name for name in names]
    return {
        # Otherwise another site could reach a server on loopback, by pointing its own name there.
        "ALLOWED_HOSTS": ["*"] if any_host else [*hosts, *_LOOPBACK_NAMES],
        "CSRF_TRUSTED_ORIGINS": [address],
        "CSRF_COOKIE_SECURE": is_secure,
        "SESSION_COOKIE_SECURE": is_secure,
        "SECURE_HSTS_SECONDS": 30 * 86_400 if is_secure else 0,
    }


def _prepare_database(address: str) -> str | None:
    """Returns the link that makes the organiser, if there is none yet."""
    from django.contrib.sessions.backends.db import SessionStore

    from arena.web.accounts import new_link
    from arena.web.models import Account, Event, Invitation, Site

    events = Event.every()
    for event in events:
        keep_game(event.settings)
    # A board from before the start is served at once, so this cannot wait for the worker.
    has_ids = Account.objects.exclude(student_ids=[]).exists()
    if has_ids or any(_has_imported_bots(event.settings.bots) for event in events):
        Site.admit_class()
    SessionStore.clear_expired()
    Site.objects.update(address=address)
    Invitation.objects.filter(account=None).delete()
    organisers = Account.objects.filter(is_organiser=True)
    return None if any(one.has_usable_password() for one in organisers) else new_link(None)


def _has_imported_bots(bots: Path | None) -> bool:
    with suppress(UsageError):  # the worker reports a damaged register
        return bots is not None and has_students(bot.owner for bot in read_register(bots).bots)
    return True


def _allow_many_files() -> None:
    """The usual 1,024 would not hold a class's connections, nor an upload of many files."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 16_384)), hard))
