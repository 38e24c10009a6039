"""Starts each event's worker, listens to it, and starts another if it dies or falls silent."""

import os
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from time import monotonic

import msgspec
from django.db import DatabaseError, connection
from msgspec.structs import replace

from arena.scheduling.worker import end_process, start_python
from arena.store.live import open_live
from arena.web import worker
from arena.web.folder import EventFolder
from arena.web.models import Event
from arena.web.worker.rest import Rest
from arena.web.worker.status import STOP_SECONDS, Health
from arena.workflows.setup import config_for

_FIRST_BOARD_SECONDS = 20
_ALIVE_SECONDS = 20  # since the last beat
_SILENT_SECONDS = 120  # after which it is killed
_LONGEST_WAIT = 30  # before a worker that keeps dying is started again
_POLL_SECONDS = 0.25

_supervisors: "dict[int, _Supervisor] | None" = None  # by event, while the server runs


def health(event: Event) -> Health:
    supervisor = (_supervisors or {}).get(event.pk)
    return supervisor.health() if supervisor else Health()


@contextmanager
def supervised() -> Iterator[None]:
    """Waits a little for the first board. The workers end with this process, however that ends."""
    global _supervisors
    first = Event.first()
    settings = first.folder.settings()
    with open_live(settings.results) as results:
        config_for(settings, results)  # which refuses others than those of the stored games
    supervisors = _supervisors = dict[int, _Supervisor]()
    try:
        for event in Event.every():
            supervise(event)
        patience = monotonic() + _FIRST_BOARD_SECONDS
        while monotonic() < patience and not supervisors[first.pk].stop.wait(0.05):
            if health(first).pid and first.folder.board().exists():
                break
        yield
    finally:
        _supervisors = None
        for supervisor in supervisors.values():
            supervisor.stop.set()
            supervisor.hang_up()
        for supervisor in supervisors.values():
            supervisor.join()


def supervise(event: Event) -> None:
    """Gives a new event its worker."""
    if _supervisors is not None:
        _supervisors[event.pk] = _Supervisor(event.pk, event.folder)
        _supervisors[event.pk].start()


def paused(event: Event) -> AbstractContextManager[None]:
    """With no worker, so that its folders are free to change. Enter it outside any transaction."""
    supervisor = (_supervisors or {}).get(event.pk)
    return supervisor.paused() if supervisor else nullcontext()


class _Supervisor(threading.Thread):
    def __init__(self, event: int, folder: EventFolder) -> None:
        super().__init__(name=f"supervisor of {folder.name}", daemon=True)
        self.stop = threading.Event()
        self._folder, self._rest = folder, Rest(event)
        self._latest, self._heard = Health(alive=True), monotonic()
        self._line: socket.socket | None = None
        self._working, self._pausing = threading.Lock(), threading.Lock()

    def health(self) -> Health:
        is_recent = monotonic() - self._heard < _ALIVE_SECONDS
        return self._latest if is_recent else replace(self._latest, alive=False)

    def hang_up(self) -> None:
        with suppress(OSError):
            if line := self._line:
                line.shutdown(socket.SHUT_RDWR)

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._pausing:
            while not self._working.acquire(timeout=_POLL_SECONDS):
                self.hang_up()
            try:
                yield
            finally:
                self._working.release()

    def run(self) -> None:
        wait = 0.0
        with suppress(Event.DoesNotExist):  # it has been deleted
            while not self.stop.wait(wait):
                began = monotonic()
                try:
                    why = self._work_or_rest()
                except (OSError, DatabaseError) as error:
                    why = f"The worker could not be started: {error}."
                if why is None:
                    self._heard, wait = monotonic(), _POLL_SECONDS
                    continue
                restarts = self._latest.restarts + 1
                self._latest = Health(restarts=restarts, trouble=why, trouble_at=datetime.now(UTC))
                with suppress(OSError):
                    print(f"{why} Starting another.", file=sys.stderr, flush=True)
                wait = min(2 * wait + 0.5, _LONGEST_WAIT) if monotonic() - began < 10 else 0
        connection.close()

    def _work_or_rest(self) -> str | None:
        """Returns what went wrong, if the worker ended without being asked to."""
        if self._pausing.locked():
            return None
        with self._working:
            if self._rest.goes_on():
                return None
            self._latest = replace(self._latest, resting=False)
            status = self._run_worker()
            if not (self.stop.is_set() or self._pausing.locked() or self._rest.is_wanted):
                return f"The worker ended with status {status}."
            self._rest.begin()
            self._latest = Health(True, None, self._latest.restarts, resting=self._rest.is_wanted)
            return None

    def _run_worker(self) -> int:
        # A new Python, since a fork is unsafe beside the web server's threads.
        line, far_end = socket.socketpair()
        with line:
            with far_end:
                place = os.fspath(self._folder.server.root), self._folder.name
                boot = worker.BOOT.format(sys.path, (*place, far_end.fileno()))
                process = start_python(boot, "serve", far_end.fileno())
            self._line = line
            self._listen(line)
        if not (self._pausing.locked() or self._rest.is_wanted):
            self._latest = replace(self._latest, alive=False)
        self._heard = monotonic()
        return end_process(process, STOP_SECONDS)

    def _listen(self, line: socket.socket) -> None:
        line.settimeout(_SILENT_SECONDS)
        with suppress(OSError, msgspec.DecodeError), line.makefile("rb") as beats:
            while not (self.stop.is_set() or self._rest.is_wanted) and (beat := beats.readline()):
                news, before = msgspec.json.decode(beat, type=Health), self._latest
                if not news.trouble:
                    news = replace(news, trouble=before.trouble, trouble_at=before.trouble_at)
                self._latest, self._heard = replace(news, restarts=before.restarts), monotonic()
                self._rest.hear(news)
