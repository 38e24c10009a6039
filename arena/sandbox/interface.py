"""What the rest of arena needs of a back end. Nothing here depends on the system."""

import os
import select
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError
from threading import Event
from typing import Final, NamedTuple, Protocol, Self

from arena.errors import HostError
from arena.sandbox.policy import Policy, Usage

MAX_OUTPUT = 64 << 10
READABLE: Final = 1  # the values of POLLIN and POLLOUT
WRITABLE: Final = 4
KILLED_STATUS: Final = -9  # of a program that `Process.kill` has ended
_SAMPLE_SECONDS = 0.01


class Pipes(Protocol):
    """All the input and output that it takes to ask a program a question.

    The methods act like those of `os` and `select.poll`, so on Linux they are those very functions.
    Another back end can number its streams as it likes, and serve them from threads.
    """

    def read(self, stream: int, size: int, /) -> bytes: ...
    def write(self, stream: int, data: bytes, /) -> int: ...
    def register(self, stream: int, events: int, /) -> None: ...
    def unregister(self, stream: int, /) -> None: ...
    def poll(self, milliseconds: float, /) -> list[tuple[int, int]]: ...


class PosixPipes:
    """The system's own functions, so that a turn pays nothing for the interface."""

    def __init__(self) -> None:
        poller = select.poll()
        self.read, self.write = os.read, os.write
        self.register, self.unregister, self.poll = poller.register, poller.unregister, poller.poll


class Process(Protocol):
    """A running program, with all the processes that it starts. For one thread at a time."""

    pipes: Pipes
    stdin: int  # non-blocking
    stdout: int  # blocking
    stderr: int  # non-blocking

    def usage(self) -> Usage:
        """Cheap enough to ask every few milliseconds, and still right after `kill`."""

    def cpu_seconds(self) -> float:
        """That of `usage`, which a back end may know at less cost than the rest."""
        return self.usage().cpu

    def exit_status(self) -> int | None:
        """The first process's status, negative for a signal; None if it is not known to be over."""

    def waiting_for_input(self) -> bool:
        """Whether the program seems to be blocked on reading its stdin, if the system can tell."""
        return False

    def caller_waited(self) -> float:
        """The seconds that the calling thread has waited for a core, if the system can tell."""
        return 0.0

    def host_failure(self) -> str | None:
        """After `kill`, of a program that has failed: what the host did that may be the cause.

        It is a message for the organiser. No program can bring one about on a sound host.
        """
        return None

    def close_stdin(self) -> None: ...

    def kill(self) -> None:
        """End every process. The pipes stay open, so that the last output can be read."""

    def close(self) -> None:
        """End every process, close the pipes and remove $TMPDIR."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Finished(NamedTuple):
    status: int  # negative for a signal
    output: bytes  # the start of stdout and stderr together
    exceeded: str | None  # "time", "memory", "processes" or "disk"


class Sandbox(Protocol):
    """A back end subclasses this to inherit `run`. It must be fit to pickle, for the workers."""

    @property
    def name(self) -> str: ...

    def start(self, argv: Sequence[str], policy: Policy, *, merge_output: bool = False) -> Process:
        """Start a program. If it cannot be executed, it exits with 126 or 127 and says why."""

    def run(
        self, argv: Sequence[str], policy: Policy, seconds: float, cancel: Event | None = None
    ) -> Finished:
        """Run a program with no input. Waiting for a busy machine does not use up its time.

        If another thread sets `cancel`, this ends the program and raises CancelledError.
        Raises HostError if the program fails and the host may be the cause.
        """
        output = bytearray()
        with self.start(argv, policy, merge_output=True) as process:
            process.close_stdin()
            process.pipes.register(process.stdout, READABLE)
            exceeded = _watch(process, policy, seconds, output, cancel)
            process.kill()
            while _collect(process, output, 0):
                pass
            status = process.exit_status()
            assert status is not None
            exceeded = exceeded or process.usage().exceeded(policy.limits)
            if status and exceeded in (None, "time") and (failure := process.host_failure()):
                raise HostError(failure)
            return Finished(status, bytes(output), exceeded)


def _watch(
    process: Process, policy: Policy, seconds: float, output: bytearray, cancel: Event | None
) -> str | None:
    """Gather output until the program exits or passes a limit, and return that limit."""
    started = sampled = time.monotonic()
    pause = 0.0002
    while process.exit_status() is None:
        if cancel and cancel.is_set():
            raise CancelledError
        if _collect(process, output, _SAMPLE_SECONDS) == b"":
            time.sleep(pause)  # its output has ended, so its exit is probably close
            pause = min(2 * pause, _SAMPLE_SECONDS)
        if (now := time.monotonic()) - sampled >= _SAMPLE_SECONDS:
            sampled = now
            used = process.usage()
            if limit := used.exceeded(policy.limits):
                return limit
            # A wait for a core is only known once it is over.
            if used.cpu > seconds or (now - started - used.waited > seconds and not used.runnable):
                return "time"
    return None


def _collect(process: Process, output: bytearray, seconds: float) -> bytes | None:
    """Read once into `output`. Returns what was read, or None if nothing came in time."""
    if not process.pipes.poll(seconds * 1000):
        return None
    data = process.pipes.read(process.stdout, MAX_OUTPUT)
    output += data[: MAX_OUTPUT - len(output)]
    return data
