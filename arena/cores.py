"""How many cores arena may use, and keeping a worker with its bots on one of them."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

MOST_WORKERS_ON_WINDOWS = 60  # it cannot wait for many more pipes at once
_CURRENT_CORE_FIELD = 36  # of /proc/PID/stat, counted from the state


def usable_cores(root: Path = Path("/")) -> int:
    """A container often sees all of the machine's cores, but has a quota of only a few."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if sys.platform == "win32":
        return min(cores or 1, MOST_WORKERS_ON_WINDOWS)
    return int(min(cores or 1, _least_quota(root)))


@cache  # as `api.play` would spend a third of its time on these files
def _least_quota(root: Path) -> float:
    return min(_quotas(root), default=math.inf)


def _quotas(root: Path) -> Iterator[int]:
    """In whole cores, of this process's cgroup and those above it, in version 1 or 2."""
    try:
        memberships = (root / "proc/self/cgroup").read_bytes().splitlines()
    except OSError:
        return
    for _, controllers, group in (os.fsdecode(line).split(":", 2) for line in memberships):
        if controllers and "cpu" not in controllers.split(","):
            continue
        names = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
        own = Path(group.lstrip("/"))
        for level in (own, *own.parents):
            folder = root / "sys/fs/cgroup" / ("cpu" if controllers else "") / level
            with suppress(OSError, ValueError):  # no such file, or the word max
                words = " ".join((folder / name).read_text() for name in names).split()
                quota, period = map(int, words)
                if quota > 0:
                    yield math.ceil(quota / period)


@contextmanager
def on_one_core(worker: int | None = None, workers: int = 1) -> Iterator[None]:
    """Pin this thread, and what it starts, where the system can.

    A message costs far less within a core than across cores. It also gives every bot the same
    share of the machine, however many threads it starts.
    """
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_setaffinity") else []
    if len(cores) < 2:
        yield
        return
    with suppress(OSError):
        if worker is not None and workers >= len(cores):
            core = cores[worker % len(cores)]
        else:
            # With cores to spare, the kernel has just woken us on one that other work left idle.
            stat = Path("/proc/thread-self/stat").read_bytes()
            core = int(stat.rpartition(b")")[2].split()[_CURRENT_CORE_FIELD])
        os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        with suppress(OSError):
            os.sched_setaffinity(0, cores)


def pass_on_niceness(pid: int) -> None:
    """For a process that has begun a session. Linux may give each session an equal share of the
    cores, whatever its niceness. It lets an ordinary user correct that ten times a second."""
    if sys.platform == "linux" and (nice := os.getpriority(os.PRIO_PROCESS, 0)) > 0:
        with suppress(OSError), open(f"/proc/{pid}/autogroup", "wb", buffering=0) as group:
            group.write(b"%d" % nice)
