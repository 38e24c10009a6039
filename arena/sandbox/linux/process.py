"""A running program, and the keeper that starts it and cleans up after it."""

import _socket
import atexit
import os
import select
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

from arena.cores import pass_on_niceness
from arena.errors import HostError
from arena.limits import Limits
from arena.sandbox.interface import PosixPipes, Process
from arena.sandbox.linux import host
from arena.sandbox.linux.keeper import wire
from arena.sandbox.linux.keeper.cleanup import remove_tree
from arena.sandbox.linux.keeper.kernel import kill_quietly
from arena.sandbox.linux.keeper.wire import Channel, Report, StartOrder, fill
from arena.sandbox.linux.meter import Meter
from arena.sandbox.linux.threads import Threads
from arena.sandbox.policy import MIB, Usage

_BOOT = "import sys; sys.path.append({!r}); from keeper.main import main; main({})"
_LOST = (
    "The process that keeps a bot's sandbox has ended unexpectedly. "
    "Check that the machine has memory to spare, and run the command again."
)


class Keeper:
    """The referee's end of one keeper."""

    def __init__(self) -> None:
        boot = _BOOT.format(os.path.dirname(__file__), os.getpid())
        ours, theirs = _socket.socketpair()
        self.channel = Channel(ours.detach())
        try:
            # In a session of its own it has no terminal: Ctrl-C reaches neither it nor a bot.
            self.process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-X", f"utf8={sys.flags.utf8_mode}", "-c", boot],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
        except BaseException:
            self.channel.close()
            raise
        finally:
            theirs.close()
        pass_on_niceness(self.process.pid)
        self.report = Report()
        self.threads = Threads()
        self._poll = select.poll()
        self._poll.register(self.channel.fileno(), select.POLLIN)
        _all.add(self)

    def send(self, message: str | StartOrder, stage: int, streams: tuple[int, ...] = ()) -> None:
        """Give an order, and wait until the keeper has come to that stage."""
        if isinstance(message, StartOrder):
            self.report = Report()
        try:
            self.channel.send(message, streams)
        except OSError as error:
            raise HostError(_LOST) from error
        while self.report.stage < stage:
            self._receive()

    def catch_up(self) -> Report:
        """The latest report, without waiting."""
        while self._poll.poll(0):
            self._receive()
        return self.report

    def stop(self) -> None:
        """Have the keeper end its program, clean up and exit."""
        _all.discard(self)
        self.threads.close()
        self.channel.close()
        self.process.terminate()
        self.process.wait()

    def _receive(self) -> None:
        try:
            messages = self.channel.receive()
        except (EOFError, OSError) as error:
            raise HostError(_LOST) from error
        if messages:
            fill(self.report, messages[-1])


_all: set[Keeper] = set()
_idle: list[Keeper] = []


def _idle_keeper() -> Keeper:
    """Starting a keeper takes milliseconds, so one is used again if it can be."""
    while True:
        try:
            keeper = _idle.pop()  # atomic, so threads need no lock
        except IndexError:
            return Keeper()
        if keeper.process.poll() is None:
            return keeper
        keeper.stop()


@atexit.register
def _stop_all() -> None:
    _idle.clear()
    for keeper in list(_all):
        keeper.stop()


def _forget_all() -> None:
    for keeper in _all:
        keeper.channel.close()
        keeper.threads.close()
        keeper.process.returncode = 0  # not our child: nothing to signal or wait for
    _all.clear()
    _idle.clear()


os.register_at_fork(after_in_child=_forget_all)


class LinuxProcess(Process):
    def __init__(
        self,
        order: StartOrder,
        limits: Limits,
        merge_output: bool,
        fork: Callable[[list[int]], int] | None,
    ) -> None:
        self.pipes = PosixPipes()
        self._fork = fork  # which keeps its server alive
        self._order, self._limits = order, limits
        self._descriptors: set[int] = set()  # those that are open
        keeper = _idle_keeper()
        self._keeper: Keeper | None = keeper
        self.keeper_pid = keeper.process.pid
        try:
            theirs_in, self.stdin = self._pipe()
            self.stdout, theirs_out = self._pipe()
            self.stderr, theirs_err = self._pipe()
            os.set_blocking(self.stdin, False)
            os.set_blocking(self.stderr, False)
            streams = (theirs_in, theirs_out, theirs_out if merge_output else theirs_err)
            copy = [fork(order.cores)] if fork else []
            self._descriptors.update(copy)
            keeper.send(order, wire.RUNNING, (*streams, *copy))
            if keeper.report.error:
                raise HostError(f"The sandbox could not start a program: {keeper.report.error}")
            pass_on_niceness(keeper.report.group)
            self._close(theirs_in, theirs_out, theirs_err, *copy)
            self._meter = Meter(order, limits, self.keeper_pid, keeper.threads)
        except BaseException:
            keeper.stop()
            self._close(*self._descriptors)
            raise
        self._report = keeper.report

    def usage(self) -> Usage:
        try:
            return self._meter.read(self._latest())
        except OSError as error:
            raise HostError(f"The sandbox could not measure a program: {error}") from error

    def cpu_seconds(self) -> float:
        return self._meter.cpu_seconds(self._latest())

    def caller_waited(self) -> float:
        return self._meter.caller_waited()

    def host_failure(self) -> str | None:
        report, allowance = self._latest(), self._limits.disk * MIB - self.usage().disk
        try:
            return (
                report.host_failure
                or host.full_disk(self._order.tmpdir, allowance)
                or host.noexec(self._order.folder, report.status)
            )
        except OSError as error:
            return None if self._order.backend == "off" else f"A bot's folder is lost: {error}."

    def close_stdin(self) -> None:
        self._close(self.stdin)

    def exit_status(self) -> int | None:
        return self._latest().status

    def waiting_for_input(self) -> bool:
        is_open = self.stdin in self._descriptors
        return is_open and self._meter.is_reading(self._latest(), self.stdin)

    def kill(self) -> None:
        if self._keeper is not None and self._report.stage < wire.KILLED:
            self._keeper.send(wire.KILL, wire.KILLED)

    def close(self) -> None:
        keeper, self._keeper = self._keeper, None
        if keeper is None:
            return
        try:
            keeper.send(wire.CLOSE, wire.CLOSED)
        except BaseException as error:
            keeper.stop()
            if not isinstance(error, HostError):
                raise
            # The keeper has died. That ends a traced program, but not one with the sandbox off.
            if self._report.status is None:
                kill_quietly(-self._report.group)
            with suppress(OSError):
                remove_tree(self._order.tmpdir)
        else:
            _idle.append(keeper)
        finally:
            self._fork = None
            self._meter.close()
            self._close(*self._descriptors)

    def _latest(self) -> Report:
        return self._report if self._keeper is None else self._keeper.catch_up()

    def _pipe(self) -> tuple[int, int]:
        ends = os.pipe()
        self._descriptors.update(ends)
        return ends

    def _close(self, *descriptors: int) -> None:
        for descriptor in self._descriptors.intersection(descriptors):
            self._descriptors.remove(descriptor)
            os.close(descriptor)
