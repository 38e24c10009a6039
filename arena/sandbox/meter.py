"""Measure a program from outside."""

import os
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from arena.limits import Limits
from arena.sandbox import census, storage, threads
from arena.sandbox.keeper.kernel import cpu_seconds, waited_seconds
from arena.sandbox.keeper.wire import KILLED, Launch, Report
from arena.sandbox.policy import MIB, THREAD_BYTES, Usage

T = TypeVar("T")
_SHARE_OF_TIME = 0.1
_HIDDEN_EVERY_SECONDS = 0.1


class Rationed(Generic[T]):
    """A measurement that a program can make costly. It is then repeated less often."""

    def __init__(self, initial: T, at_most_every: float = 0.0) -> None:
        self._value = initial
        self._interval = at_most_every
        self._due = time.monotonic() + at_most_every

    def get(self, measure: Callable[[], T], *, afresh: bool = False) -> T:
        now = time.monotonic()
        if afresh or now >= self._due:
            before = time.thread_time()
            self._value = measure()
            cost = time.thread_time() - before
            self._due = now + max(self._interval, cost / _SHARE_OF_TIME if cost > 0.001 else 0)
        return self._value


class Meter:
    def __init__(self, launch: Launch, limits: Limits, keeper: int) -> None:
        self._traced = launch.backend != "off"
        self._writable = launch.writable
        self._limits = limits
        self._keeper = keeper
        self._keeper_waited = waited_seconds(keeper)
        self._cpu = self._waited = 0.0
        self._nothing = Usage(0.0, 0.0, False, 0, 0, 0)
        self._living = Rationed(self._nothing)
        self._files = Rationed(0)
        self._hidden = Rationed(storage.Hidden(0, 0), _HIDDEN_EVERY_SECONDS)
        self._phase = (False, False)

    def read(self, report: Report) -> Usage:
        limits = self._limits
        phase = (report.status is not None, report.stage >= KILLED)
        afresh, self._phase = phase != self._phase, phase  # what it leaves behind must be exact
        living = self._living.get(lambda: self._measure(report), afresh=afresh)
        disk = living.disk + self._files.get(
            lambda: storage.folder_bytes(self._writable, limits.disk * MIB), afresh=afresh
        )
        self._cpu = max(self._cpu, living.cpu)
        self._waited = max(self._waited, living.waited)
        memory, processes = living.memory, living.processes
        if report.halted_for == "processes":
            processes = max(processes, limits.processes + 1)
        elif report.halted_for == "memory":
            memory = max(memory, limits.memory * MIB + 1)
        elif report.halted_for == "disk":
            disk = max(disk, limits.disk * MIB + 1)
        return Usage(self._cpu, self._waited, living.runnable, memory, processes, disk)

    def is_reading(self, report: Report, stdin: int) -> bool:
        pipe = f"pipe:[{os.fstat(stdin).st_ino}]"
        tids = [tid for tids in self._census(report)[0].values() for tid in tids]
        return any(threads.is_reading(tid, pipe) for tid in tids)

    def _census(self, report: Report) -> tuple[dict[int, list[int]], float]:
        return (report.threads, 0.0) if self._traced else census.descendants(self._keeper)

    def _measure(self, report: Report) -> Usage:
        cpu, waited = report.dead_cpu, report.dead_waited
        if report.stage >= KILLED:
            return self._nothing._replace(cpu=cpu, waited=waited)
        if not self._traced and not census.has_proc():
            listed = census.ask_ps(report.group)
            return listed._replace(cpu=listed.cpu + cpu)

        family, reaped_cpu = self._census(report)
        tids = [tid for tids in family.values() for tid in tids]
        if self._traced:  # a thread that waits for its keeper is waiting for the host
            tids.append(self._keeper)
            waited -= self._keeper_waited
        # In this order, a wait that ends between the two readings shows in one of them.
        runnable = any(map(threads.is_runnable, tids))
        waited += sum(map(waited_seconds, tids))
        cpu += reaped_cpu + sum(map(cpu_seconds, family))
        ceiling = self._limits.memory * MIB
        hidden = self._hidden.get(lambda: storage.hidden_bytes(family, self._writable))
        memory = storage.resident_bytes(family, ceiling) + hidden.memory
        memory = max(memory, THREAD_BYTES * sum(map(len, family.values())))
        return Usage(cpu, waited, runnable, memory, len(family), hidden.disk)
