"""The portable `Sandbox` and its `Process`."""

import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from time import monotonic

from arena.errors import HostError
from arena.sandbox.interface import Pipes, Process, Sandbox
from arena.sandbox.policy import MIB, Policy, Usage
from arena.sandbox.portable.child import Child
from arena.sandbox.portable.waiting import WaitEstimate

if sys.platform == "win32":
    from arena.sandbox.portable.windows import WindowsChild as SystemChild
else:
    from arena.sandbox.portable.posix import PosixChild as SystemChild

_DISK_INTERVAL = 0.1  # seconds
_ENTRY_BYTES = 4096  # the least that a file or folder counts for


@dataclass(frozen=True)
class PortableSandbox(Sandbox):
    name: str = "off"

    def start(self, argv: Sequence[str], policy: Policy, *, merge_output: bool = False) -> Process:
        try:
            return PortableProcess([os.fspath(word) for word in argv] or [""], policy, merge_output)
        except OSError as error:
            raise HostError(f"Arena could not start a program: {error}") from error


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
        with ExitStack() as undo:
            scratch = tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True)
            tmpdir = os.path.realpath(undo.enter_context(scratch))
            self._child: Child = SystemChild(argv, policy, tmpdir, merge_output)
            undo.callback(self._child.close)
            undo.callback(self._child.kill)
            self._undo = undo.pop_all()
        child = self._child
        self.stdin, self.stdout, self.stderr = child.stdin, child.stdout, child.stderr
        self.pipes = self._noting = _NotingPipes(child.pipes, child.stdout)
        self._writable = [tmpdir, os.fspath(policy.folder)] if policy.writable else [tmpdir]
        self._disk_limit = policy.limits.disk * MIB
        self._waiting = WaitEstimate()
        self._cpu, self._disk, self._disk_due = 0.0, 0, 0.0

    def usage(self) -> Usage:
        """Time and memory are read afresh each time: an old reading would make a move late."""
        cpu, memory, processes = self._child.measure()
        self._cpu = max(self._cpu, cpu)
        runnable = self._waiting.update(self._cpu, self._noting.asked) and processes > 0
        if (now := monotonic()) >= self._disk_due or not processes:
            self._disk = _folder_bytes(self._writable, self._disk_limit)
            self._disk_due = now + max(_DISK_INTERVAL, 10 * (monotonic() - now))
        return Usage(self._cpu, self._waiting.seconds, runnable, memory, processes, self._disk)

    def exit_status(self) -> int | None:
        return self._child.exit_status()

    def waiting_for_input(self) -> bool:
        return False  # neither system tells

    def close_stdin(self) -> None:
        self._noting.asked = monotonic()
        self._child.close_stdin()

    def kill(self) -> None:
        self._child.kill()

    def close(self) -> None:
        self._undo.close()


def _folder_bytes(folders: list[str], ceiling: int) -> int:
    total = 0
    for parent, inner, files in (level for folder in folders for level in os.walk(folder)):
        for name in (*inner, *files):
            with suppress(OSError):
                total += max(_ENTRY_BYTES, os.lstat(os.path.join(parent, name)).st_size)
            if total > ceiling:
                return total
    return total
