"""Calls that are fine on a program's own files and processes, and on no others.

Landlock does not govern modes, times or locks, nor signals before its sixth version, and a seccomp
filter cannot tell whose file or process is meant. So the filter refers these calls to the keeper.
Landlock's first version refuses every move to another folder, so there the keeper renames too.
"""

import errno
import os
import stat
import struct
import time

from . import landlock
from .interference import SIGNAL_CALLS
from .kernel import as_int, call, proc_number, read_proc
from .wire import StartOrder

MODE_CALLS = ("chmod", "fchmod", "fchmodat", "fchmodat2")
RENAME_CALLS = ("rename", "renameat", "renameat2")

_PLAIN_RENAME_FLAGS = 3  # NOREPLACE and EXCHANGE
_CURRENT_FOLDER = -100  # AT_FDCWD
_NO_FOLLOW = 0x100
_TIME_NOW, _TIME_UNCHANGED = (1 << 30) - 1, (1 << 30) - 2
_PATH_MAX = 4096
_CORE_MASK_BYTES = 1024


class Broker:
    def __init__(self, order: StartOrder, threads: dict[int, list[int]]) -> None:
        self._writable = tuple(folder + "/" for folder in order.writable)
        self._guards_signals = 0 < order.landlock_abi < landlock.SIGNAL_ABI
        self._threads = threads  # by process; the tracer keeps it up to date
        self._opened: list[int] = []  # for the call that is being decided

    def decide(self, tid: int, name: str, arguments: list[int]) -> int | None:
        """The call's result, or None to let the thread make the call itself."""
        try:
            if name in SIGNAL_CALLS and self._guards_signals:
                return self._judge_signal(as_int(arguments[0]))
            if name == "sched_setaffinity":
                return _judge_affinity(tid, *arguments[1:3])
            if name in ("flock", "fcntl"):
                self._open_own(tid, as_int(arguments[0]), b"")
                return None
            # These name a file through memory that another thread could change once it is
            # checked, so the keeper opens the file and makes the change itself.
            if name == "utimensat":
                self._set_times(tid, *arguments[:4])
            elif name == "chmod":
                self._set_mode(tid, _CURRENT_FOLDER, *arguments[:2])
            elif name == "fchmod":
                self._set_mode(tid, arguments[0], 0, arguments[1])
            elif name == "fchmodat":
                self._set_mode(tid, *arguments[:3])
            elif name == "fchmodat2":
                self._set_mode(tid, *arguments[:4])
            elif name == "rename":
                self._rename(tid, _CURRENT_FOLDER, arguments[0], _CURRENT_FOLDER, arguments[1])
            elif name in RENAME_CALLS:
                self._rename(tid, *arguments[: 5 if name == "renameat2" else 4])
            else:
                return None  # the keeper only watches it
        except OSError as error:
            return -(error.errno or errno.EPERM)
        except (OverflowError, ValueError):
            return -errno.EINVAL
        finally:
            while self._opened:
                os.close(self._opened.pop())
        return 0

    def _judge_signal(self, target: int) -> int | None:
        if target <= 0:  # a process group, which no outsider can share with the program
            ours = target == 0 or -target in map(os.getpgid, self._threads)
            return None if ours else -errno.ESRCH
        if any(target in tids for tids in self._threads.values()):
            return None
        status = read_proc(f"/proc/{target}/status")
        if proc_number(status, b"PPid") in self._threads:
            return 0  # a child that has ended, and is yet to be waited for
        return -errno.EPERM if status else -errno.ESRCH

    def _set_mode(self, tid: int, folder: int, path: int, mode: int, flags: int = 0) -> None:
        target = self._open_own(tid, as_int(folder), _read_path(tid, path), flags)
        # The owner keeps the access that measuring and removing need.
        kept = 0o700 if stat.S_ISDIR(os.fstat(target).st_mode) else 0o400
        os.chmod(f"/proc/self/fd/{target}", mode & 0o777 | kept)

    def _set_times(self, tid: int, folder: int, path: int, times: int, flags: int) -> None:
        target = self._open_own(tid, as_int(folder), _read_path(tid, path), flags)
        old = os.fstat(target)
        given = _read_memory(tid, times, 32) if times else struct.pack("qq", 0, _TIME_NOW) * 2
        if len(given) < 32:
            raise OSError(errno.EFAULT, "bad address")
        accessed = _nanoseconds(given[:16], old.st_atime_ns)
        modified = _nanoseconds(given[16:], old.st_mtime_ns)
        os.utime(f"/proc/self/fd/{target}", ns=(accessed, modified))

    def _rename(
        self, tid: int, old_folder: int, old: int, new_folder: int, new: int, flags: int = 0
    ) -> None:
        if flags & ~_PLAIN_RENAME_FLAGS:
            raise ValueError(flags)
        places: list[int | bytes] = []
        for folder, address in ((old_folder, old), (new_folder, new)):
            parent, name = os.path.split(_read_path(tid, address).rstrip(b"/"))
            places += [self._open_own(tid, as_int(folder), parent), name]
        call("renameat2", *places, flags)

    def _open_own(self, tid: int, folder: int, path: bytes, flags: int = 0) -> int:
        """Open what the thread means by a descriptor and a path, if it may write there."""
        base = f"/proc/{tid}/cwd" if folder == _CURRENT_FOLDER else f"/proc/{tid}/fd/{folder}"
        no_follow = os.O_NOFOLLOW if path and flags & _NO_FOLLOW else 0
        if path.startswith(b"/proc/self/fd/"):  # how the C library changes a mode without following
            path = path.replace(b"self", b"%d" % tid, 1)
        whole = os.path.join(os.fsencode(base), path) if path else base
        target = os.open(whole, os.O_PATH | no_follow)
        self._opened.append(target)
        if not (os.readlink(f"/proc/self/fd/{target}") + "/").startswith(self._writable):
            raise PermissionError(errno.EPERM, "not one of the program's files")
        return target


def _judge_affinity(tid: int, size: int, address: int) -> int:
    """A thread may ask for the cores that it has, as each of .NET's does. Nothing is changed."""
    asked = int.from_bytes(_read_memory(tid, address, min(size, _CORE_MASK_BYTES)), "little")
    return 0 if asked == sum(1 << core for core in os.sched_getaffinity(tid)) else -errno.EPERM


def _nanoseconds(timespec: bytes, old: int) -> int:
    seconds, rest = struct.unpack("qq", timespec)
    return {_TIME_NOW: time.time_ns(), _TIME_UNCHANGED: old}.get(rest, seconds * 10**9 + rest)


def _read_path(tid: int, address: int) -> bytes:
    return _read_memory(tid, address, _PATH_MAX).partition(b"\0")[0] if address else b""


def _read_memory(tid: int, address: int, size: int) -> bytes:
    memory = os.open(f"/proc/{tid}/mem", os.O_RDONLY)
    try:
        return os.pread(memory, size, address)
    finally:
        os.close(memory)
