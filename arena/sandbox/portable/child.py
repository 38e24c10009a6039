"""What differs from system to system: `posix.py` and `windows.py` each give a `Child`."""

from typing import NamedTuple, Protocol

import psutil

from arena.sandbox.interface import Pipes

NOT_EXECUTABLE, NOT_FOUND = 126, 127  # a shell's exit statuses


class Totals(NamedTuple):
    cpu: float  # seconds
    memory: int  # bytes
    processes: int


class Child(Protocol):
    """A started program and its descendants. One that could not start has exited, and said why."""

    pipes: Pipes
    stdin: int
    stdout: int
    stderr: int

    def measure(self) -> Totals: ...
    def exit_status(self) -> int | None: ...
    def close_stdin(self) -> None: ...
    def kill(self) -> None: ...
    def close(self) -> None: ...


def complaint(program: str, error: OSError) -> tuple[int, bytes]:
    """The exit status and the words with which a shell would fail to start it."""
    if isinstance(error, FileNotFoundError):
        return NOT_FOUND, f"{program}: not found\n".encode(errors="replace")
    return NOT_EXECUTABLE, f"{program}: {error.strerror}\n".encode(errors="replace")


GONE = (psutil.Error, OSError)  # from asking about a process that has just ended
