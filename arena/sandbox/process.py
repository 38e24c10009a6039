"""A running program, with all the processes that it starts."""

import os
from contextlib import suppress
from typing import Self

from arena.errors import HostError
from arena.limits import Limits
from arena.sandbox import keepers
from arena.sandbox.keeper.cleanup import remove_tree
from arena.sandbox.keeper.family import kill_quietly
from arena.sandbox.keeper.wire import CLOSE, CLOSED, KILL, KILLED, RUNNING, Report, StartOrder
from arena.sandbox.meter import Meter
from arena.sandbox.policy import Usage


class Process:
    """Made by Sandbox.start. Use it from one thread at a time."""

    stdin: int  # non-blocking
    stdout: int  # blocking
    stderr: int  # non-blocking

    def __init__(self, launch: StartOrder, limits: Limits, *, merge_output: bool) -> None:
        self._tmpdir = launch.tmpdir
        self._pipes: list[int] = []
        keeper = keepers.hire()
        self._keeper: keepers.Keeper | None = keeper
        self.keeper_pid = keeper.pid
        try:
            theirs_in, self.stdin = self._pipe()
            self.stdout, theirs_out = self._pipe()
            self.stderr, theirs_err = self._pipe()
            os.set_blocking(self.stdin, False)
            os.set_blocking(self.stderr, False)
            streams = (theirs_in, theirs_out, theirs_out if merge_output else theirs_err)
            keeper.order(launch, RUNNING, streams)
            if keeper.report.error:
                raise HostError(f"The sandbox could not start a program: {keeper.report.error}")
            for descriptor in (theirs_in, theirs_out, theirs_err):
                self._close_pipe(descriptor)
            self._meter = Meter(launch, limits, keeper.pid)
        except BaseException:
            keeper.dismiss()
            self._close_pipes()
            raise
        self._report = keeper.report

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def usage(self) -> Usage:
        """Cheap enough to ask every few milliseconds, and still right after `kill`."""
        report = self._latest()
        try:
            return self._meter.read(report)
        except OSError as error:
            raise HostError(f"The sandbox could not measure a program: {error}") from error

    def close_stdin(self) -> None:
        self._close_pipe(self.stdin)

    def exit_status(self) -> int | None:
        """The first process's status, negative for a signal; None if it is not known to be over."""
        return self._latest().status

    def waiting_for_input(self) -> bool:
        """Whether the program seems to be blocked on reading its stdin."""
        return self.stdin in self._pipes and self._meter.is_reading(self._latest(), self.stdin)

    def kill(self) -> None:
        """End every process. The pipes stay open, so that the last output can be read."""
        if self._keeper is not None and self._report.stage < KILLED:
            self._keeper.order(KILL, KILLED)

    def close(self) -> None:
        """End every process, close the pipes and remove $TMPDIR."""
        keeper, self._keeper = self._keeper, None
        if keeper is None:
            return
        try:
            keeper.order(CLOSE, CLOSED)
        except BaseException as error:
            keeper.dismiss()
            if not isinstance(error, HostError):
                raise
            self._clean_up_alone()
        else:
            keeper.release()
        finally:
            self._meter.close()
            self._close_pipes()

    def _clean_up_alone(self) -> None:
        """The keeper has died. That ends a traced program, but not one with the sandbox off."""
        if self._report.status is None:
            kill_quietly(-self._report.group)
        with suppress(OSError):
            remove_tree(self._tmpdir)

    def _latest(self) -> Report:
        return self._report if self._keeper is None else self._keeper.catch_up()

    def _pipe(self) -> tuple[int, int]:
        ends = os.pipe()
        self._pipes += ends
        return ends

    def _close_pipe(self, descriptor: int) -> None:
        if descriptor in self._pipes:
            self._pipes.remove(descriptor)
            os.close(descriptor)

    def _close_pipes(self) -> None:
        while self._pipes:
            os.close(self._pipes.pop())
