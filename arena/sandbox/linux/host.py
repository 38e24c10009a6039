"""What the host may fail to give a program: its limits, room on disk, and the right to execute."""

import errno
import os
import resource
from contextlib import suppress

from arena.sandbox.linux.keeper.child import wanted_limits
from arena.sandbox.linux.keeper.interference import INHERITED_LIMITS
from arena.sandbox.linux.keeper.wire import StartOrder
from arena.sandbox.policy import MIB

_AMPLE_BYTES = 64 * MIB  # a disk with this much free is not full, whatever a program may use
_CANNOT_EXECUTE = 126  # a shell's exit status
_FULL = (errno.ENOSPC, errno.EDQUOT)


def short_limits(order: StartOrder) -> list[int]:
    """The inherited hard limits that are below what a program should have."""
    needed = wanted_limits(order) | {resource.RLIMIT_NPROC: 2 * order.max_threads}
    return [
        kind
        for kind in INHERITED_LIMITS
        if (hard := resource.getrlimit(kind)[1]) != resource.RLIM_INFINITY
        and (needed[kind] == resource.RLIM_INFINITY or hard < needed[kind])
    ]


def full_disk(tmpdir: str, allowance: int) -> str | None:
    """Says so if an ended program may have been refused some of the `allowance` that it had left.

    The disk need not be full any more, since a program may delete what it failed to write.
    """
    disk, folder = os.statvfs(tmpdir), os.stat(tmpdir)
    free = (disk.f_bfree if os.geteuid() == 0 else disk.f_bavail) * disk.f_frsize
    used = folder.st_mtime_ns != 0  # as the keeper left it
    if (used and disk.f_blocks and free < min(allowance, _AMPLE_BYTES)) or _is_refused(tmpdir):
        return (
            f"The disk of {os.path.dirname(tmpdir)} has no room for a bot's temporary files. "
            "Make room, or set TMPDIR to a folder on another disk."
        )
    return None


def _is_refused(tmpdir: str) -> bool:
    """For a quota, or a disk that has run out of inodes. It tries beside the program's folder."""
    probe = f"{tmpdir}-probe"
    try:
        os.mkdir(probe)
        os.rmdir(probe)
    except OSError as error:
        return error.errno in _FULL
    return False


def noexec(folder: str, status: int | None) -> str | None:
    """Says so if the folder's file system may have kept a program or a library from running."""
    forbidden = os.statvfs(folder).f_flag & getattr(os, "ST_NOEXEC", 0)
    if forbidden and (status == _CANNOT_EXECUTE or _holds_machine_code(folder)):
        return (
            f"{folder} is on a file system that is mounted noexec. "
            "Set ARENA_CACHE to a folder on another one."
        )
    return None


def _holds_machine_code(folder: str) -> bool:
    for parent, _, names in os.walk(folder):
        for path in (os.path.join(parent, name) for name in names):
            if os.path.isfile(path) and not os.path.islink(path):
                with suppress(OSError), open(path, "rb") as file:
                    if file.read(4) == b"\x7fELF":
                        return True
    return False
