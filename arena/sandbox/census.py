"""Find a program's processes when no keeper traces them, that is, with the sandbox off."""

import os
import subprocess

from arena.sandbox.keeper.kernel import children, read_proc
from arena.sandbox.policy import Usage

_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
_PS = ("ps", "-A", "-o", "pgid=", "-o", "rss=", "-o", "time=", "-o", "state=")


def descendants(keeper: int) -> tuple[dict[int, list[int]], float]:
    """The living processes' threads, and the CPU seconds of the dead that they are parents of."""
    family = {}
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
                family[pid] = tids
        for tid in tids:
            pending += children(tid)
    return family, ticks / _TICKS_A_SECOND


def ask_ps(group: int) -> Usage:
    """What `ps` tells of a process group, on a system without Linux's /proc."""
    try:
        listing = subprocess.run(_PS, capture_output=True, env={"PATH": os.defpath}).stdout
    except OSError:
        listing = b""
    return parse_ps(listing.decode(errors="replace"), group)


def parse_ps(listing: str, group: int) -> Usage:
    cpu, runnable, memory, processes = 0.0, False, 0, 0
    for line in listing.splitlines():
        try:
            pgid, kibibytes, clock, state = line.split()
            if int(pgid) == group and not state.startswith("Z"):
                cpu += _seconds(clock)
                memory += int(kibibytes) << 10
                runnable |= state.startswith("R")
                processes += 1
        except ValueError:
            continue
    return Usage(cpu, 0.0, runnable, memory, processes, 0)


def _seconds(clock: str) -> float:
    """From [[days-]hours:]minutes:seconds."""
    parts = reversed(clock.replace("-", ":").split(":"))
    return sum(float(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86400), strict=False))
