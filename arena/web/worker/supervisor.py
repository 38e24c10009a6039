"""Starts the worker, listens to it, and starts another if it dies or falls silent."""

import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from threading import Event, Thread
from time import monotonic

import msgspec
from msgspec.structs import replace

from arena.scheduling.worker import end_process, start_python
from arena.store.live import open_live
from arena.web.folder import ServerFolder
from arena.web.worker.status import Health
from arena.workflows.setup import config_for

STOP_SECONDS = 20  # for the worker to write the leaderboard files and reports
_FIRST_BOARD_SECONDS = 20
_ALIVE_SECONDS = 20  # since the last beat
_SILENT_SECONDS = 120  # after which it is killed
_LONGEST_WAIT = 30  # before a worker that keeps dying is started again
_BOOT = "import sys; sys.path[:] = {!r}; from arena.web.worker.main import main; main(*{!r})"

_supervisor: "_Supervisor | None" = None


def health() -> Health:
    return _supervisor.health() if _supervisor else Health()


@contextmanager
def supervised(folder: ServerFolder) -> Iterator[None]:
    """Waits a little for the first board. The worker ends with this process, however that ends."""
    global _supervisor
    settings = folder.settings()
    with open_live(settings.results) as results:
        config_for(settings, results)  # which refuses others than those of the stored games
    supervisor = _supervisor = _Supervisor(folder)
    thread = Thread(target=supervisor.run, name="supervisor", daemon=True)
    thread.start()
    try:
        patience = monotonic() + _FIRST_BOARD_SECONDS
        while monotonic() < patience and not supervisor.stop.wait(0.05):
            if health().alive and folder.board().exists():
                break
        yield
    finally:
        supervisor.hang_up()
        thread.join()
        _supervisor = None


class _Supervisor:
    def __init__(self, folder: ServerFolder) -> None:
        self.stop = Event()
        self._folder = folder
        self._latest, self._heard = Health(), 0.0
        self._line: socket.socket | None = None

    def health(self) -> Health:
        is_recent = monotonic() - self._heard < _ALIVE_SECONDS
        return self._latest if is_recent else replace(self._latest, alive=False)

    def hang_up(self) -> None:
        self.stop.set()
        with suppress(OSError):
            if line := self._line:
                line.shutdown(socket.SHUT_RDWR)

    def run(self) -> None:
        wait = 0.0
        while not self.stop.wait(wait):
            began = monotonic()
            try:
                why = f"The worker ended with status {self._run_worker()}."
            except OSError as error:
                why = f"The worker could not be started: {error}."
            if not self.stop.is_set():
                restarts = self._latest.restarts + 1
                self._latest = Health(restarts=restarts, trouble=why, trouble_at=datetime.now(UTC))
                with suppress(OSError):
                    print(f"{why} Starting another.", file=sys.stderr, flush=True)
            wait = min(2 * wait + 0.5, _LONGEST_WAIT) if monotonic() - began < 10 else 0

    def _run_worker(self) -> int:
        # A new Python, since a fork is unsafe beside the web server's threads.
        line, far_end = socket.socketpair()
        with line:
            with far_end:
                boot = _BOOT.format(sys.path, (os.fspath(self._folder.root), far_end.fileno()))
                process = start_python(boot, "serve", far_end.fileno())
            self._line = line
            self._listen(line)
        self._latest = replace(self._latest, alive=False)
        return end_process(process, STOP_SECONDS)

    def _listen(self, line: socket.socket) -> None:
        line.settimeout(_SILENT_SECONDS)
        with suppress(OSError, msgspec.DecodeError), line.makefile("rb") as beats:
            while not self.stop.is_set() and (beat := beats.readline()):
                news, before = msgspec.json.decode(beat, type=Health), self._latest
                if not news.trouble:
                    news = replace(news, trouble=before.trouble, trouble_at=before.trouble_at)
                self._latest, self._heard = replace(news, restarts=before.restarts), monotonic()
