"""Talking to one bot's process without ever waiting past its limits."""

import contextlib
import os
import select
from time import monotonic

from arena.limits import Limits
from arena.referee.clock import MoveClock
from arena.referee.faults import LINE_KEPT, STDERR_KEPT, BotFault
from arena.referee.protocol import MAX_LINE, ReplyReader, plain_move
from arena.referee.records import Evidence, Spending
from arena.sandbox import Process, Usage

# An answer that took this long is measured at once. Quicker ones wait for the next patrol, since
# measuring costs more than such a move does.
MEASURE_AFTER = 0.001
EXIT_GRACE = 0.25  # seconds on the bot's clock, to finish after its input ends


class Patrol:
    """Measures every process at a table now and then, on turn or not."""

    __slots__ = ("due", "interval", "processes")

    def __init__(self, limits: Limits) -> None:
        self.interval = min(max(limits.move_time / 50, 0.001), 0.01)
        self.due = 0.0
        self.processes: list[BotProcess] = []

    def look_at_others(self, asked: "BotProcess | None" = None) -> None:
        now = monotonic()
        if now >= self.due:
            self.due = now + self.interval
            for process in self.processes:
                if process is not asked:
                    process.check_off_turn()


class BotProcess:
    """Owns a started process. After its first fault it is dead, and `evidence` says why."""

    def __init__(
        self, process: Process, limits: Limits, patrol: Patrol, spending: Spending
    ) -> None:
        self.evidence: Evidence | None = None
        self._process = process
        self._stdin, self._stdout, self._stderr = process.stdin, process.stdout, process.stderr
        self._limits = limits
        self._patrol = patrol
        self._spending = spending
        self._poller = select.poll()
        self._poller.register(self._stdout, select.POLLIN)
        self._poller.register(self._stderr, select.POLLIN)
        self._only_output = [(self._stdout, select.POLLIN)]
        self._poll_ms = round(patrol.interval * 1000)
        self._reader = ReplyReader()
        self._log = b""
        self._clock = MoveClock()
        self._answers = 0  # also the id of the next message
        self._answers_at_sample = 0
        self._cpu_at_greeting = 0.0
        self._cpu_seen = 0.0
        patrol.processes.append(self)

    def ask(self, lines: bytes, choices: int) -> int:
        """Send `lines`, which end in a question, and return the answer. Raises BotFault.

        This runs for every move. It handles a prompt, plain answer itself and leaves all else
        to `_await_answer`.
        """
        asked = monotonic()
        try:
            sent = os.write(self._stdin, lines)
        except (BlockingIOError, BrokenPipeError):
            sent = 0
        move = -1
        if (
            sent == len(lines)
            and not self._reader.buffer
            and self._poller.poll(self._poll_ms) == self._only_output
        ):
            output = os.read(self._stdout, 256)
            move = plain_move(output, self._answers, choices)
            if move < 0:
                self._reader.buffer = output
        try:
            if move < 0:
                move = self._await_answer(lines[sent:], choices)
            now = monotonic()
            if now - asked > MEASURE_AFTER or now >= self._patrol.due or not self._answers:
                self._measure_answer()
        except BotFault as fault:
            self._fail(fault, choices)
            raise
        self._answers += 1
        return move

    def check_off_turn(self) -> None:
        """A fault found here ends the process now, and costs it the game of its next decision."""
        if self.evidence is None:
            try:
                self._sample()
                self._check_time()
            except BotFault as fault:
                self._fail(fault, 0)

    def close(self, last_lines: bytes | None) -> None:
        """End the process: at once, or after it has had a moment to read `last_lines`."""
        try:
            if last_lines is not None and self.evidence is None:
                with contextlib.suppress(BotFault):
                    self._clock.restart(self._sample().cpu)
                    cpu_of_moves = self._cpu_seen
                    self._let_finish(last_lines)
                    self._cpu_seen = cpu_of_moves
        finally:
            self._patrol.processes.remove(self)
            self._process.close()
        if self._answers:
            self._spending.turns += self._answers - 1
            self._spending.cpu += self._cpu_seen - self._cpu_at_greeting

    def _await_answer(self, unsent: bytes, choices: int) -> int:
        gone = False
        self._poller.register(self._stdin, select.POLLOUT if unsent else 0)
        while True:
            if not unsent:
                move = self._reader.answer(self._answers, choices)
                if move is not None:
                    self._poller.unregister(self._stdin)
                    return move
            # What a bot wrote before it ended is judged first, however the two raced.
            ready = dict(self._poller.poll(0 if gone else self._poll_ms))
            if gone and self._stdout not in ready:
                self._sample()  # it may have ended on a limit
                raise BotFault("ended", self._reader.buffer)
            if self._stderr in ready:
                self._read_log()
            if self._stdout in ready and not self._read_output():
                unsent, gone = b"", True
                self._poller.unregister(self._stdout)
            if self._stdin in ready:
                try:
                    unsent = self._write(unsent) if unsent else b""
                    gone = gone or bool(ready[self._stdin] & (select.POLLERR | select.POLLHUP))
                except BrokenPipeError:
                    unsent, gone = b"", True
                if not unsent:
                    self._poller.modify(self._stdin, 0)
            if monotonic() >= self._patrol.due:
                gone = gone or self._process.exit_status() is not None
                self._keep_waiting(stuck_writing=bool(unsent))

    def _keep_waiting(self, stuck_writing: bool) -> None:
        self._patrol.look_at_others(self)
        usage, now = self._sample(), monotonic()
        # A bot with output pending may be asleep because it is waiting for the referee.
        if not self._poller.poll(0):
            self._clock.keep_waiting(usage, now)
        self._check_time(stuck_writing)

    def _write(self, data: bytes) -> bytes:
        try:
            return data[os.write(self._stdin, data) :]
        except BlockingIOError:
            return data

    def _read_output(self) -> bool:
        """False at the end of the output."""
        if len(self._reader.buffer) > 2 * MAX_LINE:  # only while its input is backed up
            raise BotFault("not_reading")
        output = os.read(self._stdout, MAX_LINE)
        self._reader.buffer += output
        return bool(output)

    def _read_log(self) -> bool:
        """False if there was nothing to read."""
        try:
            text = os.read(self._stderr, MAX_LINE)
        except BlockingIOError:
            return False
        if not text:
            with contextlib.suppress(KeyError):
                self._poller.unregister(self._stderr)
        self._log = (self._log + text[-STDERR_KEPT:])[-STDERR_KEPT:]
        return bool(text)

    def _sample(self) -> Usage:
        usage = self._process.usage()
        self._cpu_seen = usage.cpu
        if self._answers != self._answers_at_sample:
            # It answered since the last sample, unmeasured. The doubt goes to the bot.
            self._answers_at_sample = self._answers
            self._clock.restart(usage.cpu)
        self._clock.read(usage)
        spent = self._spending
        spent.memory = max(spent.memory, usage.memory)
        spent.processes = max(spent.processes, usage.processes)
        spent.disk = max(spent.disk, usage.disk)
        if excess := usage.exceeded(self._limits):
            raise BotFault(excess)
        return usage

    def _check_time(self, stuck_writing: bool = False) -> None:
        limit = self._limits.move_time if self._answers else self._limits.start_time
        if cause := self._clock.overrun(limit):
            raise BotFault("not_reading" if stuck_writing else cause, self._reader.buffer)

    def _measure_answer(self) -> None:
        self._patrol.look_at_others(self)
        usage = self._sample()
        self._check_time()
        spent, taken = self._spending, self._clock.cpu + self._clock.blocked
        if self._answers:
            spent.slowest_move = max(spent.slowest_move, taken)
        else:
            spent.slowest_start = max(spent.slowest_start, taken)
            self._cpu_at_greeting = usage.cpu
        self._clock.restart(usage.cpu)
        self._answers_at_sample = self._answers + 1

    def _let_finish(self, unsent: bytes) -> None:
        """Deliver the last lines and wait for the output to end, within EXIT_GRACE."""
        still_open = True
        while not self._clock.overrun(EXIT_GRACE):
            if still_open:
                try:
                    unsent = self._write(unsent)
                except BrokenPipeError:
                    return
                if not unsent:
                    self._process.close_stdin()
                    still_open = False
            ready = dict(self._poller.poll(self._poll_ms))
            if self._stderr in ready:
                self._read_log()
            if self._stdout in ready and not os.read(self._stdout, MAX_LINE):
                return
            self._patrol.look_at_others(self)
            self._clock.keep_waiting(self._sample(), monotonic())

    def _fail(self, fault: BotFault, choices: int) -> None:
        if self.evidence is not None:
            return
        evidence = self.evidence = Evidence(
            fault.cause,
            line=fault.line[:LINE_KEPT],
            line_number=self._answers + self._reader.blank_lines + 1,
            cpu=self._clock.cpu,
            blocked=self._clock.blocked,
            memory=self._spending.memory,
            waiting_for_input=fault.cause == "blocked" and self._process.waiting_for_input(),
            message_id=self._answers,
            choices=choices,
        )
        if fault.cause == "ended":
            evidence.exit_status = self._await_exit()
        self._process.kill()
        for _ in range(32):  # bounded, since without a sandbox a writer may have survived
            if not self._read_log():
                break
        evidence.stderr = self._log

    def _await_exit(self) -> int | None:
        """Output often closes a moment before the exit, and before the last words on stderr."""
        deadline = monotonic() + EXIT_GRACE
        while (status := self._process.exit_status()) is None and monotonic() < deadline:
            self._read_log()
            select.poll().poll(1)
        return status
