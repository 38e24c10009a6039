"""A program and its descendants. `posix.py` and `windows.py` fill in what differs."""

import os
import tempfile
from abc import abstractmethod
from contextlib import ExitStack, suppress
from time import monotonic

import psutil

from arena.sandbox.interface import Pipes, Process
from arena.sandbox.policy import MIB, Policy, Usage
from arena.sandbox.portable.waiting import WaitEstimate

NOT_EXECUTABLE, NOT_FOUND = 126, 127  # a shell's exit statuses
GONE = (psutil.Error, OSError)  # from asking about a process that has just ended
_DISK_INTERVAL = 0.1  # seconds
_ENTRY_BYTES = 4096  # the least that a file or folder counts for

Totals = tuple[float, int, int]  # seconds of CPU, bytes of memory, and processes


class _NotingPipes:
    """Notes since when the program has owed an answer."""

    def __init__(self, pipes: Pipes, stdout: int) -> None:
        self.asked: float | None = monotonic()
        self.register, self.unregister, self.poll = pipes.register, pipes.unregister, pipes.poll
        self._pipes, self._stdout = pipes, stdout

    def write(self, stream: int, data: bytes, /) -> int:
        self.asked = monotonic()
        return self._pipes.write(stream, data)

    def read(self, stream: int, size: int, /) -> bytes:
        data = self._pipes.read(stream, size)
        if stream == self._stdout and b"}" in data:  # and not just a part of the answer
            self.asked = None
        return data


class PortableProcess(Process):
    def __init__(self, argv: list[str], policy: Policy, merge_output: bool) -> None:
        os.stat(policy.folder)  # which may have gone since
        with ExitStack() as self._ours:
            scratch = tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True)
            tmpdir = os.path.realpath(self._ours.enter_context(scratch))
            self._input = self._ours.enter_context(ExitStack())
            pipes = self._start(argv, policy, tmpdir, merge_output)
            self._ours.callback(self.kill)
            self._ours = self._ours.pop_all()
        self.pipes = self._noting = _NotingPipes(pipes, self.stdout)
        self._writable = [tmpdir, os.fspath(policy.folder)] if policy.writable else [tmpdir]
        self._disk_limit = policy.limits.disk * MIB
        self._waiting = WaitEstimate()
        self._cpu, self._disk, self._disk_due = 0.0, 0, 0.0

    @abstractmethod
    def _start(self, argv: list[str], policy: Policy, tmpdir: str, merge_output: bool) -> Pipes:
        """Leaves it to `_input` to close stdin, and to `_ours` to close all else that is ours."""

    @abstractmethod
    def _measure(self) -> Totals: ...

    def usage(self) -> Usage:
        """Time and memory are read afresh each time: an old reading would make a move late."""
        cpu, memory, processes = self._measure()
        self._cpu = max(self._cpu, cpu)
        runnable = self._waiting.update(self._cpu, self._noting.asked) and processes > 0
        if (now := monotonic()) >= self._disk_due or not processes:
            self._disk = _folder_bytes(self._writable, self._disk_limit)
            self._disk_due = now + max(_DISK_INTERVAL, 10 * (monotonic() - now))
        return Usage(self._cpu, self._waiting.seconds, runnable, memory, processes, self._disk)

    def close_stdin(self) -> None:
        self._noting.asked = monotonic()
        self._input.close()

    def close(self) -> None:
        self._ours.close()


def complaint(program: str, error: OSError) -> tuple[int, bytes]:
    """The exit status and the words with which a shell would fail to start it."""
    if isinstance(error, FileNotFoundError):
        return NOT_FOUND, f"{program}: not found\n".encode(errors="replace")
    return NOT_EXECUTABLE, f"{program}: {error.strerror}\n".encode(errors="replace")


def _folder_bytes(folders: list[str], ceiling: int) -> int:
    total = 0
    for parent, inner, files in (level for folder in folders for level in os.walk(folder)):
        for name in (*inner, *files):
            with suppress(OSError):
                total += max(_ENTRY_BYTES, os.lstat(os.path.join(parent, name)).st_size)
            if total > ceiling:
                return total
    return total
