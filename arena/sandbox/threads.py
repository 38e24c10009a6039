"""What a thread is doing now, from /proc."""

import os

from arena.sandbox.keeper.kernel import read_proc
from arena.sandbox.keeper.syscalls import NUMBERS


def _calls(names: str) -> set[bytes]:
    return {b"%d" % NUMBERS[name] for name in names.split() if name in NUMBERS}


_FORKS = _calls("clone clone3 vfork")
_READS = _calls("read readv")
_SELECTS = _calls("poll ppoll select pselect6")
_EPOLLS = _calls("epoll_wait epoll_pwait")


def stat_fields(tid: int) -> list[bytes]:
    """The fields that follow the thread's name, from its state on. Empty if it has gone."""
    return read_proc(f"/proc/{tid}/task/{tid}/stat").rpartition(b")")[2].split()


def is_runnable(tid: int) -> bool:
    state = stat_fields(tid)[:1]
    if state == [b"D"]:  # usually a wait for the disk, but also a parent's wait after vfork
        return _current_call(tid)[0] not in _FORKS
    return state == [b"R"]


def is_reading(tid: int, pipe: str) -> bool:
    """Whether the thread is blocked on input that may come from that pipe."""
    call, argument = _current_call(tid)
    if call in _READS:
        return _open_file(tid, argument) == pipe
    if call in _EPOLLS:
        lines = read_proc(f"/proc/{tid}/fdinfo/{argument}").splitlines()
        watched = [int(line.split()[1]) for line in lines if line.startswith(b"tfd:")]
        return any(_open_file(tid, descriptor) == pipe for descriptor in watched)
    # With no descriptors to watch, these are ways to sleep.
    count = argument if call in _calls("select pselect6") else _current_call(tid, 2)[1]
    return call in _SELECTS and count > 0 and _open_file(tid, 0) == pipe


def _current_call(tid: int, argument: int = 1) -> tuple[bytes, int]:
    fields = read_proc(f"/proc/{tid}/syscall").split()
    return (fields[0], int(fields[argument], 16)) if len(fields) > 3 else (b"", 0)


def _open_file(tid: int, descriptor: int) -> str:
    try:
        return os.readlink(f"/proc/{tid}/fd/{descriptor}")
    except OSError:
        return ""
