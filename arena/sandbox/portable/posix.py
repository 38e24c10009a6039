"""A program on macOS, or on any other POSIX system. Nothing here needs Linux."""

import errno
import os
import subprocess
import sys
from contextlib import ExitStack

from arena.sandbox.interface import Pipes, PosixPipes
from arena.sandbox.policy import Policy
from arena.sandbox.portable import watchdog
from arena.sandbox.portable.descendants import Descendants
from arena.sandbox.portable.process import PortableProcess, Totals, complaint

assert sys.platform != "win32"

_HOST_ERRORS = (errno.EAGAIN, errno.ENOMEM, errno.EMFILE, errno.ENFILE)


class PosixProcess(PortableProcess):
    def _start(self, argv: list[str], policy: Policy, tmpdir: str, merge_output: bool) -> Pipes:
        self._descendants = Descendants(tmpdir)
        self._first: subprocess.Popen[bytes] | None = None
        self._failed: int | None = None
        with ExitStack() as theirs:
            self._ours.callback(watchdog.forget, tmpdir)
            watchdog.watch(tmpdir)  # first, in case we are killed
            their_in, self.stdin = _pipe(theirs, self._input)
            self.stdout, their_out = _pipe(self._ours, theirs)
            self.stderr, their_err = _pipe(self._ours, theirs)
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
        return PosixPipes()

    def _measure(self) -> Totals:
        return self._descendants.measure()

    def exit_status(self) -> int | None:
        return self._first.poll() if self._first else self._failed

    def kill(self) -> None:
        if self._first:
            self._descendants.kill()
            self._first.kill()
            self._first.wait()


def _pipe(reading: ExitStack, writing: ExitStack) -> tuple[int, int]:
    """Each end is closed with its stack."""
    ends = os.pipe()
    reading.callback(os.close, ends[0])
    writing.callback(os.close, ends[1])
    return ends
