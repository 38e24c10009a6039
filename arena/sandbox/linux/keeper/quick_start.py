"""What `child.become` does under Landlock, as system calls that need no fork of Python."""

import ctypes
import os
import resource

from .child import IGNORED_BY_PYTHON, Call, confinement, filtering, limits_of
from .kernel import kill_quietly, signal
from .syscalls import NUMBERS
from .wire import StartOrder

try:
    from ._spawn import spawn, start_parent

    _IN_C = True
except ImportError:  # installed without a compiler
    _IN_C = False

_DEFAULT_ACTION = bytes(32)
_NO_SIGNALS = bytes(8)

_Numbered = list[tuple[object, ...]]


class QuickStart:
    """Serves the programs that have the same seccomp filter as the first."""

    def __init__(self) -> None:
        self._filter = b""
        self._parent = 0  # the id of the thread that has it
        self._calls: _Numbered = []  # the latest, which a new process may still be reading
        # One program's start is much like the last.
        self._known_calls: dict[tuple[int, ...], _Numbered] = {}
        self._known_limits: dict[int, list[tuple[int, tuple[int, int]]]] = {}

    def spawn(
        self, order: StartOrder, streams: tuple[int, ...], rules: int, gate: int, opener: int
    ) -> int | None:
        """The id of a process that waits at `gate`, or None if it takes a fork."""
        env = [f"{name}={value}" for name, value in order.env.items()]
        odd = "\0" in "".join(order.argv + env) or "=" in "".join(order.env) or "" in order.env
        if not _IN_C or order.backend != "landlock" or "/" not in order.argv[0] or odd:
            return None
        if (key := (*streams, rules, gate, opener)) not in self._known_calls:
            self._known_calls[key] = _numbered(_before_exec(streams, rules, gate, opener))
        self._calls = [
            (NUMBERS["chdir"], os.fsencode(order.folder)),
            *self._known_calls[key],
            (NUMBERS["execve"], os.fsencode(order.argv[0]), _strings(order.argv), _strings(env)),
        ]
        pid = 0
        try:
            if not self._filter:
                self._filter = order.seccomp
                self._parent = start_parent(_numbered(filtering(self._filter)))
            if not self._parent or order.seccomp != self._filter:
                return None
            if order.cores:
                os.sched_setaffinity(self._parent, order.cores)
            self._limit(pid := spawn(self._calls), order)
        except OSError:
            if pid:
                kill_quietly(pid)
                os.waitpid(pid, 0)
            return None
        return pid

    def _limit(self, pid: int, order: StartOrder) -> None:
        """From outside, since the filter would have a process ask the keeper about some."""
        if (key := order.max_file_size) not in self._known_limits:
            wanted = limits_of(order).items()
            self._known_limits[key] = [(k, v) for k, v in wanted if resource.getrlimit(k) != v]
        for kind, pair in self._known_limits[key]:
            resource.prlimit(pid, kind, pair)


def _before_exec(streams: tuple[int, ...], rules: int, gate: int, opener: int) -> list[Call]:
    return [
        ("close", opener),
        ("setsid",),
        *(("rt_sigaction", number, _DEFAULT_ACTION, 0, 8) for number in IGNORED_BY_PYTHON),
        ("read", gate, ctypes.create_string_buffer(1), 1),
        *(("dup3", stream, number, 0) for number, stream in enumerate(streams)),
        *confinement(rules),
        ("rt_sigprocmask", signal.SIG_SETMASK, _NO_SIGNALS, 0, 8),
    ]


def _numbered(calls: list[Call]) -> _Numbered:
    return [(NUMBERS[name], *arguments) for name, *arguments in calls]


def _strings(words: list[str]) -> object:
    return (ctypes.c_char_p * (len(words) + 1))(*os.fsencode("\0".join(words)).split(b"\0"))
