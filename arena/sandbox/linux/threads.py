"""What a thread is doing now, from /proc."""

import os

from arena.sandbox.linux.keeper.kernel import read_proc, waited_seconds
from arena.sandbox.linux.keeper.syscalls import NUMBERS

_PAGE = os.sysconf("SC_PAGE_SIZE")
_FILES_KEPT_OPEN = 8  # enough for a plain bot, whose readings they make twice as fast


def _calls(names: str) -> set[bytes]:
    return {b"%d" % NUMBERS[name] for name in names.split() if name in NUMBERS}


_FORKS = _calls("clone clone3 vfork")
_READS = _calls("read readv")
_POLLS = _calls("poll ppoll")
_SELECTS = _calls("select pselect6")
_EPOLLS = _calls("epoll_wait epoll_pwait")


class Threads:
    """Readings that are taken again and again."""

    def __init__(self) -> None:
        self._open: dict[tuple[int, str], int] = {}
        self._room = _FILES_KEPT_OPEN

    def close(self) -> None:
        self._room = 0
        while self._open:
            os.close(self._open.popitem()[1])

    def any_runnable(self, tids: list[int]) -> bool:
        for tid in tids:
            state = self._state(tid)
            # D is usually a wait for the disk, but also a parent's wait after vfork.
            if state == b"R" or (state == b"D" and not is_forking(tid)):
                return True
        return False

    def waited(self, tid: int) -> float:
        return waited_seconds(self._read(tid, "schedstat"))

    def resident(self, tid: int) -> int:
        """The bytes of the thread's process; 0 once the thread has exited."""
        fields = self._read(tid, "statm").split()
        return int(fields[1]) * _PAGE if fields else 0

    @staticmethod
    def touched(tid: int) -> int:
        """A page for each fault of the thread's process and its dead children, in bytes."""
        fields = read_proc(f"/proc/{tid}/stat").rpartition(b")")[2].split()
        return sum(map(int, fields[7:11])) * _PAGE

    def _state(self, tid: int) -> bytes:
        return self._read(tid, "stat").rpartition(b")")[2][1:2]

    def _read(self, tid: int, name: str) -> bytes:
        key = (tid, name)
        try:
            if key not in self._open:
                path = f"/proc/{tid}/task/{tid}/{name}"
                if len(self._open) >= self._room:
                    return read_proc(path)
                self._open[key] = os.open(path, os.O_RDONLY)
            return os.pread(self._open[key], 400, 0)
        except (FileNotFoundError, ProcessLookupError, PermissionError):
            if key in self._open:
                os.close(self._open.pop(key))
            return b""


def is_forking(tid: int) -> bool:
    return _current_call(tid)[0] in _FORKS


def is_reading(tid: int, pipe: str) -> bool:
    """Whether the thread is blocked on input that may come from that pipe."""
    call, first, second = _current_call(tid)
    if call in _READS:
        return _open_file(tid, first) == pipe
    if call in _EPOLLS:
        lines = read_proc(f"/proc/{tid}/fdinfo/{first}").splitlines()
        watched = [int(line.split()[1]) for line in lines if line.startswith(b"tfd:")]
        return any(_open_file(tid, descriptor) == pipe for descriptor in watched)
    # With no descriptors to watch, these two are ways to sleep.
    watching = (call in _SELECTS and first > 0) or (call in _POLLS and second > 0)
    return watching and _open_file(tid, 0) == pipe


def _current_call(tid: int) -> tuple[bytes, int, int]:
    """The number of the system call that blocks the thread, and its first two arguments."""
    fields = read_proc(f"/proc/{tid}/syscall").split()
    return (fields[0], int(fields[1], 16), int(fields[2], 16)) if len(fields) > 3 else (b"", 0, 0)


def _open_file(tid: int, descriptor: int) -> str:
    try:
        return os.readlink(f"/proc/{tid}/fd/{descriptor}")
    except OSError:
        return ""
