"""Measure a program from outside."""

import os
import time
from collections.abc import Callable
from threading import get_native_id
from typing import Generic, TypeVar

from arena.limits import Limits
from arena.sandbox.linux import storage
from arena.sandbox.linux.keeper.kernel import children, cpu_seconds, read_proc
from arena.sandbox.linux.keeper.wire import KILLED, Report, StartOrder
from arena.sandbox.linux.threads import Threads, is_reading
from arena.sandbox.policy import MIB, THREAD_BYTES, Usage

T = TypeVar("T")

_NOTHING = Usage(0.0, 0.0, False, 0, 0, 0)
_CHEAP_SECONDS = 0.002
_SHARE_OF_TIME = 0.1
_SLOW_INTERVAL = 0.1
_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")


class Throttled(Generic[T]):
    """A measurement that a program can make costly. It is then repeated less often."""

    def __init__(self, initial: T, interval: float = 0.0) -> None:
        self._value = initial
        self._interval = interval
        self._due = time.monotonic() + interval

    def get(self, measure: Callable[[], T]) -> T:
        now = time.monotonic()
        if now >= self._due:
            before = time.thread_time()
            self._value = measure()
            cost = time.thread_time() - before
            rest = cost / _SHARE_OF_TIME if cost > _CHEAP_SECONDS else 0.0
            self._due = now + max(self._interval, rest)
        return self._value

    def expire(self) -> None:
        self._due = 0.0


class QueueTime:
    """Time lost to a busy machine, which cannot grow faster than the clock.

    The threads' waits are added up, and a crowd of threads can wait for each other. Without the
    bound, a bot could earn minutes of credit in a moment, and then sleep through them.
    """

    def __init__(self) -> None:
        self.seconds = 0.0
        self._sum = 0.0
        self._ceiling = -time.monotonic()  # plus the time now

    def update(self, summed: float, runnable: bool, began: float) -> None:
        """Take a reading that was started at the time `began`."""
        if summed > self._sum:
            self.seconds = min(self.seconds + summed - self._sum, self._ceiling + time.monotonic())
            self._sum = summed
        if not runnable:  # so no wait that is still to be booked started before this reading
            self._ceiling = self.seconds - began


class Meter:
    def __init__(self, order: StartOrder, limits: Limits, keeper: int, ours: Threads) -> None:
        """`ours` reads the keeper and the caller, and so can serve one program after another."""
        self._traced = order.backend != "off"
        self._writable = order.writable
        self._limits = limits
        self._keeper = keeper
        self._threads, self._ours = Threads(), ours
        self._keeper_waited = ours.waited(keeper)
        self._cpu = 0.0
        self._waiting = QueueTime()
        self._tids: storage.ThreadIds = {}
        self._living = Throttled(_NOTHING)
        self._files = Throttled(0)
        self._hidden = Throttled(storage.Hidden(0, 0), _SLOW_INTERVAL)
        self._least_shared = storage.machine_shared_bytes()
        self._phase = (False, False)

    def close(self) -> None:
        self._threads.close()

    def read(self, report: Report) -> Usage:
        phase = (report.status is not None, report.stage >= KILLED)
        if phase != self._phase:  # what a program leaves behind may explain its end
            self._phase = phase
            for measurement in (self._living, self._files, self._hidden):
                measurement.expire()
        limits = self._limits
        cpu, _, runnable, memory, processes, _ = self._living.get(lambda: self._measure(report))
        self._cpu = max(self._cpu, cpu)
        hidden = self._hidden.get(self._measure_hidden)
        memory += hidden.memory
        disk = hidden.disk + self._files.get(
            lambda: storage.folder_bytes(self._writable, limits.disk * MIB)
        )
        if report.halted_for == "processes":
            processes = max(processes, limits.processes + 1)
        elif report.halted_for == "memory":
            memory = max(memory, limits.memory * MIB + 1)
        elif report.halted_for == "disk":
            disk = max(disk, limits.disk * MIB + 1)
        return Usage(self._cpu, self._waiting.seconds, runnable, memory, processes, disk)

    def cpu_seconds(self, report: Report) -> float:
        by_process, reaped_cpu = self._list_threads(report)
        return max(self._cpu, report.dead_cpu + reaped_cpu + sum(map(cpu_seconds, by_process)))

    def caller_waited(self) -> float:
        return self._ours.waited(get_native_id())

    def is_reading(self, report: Report, stdin: int) -> bool:
        pipe = f"pipe:[{os.fstat(stdin).st_ino}]"
        by_process, _ = self._list_threads(report)
        return any(is_reading(tid, pipe) for tids in by_process.values() for tid in tids)

    def _list_threads(self, report: Report) -> tuple[storage.ThreadIds, float]:
        if self._traced or report.stage >= KILLED:
            return report.threads, 0.0
        return _descendants(self._keeper)

    def _measure_hidden(self) -> storage.Hidden:
        shared = storage.machine_shared_bytes()
        self._least_shared = min(self._least_shared, shared)
        grown = shared - self._least_shared
        return storage.hidden_bytes(self._tids, self._writable, self._threads, grown)

    def _measure(self, report: Report) -> Usage:
        began = time.monotonic()
        self._tids, reaped_cpu = self._list_threads(report)
        tids = [tid for tids in self._tids.values() for tid in tids]
        # A fork, a signal and a child's exit all wait for a tracing keeper, so its delays count.
        with_keeper = self._traced and bool(tids)
        # In this order, a wait that ends between the two readings shows in one of them.
        runnable = with_keeper and self._ours.any_runnable([self._keeper])
        runnable = runnable or self._threads.any_runnable(tids)
        waited = report.dead_waited + sum(map(self._threads.waited, tids))
        if with_keeper:
            waited += self._ours.waited(self._keeper) - self._keeper_waited
        self._waiting.update(waited, runnable, began)
        cpu = report.dead_cpu + reaped_cpu + sum(map(cpu_seconds, self._tids))
        resident = storage.resident_bytes(self._tids, self._limits.memory * MIB, self._threads)
        memory = max(resident, THREAD_BYTES * len(tids))
        return Usage(cpu, waited, runnable, memory, len(self._tids), 0)


def _descendants(keeper: int) -> tuple[storage.ThreadIds, float]:
    """The living processes' threads, and the CPU seconds of the dead that they are parents of.

    For when no keeper traces them, that is, with the sandbox off.
    """
    by_process = {}
    ticks = 0
    pending = children(keeper)
    # Parents come first, so a child that is reaped meanwhile is missed rather than counted twice.
    while pending:
        pid = pending.pop()
        try:
            tids = [int(name) for name in os.listdir(f"/proc/{pid}/task")]
        except (FileNotFoundError, ProcessLookupError):
            continue
        if fields := read_proc(f"/proc/{pid}/stat").rpartition(b")")[2].split():
            user, system, reaped_user, reaped_system = map(int, fields[11:15])
            ticks += reaped_user + reaped_system
            if fields[0] == b"Z" and len(tids) == 1:
                ticks += user + system
            else:
                by_process[pid] = tids
        for tid in tids:
            pending += children(tid)
    return by_process, ticks / _TICKS_A_SECOND
