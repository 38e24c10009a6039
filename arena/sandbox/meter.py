"""Measure a program from outside."""

import os
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from arena.limits import Limits
from arena.sandbox import census, storage
from arena.sandbox.keeper.kernel import can_list_children, cpu_seconds
from arena.sandbox.keeper.wire import KILLED, Report, StartOrder
from arena.sandbox.policy import MIB, THREAD_BYTES, Usage
from arena.sandbox.threads import Threads, is_reading

T = TypeVar("T")

_NOTHING = Usage(0.0, 0.0, False, 0, 0, 0)
_CHEAP_SECONDS = 0.002
_SHARE_OF_TIME = 0.1
_SLOW_INTERVAL = 0.1


class Rationed(Generic[T]):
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


class Waiting:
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
    def __init__(self, launch: StartOrder, limits: Limits, keeper: int) -> None:
        self._traced = launch.backend != "off"
        self._has_proc = self._traced or can_list_children()
        self._writable = launch.writable
        self._limits = limits
        self._keeper = keeper
        self._threads = Threads()
        self._keeper_waited = self._threads.waited(keeper)
        self._cpu = 0.0
        self._waiting = Waiting()
        self._family: storage.Family = {}
        self._living = Rationed(_NOTHING, 0.0 if self._has_proc else _SLOW_INTERVAL)
        self._files = Rationed(0)
        self._hidden = Rationed(storage.Hidden(0, 0), _SLOW_INTERVAL)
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
        hidden = self._hidden.get(
            lambda: storage.hidden_bytes(self._family, self._writable, self._threads)
        )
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

    def is_reading(self, report: Report, stdin: int) -> bool:
        pipe = f"pipe:[{os.fstat(stdin).st_ino}]"
        family, _ = self._census(report)
        return any(is_reading(tid, pipe) for tids in family.values() for tid in tids)

    def _census(self, report: Report) -> tuple[storage.Family, float]:
        if self._traced or report.stage >= KILLED:
            return report.threads, 0.0
        return census.descendants(self._keeper)

    def _measure(self, report: Report) -> Usage:
        if not self._has_proc:
            listed = _NOTHING if report.stage >= KILLED else census.ask_ps(report.group)
            return listed._replace(cpu=listed.cpu + report.dead_cpu)

        began = time.monotonic()
        self._family, reaped_cpu = self._census(report)
        tids = [tid for tids in self._family.values() for tid in tids]
        # A fork, a signal and a child's exit all wait for a tracing keeper, so its delays count.
        keeper = [self._keeper] if self._traced and tids else []
        # In this order, a wait that ends between the two readings shows in one of them.
        runnable = self._threads.any_runnable(keeper + tids)
        waited = report.dead_waited + sum(map(self._threads.waited, keeper + tids))
        if keeper:
            waited -= self._keeper_waited
        self._waiting.update(waited, runnable, began)
        cpu = report.dead_cpu + reaped_cpu + sum(map(cpu_seconds, self._family))
        resident = storage.resident_bytes(self._family, self._limits.memory * MIB, self._threads)
        memory = max(resident, THREAD_BYTES * len(tids))
        return Usage(cpu, waited, runnable, memory, len(self._family), 0)
