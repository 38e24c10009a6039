"""Finds, measures and ends a program's processes on a POSIX system that does not track them."""

import os
import sys
from contextlib import suppress
from time import monotonic, sleep

import psutil

from arena.sandbox.portable.process import GONE, Totals

assert sys.platform != "win32"

_SEARCH_INTERVAL = 0.02  # seconds
_KILL_SECONDS = 5  # a process that is stuck in the kernel is not waited for


class Descendants:
    """A process belongs to the program by its session, its parent or its $TMPDIR.

    The last finds a daemon, which has left the other two behind.
    """

    def __init__(self, tmpdir: str, *, already_running: bool = False) -> None:
        self._tmpdir = tmpdir
        self._session: int | None = None
        self._seen = set() if already_running else set(psutil.pids())
        self._living: dict[int, psutil.Process] = {}
        self._cpu: dict[psutil.Process, float] = {}  # as last seen, of the dead too
        self._search_due = 0.0
        self._killed = False

    def add_leader(self, pid: int) -> None:
        self._session = pid
        self._seen.discard(pid)

    def measure(self) -> Totals:
        if not self._killed and (now := monotonic()) >= self._search_due:
            self._search()
            self._search_due = now + max(_SEARCH_INTERVAL, 10 * (monotonic() - now))
        memory = 0
        for pid, process in list(self._living.items()):
            try:
                with process.oneshot():
                    times = process.cpu_times()  # on macOS, those of its children are always 0
                    self._cpu[process] = times.user + times.system
                    memory += process.memory_info().rss
                    if process.status() == psutil.STATUS_ZOMBIE:
                        del self._living[pid]
            except GONE:
                del self._living[pid]
        return sum(self._cpu.values()), memory, len(self._living)

    def kill(self) -> None:
        deadline = monotonic() + _KILL_SECONDS
        while not self._killed:
            self._search_due = 0.0  # one may have forked since
            self.measure()
            self._killed = not self._living or monotonic() > deadline
            for process in self._living.values():
                with suppress(*GONE):
                    process.kill()  # psutil makes sure that the id has not passed to another
            if not self._killed:
                sleep(0.001)

    def _search(self) -> None:
        """Looks at each of the machine's processes only once, when it is new."""
        present = set(psutil.pids())
        for pid in sorted(present - self._seen):
            with suppress(*GONE):
                process = psutil.Process(pid)
                if (
                    os.getsid(pid) == self._session
                    or process.ppid() in self._living
                    or process.environ().get("TMPDIR") == self._tmpdir
                ):
                    self._living[pid] = process
        self._seen = present
