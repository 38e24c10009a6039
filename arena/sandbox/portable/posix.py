"""A program on macOS, or on any other POSIX system. Nothing here needs Linux."""

import errno
import os
import select
import subprocess
import sys
from contextlib import ExitStack

from arena.sandbox.interface import Pipes
from arena.sandbox.policy import Policy
from arena.sandbox.portable import watchdog
from arena.sandbox.portable.child import Totals, complaint
from arena.sandbox.portable.descendants import Descendants

assert sys.platform != "win32"

_HOST_ERRORS = (errno.EAGAIN, errno.ENOMEM, errno.EMFILE, errno.ENFILE)


class _Pipes:
    def __init__(self) -> None:
        poller = select.poll()
        self.read, self.write = os.read, os.write
        self.register, self.unregister, self.poll = poller.register, poller.unregister, poller.poll


class PosixChild:
    def __init__(self, argv: list[str], policy: Policy, tmpdir: str, merge_output: bool) -> None:
        self.pipes: Pipes = _Pipes()
        self._descendants = Descendants(tmpdir)
        self._first: subprocess.Popen[bytes] | None = None
        self._failed: int | None = None
        with ExitStack() as ours, ExitStack() as theirs, ExitStack() as input_only:
            ours.callback(watchdog.forget, tmpdir)
            watchdog.watch(tmpdir)  # first, in case we are killed
            their_in, self.stdin = _pipe(theirs, input_only)
            self.stdout, their_out = _pipe(ours, theirs)
            self.stderr, their_err = _pipe(ours, theirs)
            os.set_blocking(self.stdin, False)
            os.set_blocking(self.stderr, False)
            their_err = their_out if merge_output else their_err
            try:
                self._first = subprocess.Popen(
                    argv,
                    stdin=their_in,
                    stdout=their_out,
                    stderr=their_err,
                    cwd=policy.folder,
                    env=policy.environment(tmpdir),
                    start_new_session=True,  # so it has no terminal, and Ctrl-C does not reach it
                )
            except OSError as error:
                if error.errno in _HOST_ERRORS:
                    raise
                self._failed, words = complaint(argv[0][:200], error)
                os.write(their_err, words)
            else:
                self._descendants.add_leader(self._first.pid)
                watchdog.watch(tmpdir, self._first.pid)
            self._ours, self._input = ours.pop_all(), input_only.pop_all()

    def measure(self) -> Totals:
        return self._descendants.measure()

    def exit_status(self) -> int | None:
        return self._first.poll() if self._first else self._failed

    def close_stdin(self) -> None:
        self._input.close()

    def kill(self) -> None:
        if self._first:
            self._descendants.kill()
            self._first.kill()
            self._first.wait()

    def close(self) -> None:
        self._input.close()
        self._ours.close()


def _pipe(reading: ExitStack, writing: ExitStack) -> tuple[int, int]:
    """Each end is closed with its stack."""
    ends = os.pipe()
    reading.callback(os.close, ends[0])
    writing.callback(os.close, ends[1])
    return ends
