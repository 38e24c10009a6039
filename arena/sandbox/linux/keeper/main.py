"""The keeper's life: take an order, see the program through, clean up, and take the next."""

import os
import select

from . import landlock, ptrace
from .child import become
from .cleanup import remove_tree
from .kernel import can_list_children, kill_quietly, prctl, signal
from .quick_start import QuickStart
from .tracer import ProcessTree, Tracer
from .wire import CLOSE, CLOSED, KILLED, RUNNING, STARTING, Channel, Report, StartOrder, fill

_ADOPT_ORPHANS = 36  # PR_SET_CHILD_SUBREAPER
_POLL_MS = 1000
_COPY_MS = 10_000  # after which a fork server is taken to be stuck
_EVENTS_A_ROUND = 64  # so that a stream of signals cannot keep an order from being heard
_rulesets = landlock.Rulesets()
_quick_start = QuickStart()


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
        self._stopping = False
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._on_stop_signal)

    def serve(self) -> None:
        """Raises EOFError or OSError when the referee has gone."""
        while True:
            while not self._orders:
                self._wait()
            order, report = StartOrder(), Report()
            fill(order, self._orders.pop(0))
            try:
                self._run(order, report)
            finally:
                try:
                    remove_tree(order.tmpdir)
                except OSError as error:
                    report.error = report.error or str(error)
            report.stage = CLOSED
            self._channel.send(report)

    def _run(self, order: StartOrder, report: Report) -> None:
        try:
            tree = _start(order, self._channel.streams, report)
        except OSError as error:
            report.error = str(error)
            return
        try:
            if report.error:
                return
            report.stage = RUNNING
            self._channel.send(report)
            self._follow(tree)
        finally:
            tree.kill()
        while self._orders.pop(0) != CLOSE:
            report.stage = KILLED
            self._channel.send(report)
            while not self._orders:
                self._wait()

    def _follow(self, tree: ProcessTree) -> None:
        """Follow the program until an order comes. News waits if the referee is not reading."""
        news = busy = False
        while not self._orders:
            if self._wait(to_write=news, briefly=busy) and news:
                self._channel.send(tree.report)
                news = False
            for _ in range(_EVENTS_A_ROUND):
                if not (busy := tree.handle_event()):
                    break
                news = True

    def _wait(self, *, to_write: bool = False, briefly: bool = False) -> bool:
        """Wait for an order or a signal. Returns whether the channel has room for a report."""
        channel = self._channel.fileno()
        self._poll.register(channel, select.POLLIN | (select.POLLOUT if to_write else 0))
        ready = dict(self._poll.poll(0 if briefly else _POLL_MS))
        # A process forked from the referee may hold the channel open after the referee's death.
        if self._stopping or os.getppid() != self._referee:
            raise EOFError
        if self._wakeups in ready:
            os.read(self._wakeups, 4096)
        if ready.get(channel, 0) & ~select.POLLOUT:
            self._orders += self._channel.receive()
        return bool(ready.get(channel, 0) & select.POLLOUT)

    def _on_stop_signal(self, *_: object) -> None:
        self._stopping = True


def _start(order: StartOrder, received: tuple[int, ...], report: Report) -> ProcessTree:
    """Start the program, or put the host's failure in the report. Raises OSError for some."""
    streams, spent = received[:3], list(received)
    try:
        if order.cores:
            os.sched_setaffinity(0, order.cores)
        if order.tmpdir:
            os.mkdir(order.tmpdir, 0o700)
            os.utime(order.tmpdir, (0, 0))  # so that any use of it shows
        rules = -1
        if order.backend == "landlock":
            rules = _rulesets.make(
                order.landlock_abi, order.readable, order.writable, order.listable
            )
            spent.append(rules)
        if received[3:] and (tracer := _start_copy(order, streams, rules, spent.pop(3), report)):
            return tracer
        if tree := _start_quickly(order, streams, rules, report):
            return tree
        gate, opener = os.pipe()
        errors, complaints = os.pipe()
        spent += [gate, opener, errors, complaints]
        if (pid := os.fork()) == 0:
            os.close(opener)
            become(order, streams, rules, complaints, gate)
        os.close(spent.pop())
        tree = _let_go(pid, opener, order, report)
        report.error = _await_start(tree, errors)
        return tree
    finally:
        for descriptor in spent:
            os.close(descriptor)


def _start_copy(
    order: StartOrder, streams: tuple[int, ...], rules: int, socket: int, report: Report
) -> Tracer | None:
    """Have a fork server's copy become the program. None if it has not. Closes `socket`."""
    copy, answer = Channel(socket), select.poll()
    answer.register(socket, select.POLLIN)
    try:
        own = {name: value for name, value in order.env.items() if order.tmpdir in value}
        copy.send((os.getpid(), order.folder, order.argv, own), (*streams, rules))
        if not answer.poll(_COPY_MS) or not (pid := int(os.read(socket, 16) or 0)):
            return None
        os.sched_setaffinity(pid, order.cores)
        ptrace.seize(pid)
    except OSError:
        return None
    else:
        report.group = pid
        tracer = Tracer(report, order)
        tracer.note_running()
        try:  # noqa: SIM105
            os.write(socket, b"!")
        except OSError:
            pass  # the tracer will hear of its death
        return tracer
    finally:
        copy.close()


def _start_quickly(
    order: StartOrder, streams: tuple[int, ...], rules: int, report: Report
) -> ProcessTree | None:
    """None if the program is not running. A fork then tries again, and can say what is wrong."""
    gate, opener = os.pipe()
    try:
        if not (pid := _quick_start.spawn(order, streams, rules, gate, opener)):
            return None
        tree = _let_go(pid, opener, order, report)
        while report.stage == STARTING and tree.handle_event(flags=0):
            pass
    finally:
        os.close(gate)
        os.close(opener)
    if report.stage == RUNNING:
        return tree
    fill(report, vars(Report()))
    return None


def _let_go(pid: int, opener: int, order: StartOrder, report: Report) -> ProcessTree:
    """Attach to a new process, and open the gate at which it waits."""
    report.pid = report.group = pid
    try:
        if order.backend != "off":
            ptrace.seize(pid)
    except OSError:
        kill_quietly(pid)
        os.waitpid(pid, 0)
        raise
    os.write(opener, b"!")
    return ProcessTree(report) if order.backend == "off" else Tracer(report, order)


def _await_start(tree: ProcessTree, errors: int) -> str:
    """Wait until the program runs or has proved unable to. Returns the host's failure, if any."""
    report = tree.report
    if isinstance(tree, Tracer):
        while report.stage == STARTING and tree.handle_event(flags=0):
            pass
        if report.stage == RUNNING:
            return ""
    complaint = os.read(errors, 4096).decode(errors="replace").strip()
    return complaint if report.pid else complaint or "bwrap exited without a word"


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
    if can_list_children():
        prctl(_ADOPT_ORPHANS, 1)
    try:
        Keeper(channel, referee).serve()
    except (EOFError, ConnectionError):
        os._exit(0)
