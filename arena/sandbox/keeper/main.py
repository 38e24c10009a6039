"""The keeper's life: take an order, see the program through, clean up, and take the next."""

import os
import select

from . import landlock, ptrace
from .child import become
from .cleanup import remove_tree
from .family import Family, kill_quietly
from .kernel import can_list_children, prctl
from .signals import signal
from .syscalls import NUMBERS
from .tracer import Tracer
from .wire import CLOSE, CLOSED, KILLED, RUNNING, STARTING, Channel, Report, StartOrder, fill

_ADOPT_ORPHANS = 36  # PR_SET_CHILD_SUBREAPER
_PATIENCE_MS = 1000
_EVENTS_A_ROUND = 64  # so that a stream of signals cannot keep an order from being heard


class Keeper:
    def __init__(self, channel: Channel, referee: int) -> None:
        self._channel = channel
        self._referee = referee
        self._orders: list[object] = []
        self._wakeups, waker = os.pipe()
        os.set_blocking(waker, False)
        signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
        self._poll = select.poll()
        self._poll.register(self._wakeups, select.POLLIN)
        self._dismissed = False
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._dismiss)

    def serve(self) -> None:
        """Raises EOFError or OSError when the referee has gone."""
        while True:
            while not self._orders:
                self._wait()
            launch, report = StartOrder(), Report()
            fill(launch, self._orders.pop(0))
            try:
                self._keep(launch, report)
            finally:
                try:
                    remove_tree(launch.tmpdir)
                except OSError as error:
                    report.error = report.error or str(error)
            report.stage = CLOSED
            self._channel.send(report)

    def _keep(self, launch: StartOrder, report: Report) -> None:
        try:
            family, errors = _spawn(launch, self._channel.streams, report)
        except OSError as error:
            report.error = str(error)
            return
        try:
            report.error = _await_start(family, errors)
            if report.error:
                return
            report.stage = RUNNING
            self._channel.send(report)
            self._attend(family)
        finally:
            family.kill()
        while self._orders.pop(0) != CLOSE:
            report.stage = KILLED
            self._channel.send(report)
            while not self._orders:
                self._wait()

    def _attend(self, family: Family) -> None:
        """Follow the program until an order comes. News waits if the referee is not reading."""
        news = busy = False
        while not self._orders:
            if self._wait(to_write=news, briefly=busy) and news:
                self._channel.send(family.report)
                news = False
            for _ in range(_EVENTS_A_ROUND):
                if not (busy := family.attend()):
                    break
                news = True

    def _wait(self, *, to_write: bool = False, briefly: bool = False) -> bool:
        """Wait for an order or a signal. Returns whether the channel has room for a report."""
        channel = self._channel.fileno()
        self._poll.register(channel, select.POLLIN | (select.POLLOUT if to_write else 0))
        ready = dict(self._poll.poll(0 if briefly else _PATIENCE_MS))
        # A process forked from the referee may hold the channel open after the referee's death.
        if self._dismissed or os.getppid() != self._referee:
            raise EOFError
        if self._wakeups in ready:
            os.read(self._wakeups, 4096)
        if ready.get(channel, 0) & ~select.POLLOUT:
            self._orders += self._channel.receive()
        return bool(ready.get(channel, 0) & select.POLLOUT)

    def _dismiss(self, *_: object) -> None:
        self._dismissed = True


def _spawn(launch: StartOrder, streams: tuple[int, ...], report: Report) -> tuple[Family, int]:
    """Fork the program. Also returns a pipe on which its process reports a failed set-up."""
    spent = list(streams)
    try:
        if launch.cores:
            os.sched_setaffinity(0, launch.cores)
        os.mkdir(launch.tmpdir, 0o700)
        rules = -1
        if launch.backend == "landlock":
            rules = landlock.ruleset(launch.landlock_abi, launch.readable, launch.writable)
            spent.append(rules)
        gate, opener = os.pipe()
        errors, complaints = os.pipe()
        spent += [gate, opener, complaints, errors]
        report.pid = report.group = pid = os.fork()
        if pid == 0:
            os.close(opener)
            become(launch, streams, rules, complaints, gate)
        try:
            if launch.backend != "off":
                ptrace.seize(pid)
        except OSError:
            kill_quietly(pid)
            os.waitpid(pid, 0)
            raise
        os.write(opener, b"!")
        return Family(report) if launch.backend == "off" else Tracer(report, launch), spent.pop()
    finally:
        for descriptor in spent:
            os.close(descriptor)


def _await_start(family: Family, errors: int) -> str:
    """Wait until the program runs or has proved unable to. Returns the host's failure, if any."""
    report = family.report
    try:
        if isinstance(family, Tracer):
            while report.stage == STARTING and family.attend(flags=0):
                pass
            if report.stage == RUNNING:
                return ""
        complaint = os.read(errors, 4096).decode(errors="replace").strip()
        return complaint if report.pid else complaint or "bwrap exited without a word"
    finally:
        os.close(errors)


def main(referee: int) -> None:
    """Serve the referee, whose channel is standard input."""
    channel = Channel(os.dup(0))
    os.dup2(1, 0)  # /dev/null
    os.umask(0o022)
    # A program must not inherit what the referee happened to block or ignore.
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    for number in range(1, 32):
        if number not in (signal.SIGKILL, signal.SIGSTOP, signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
    if NUMBERS and can_list_children():
        prctl(_ADOPT_ORPHANS, 1)
    try:
        Keeper(channel, referee).serve()
    except (EOFError, ConnectionError):
        os._exit(0)
