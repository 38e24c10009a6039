"""Keeps a worker and its bots on one core, where a message costs far less than it does across
cores. It also gives every bot the same share of the machine, however many threads it starts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_CURRENT_CORE_FIELD = 36  # of /proc/PID/stat, counted from the state


@contextmanager
def on_one_core(worker: int | None = None, workers: int = 1) -> Iterator[None]:
    """Pin this thread, and what it starts. Does nothing where the system cannot."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = sorted(os.sched_getaffinity(0))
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
