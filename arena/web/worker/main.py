"""The worker's process. Whatever fails in it is begun again from what the disk holds."""

import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread
from time import monotonic

import msgspec
from django.db import connection

from arena.cores import pass_on_niceness
from arena.files import locked
from arena.web.application import start_django
from arena.web.folder import EventFolder, ServerFolder
from arena.web.worker.status import BEAT_SECONDS, STOP_SECONDS, Status, Stopping

_LONGEST_WAIT = 30  # seconds, before work that keeps failing is tried again
# Pages come first, then checks, then the league. No bot is charged for waiting its turn.
_NICE, _LEAGUE_NICER = 5, 5

Work = Callable[[EventFolder, Status], None]


def main(root: str, event: str, descriptor: int) -> None:
    folder, status = ServerFolder(Path(root)).event(event), Status(Path(root))
    line = socket.socket(fileno=descriptor)
    line.set_inheritable(False)
    signal.signal(signal.SIGTERM, lambda *_: line.shutdown(socket.SHUT_RD))
    Thread(target=_end_with_the_server, args=(line, status), daemon=True).start()
    os.nice(_NICE)
    pass_on_niceness(os.getpid())
    start_django(folder.server)
    folder.private.mkdir(parents=True, exist_ok=True)
    from arena.web.worker import boards, checks, league  # whose models need Django

    # The worker of a server that was killed may take a moment to leave.
    with locked(folder.private / "worker.lock"):
        threads = [
            Thread(target=_keep_going, args=(work, niceness, folder, status), daemon=True)
            for work, niceness in ((checks.run, 0), (league.run, _LEAGUE_NICER), (boards.run, 0))
        ]
        for thread in threads:
            thread.start()
        with suppress(Stopping, OSError):
            while True:
                line.sendall(msgspec.json.encode(status.health(os.getpid())) + b"\n")
                status.pause(BEAT_SECONDS)
        status.stop.set()
        for thread in threads:
            thread.join()


def _end_with_the_server(line: socket.socket, status: Status) -> None:
    with suppress(OSError):
        line.recv(1)  # the server sends nothing, so this returns when it hangs up or dies
    status.stop.set()
    signal.alarm(STOP_SECONDS)  # which kills a process that does not handle it


def _keep_going(work: Work, niceness: int, folder: EventFolder, status: Status) -> None:
    os.nice(niceness)  # on Linux, only for this thread and what it starts
    wait = 0.0
    while not status.stop.wait(wait):
        began = monotonic()
        try:
            work(folder, status)
        except Stopping:
            return
        except Exception as error:
            status.note_trouble(error)
        finally:
            connection.close()
        wait = min(2 * wait + 1, _LONGEST_WAIT) if monotonic() - began < 60 else 1
