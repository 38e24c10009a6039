"""Talking to one bot's process without ever waiting past its limits."""

import os
from collections.abc import Callable
from contextlib import suppress
from threading import Event
from time import monotonic, process_time, sleep, thread_time
from typing import Final

from arena.errors import HostError
from arena.limits import Limits
from arena.records import FaultDiagnostics, UsageTotals
from arena.referee.clock import MoveClock, UsageTracker
from arena.referee.faults import CAUSES, LINE_KEPT, BotFault
from arena.referee.log import StderrLog
from arena.referee.protocol import MAX_LINE, ReplyReader, plain_move
from arena.sandbox.interface import KILLED_STATUS, READABLE, WRITABLE, Process

try:
    from arena.referee._exchange import exchange

    EXCHANGE_IN_C = True
except ImportError:  # installed without a compiler
    EXCHANGE_IN_C = False

# An answer that took this long is measured at once. Quicker ones wait for the next sample, since
# measuring costs more than such a move does. With a limit on the round's time, all are measured.
MEASURE_AFTER: Final = 0.001
EXIT_GRACE: Final = 0.25  # seconds on the bot's clock, to finish once its input has ended
_MOMENT: Final = 0.0001  # seconds
_FLOOD: Final = 4096  # bytes of output at once, from which reading it is worth timing
_NEVER: Final = 1 << 60
_LOG_READ: Final = 64 << 10  # bytes
_LAST_LOG_READS: Final = 32  # bounded, since without a sandbox a writer may outlive its bot
_CATCH_UP_CPU: Final = 0.02  # seconds, after which a bot is taken to be thinking off turn
_CATCH_UP_WALL: Final = 1.0
_now: Final = monotonic  # looked up once, for `ask`


class Cancelled(Exception):
    """The game is no longer wanted."""


class LimitMonitor:
    """Measures every process at a table now and then, on turn or not."""

    def __init__(self, limits: Limits) -> None:
        self.interval = min(max(limits.move_time / 50, 0.001), 0.01)
        self.due = 0.0
        self.cancel = Event()
        self.processes: list[BotProcess] = []
        self._own_time = 0.0

    def held_up(self, process: Process) -> float:
        """How long the referee has worked or waited for a core since the last call.

        An answer may have lain unread for that long, which is no sleep of the bot's.
        """
        before, self._own_time = self._own_time, process_time() + process.caller_waited()
        return max(self._own_time - before, 0.0)

    def look_at_others(self, asked: "BotProcess | None" = None) -> None:
        now = monotonic()
        if now >= self.due:
            if self.cancel.is_set():
                raise Cancelled
            self.due = now + self.interval
            for process in self.processes:
                if process is not asked:
                    process.check_off_turn()

    def wait_until_idle(self) -> None:
        """Be a slow opponent: wait until each bot has stopped thinking, or run out of time."""
        pause = _MOMENT
        while sum(process.check_off_turn() for process in self.processes):
            sleep(pause)
            pause = min(2 * pause, self.interval)


class BotProcess:
    """Owns a started process. After its first fault it is dead, and `diagnostics` says why."""

    def __init__(
        self, process: Process, limits: Limits, monitor: LimitMonitor, spending: UsageTotals
    ) -> None:
        self.diagnostics: FaultDiagnostics | None = None
        self.on_log: Callable[[bytes], None] | None = None  # gets all of stderr
        self._process = process
        self._stdin, self._stdout, self._stderr = process.stdin, process.stdout, process.stderr
        self._open_stderr = self._stderr  # -1 once it has ended
        self._monitor = monitor
        self._tracker = UsageTracker(process, limits, spending)
        self._pipes = pipes = process.pipes
        pipes.register(self._stdout, READABLE)
        pipes.register(self._stderr, READABLE)
        self._read, self._write, self._poll = pipes.read, pipes.write, pipes.poll
        self._in_c = EXCHANGE_IN_C and pipes.read is os.read  # its streams are the system's own
        self._only_output = [(self._stdout, READABLE)]
        self._poll_ms = round(monitor.interval * 1000)
        self._measure_after = MEASURE_AFTER if limits.game_time is None else -1.0
        self._last_waited = 0.0  # when an answer was last seen to be still due
        self._reader = ReplyReader()
        self._log = StderrLog()
        self._answers = 0  # also the id of the next message
        # The message at which it was found to have exited or closed its input. An answer to that
        # one still counts, however the two raced, but no later one does.
        self._left_at = _NEVER
        monitor.processes.append(self)

    def ask(self, lines: bytes, choices: int) -> int:
        """Send `lines`, which end in a question, and return the answer.

        Raises BotFault, or HostError if the fault may be the host's doing.

        This runs for every move. It handles a prompt, plain answer itself and leaves all else
        to `_await_answer`.
        """
        asked = _now()
        if self._in_c and not self._reader.buffer:
            reply = exchange(
                self._stdin, self._stdout, self._open_stderr, self._poll_ms, self._answers, choices,
                lines,
            )  # fmt: skip
        else:
            reply = self._exchange(lines)
        if isinstance(reply, int):
            move, sent = reply, 0
        else:
            sent, output = reply
            move = plain_move(output, self._answers, choices) if output else -1
            if move < 0:
                self._reader.buffer += output
        try:
            if move < 0:
                move = self._await_answer(lines[sent:], choices, asked)
            now = _now()
            if now - asked > self._measure_after or now >= self._monitor.due or not self._answers:
                self._measure_answer(now - max(asked, self._last_waited))
        except BotFault as fault:
            self._fail(fault, choices, unanswered=move < 0)
            raise
        self._answers += 1
        return move

    def start_round(self) -> None:
        self._tracker.start_round()

    def book_usage(self) -> None:
        self._tracker.book(self._answers)

    def check_off_turn(self) -> bool:
        """Whether it is thinking. A fault ends it now, and costs the game of its next decision."""
        if self.diagnostics is not None:
            return False
        try:
            usage = self._tracker.sample(self._answers)
        except BotFault as fault:
            self._fail(fault, 0)
            return False
        if cause := self._tracker.overrun(self._answers):
            self._fail(BotFault(cause), 0)
            return False
        return usage.runnable

    def catch_up(self, lines: bytes) -> bytes:
        """Send `lines`, which ask nothing, and read stderr until it rests. Returns the unsent."""
        if lines and self.diagnostics is None:
            with suppress(BrokenPipeError):
                lines = self._send(lines)
            sleep(10 * _MOMENT)  # not every system shows at once that it has woken
        deadline = monotonic() + _CATCH_UP_WALL
        while self.check_off_turn() and self._tracker.clock.cpu < _CATCH_UP_CPU:
            if monotonic() > deadline:
                break
            self._read_log()
            sleep(_MOMENT)
        self._read_log()
        return lines

    def close(self, last_lines: bytes | None) -> None:
        """End the process: at once, or after it has had a moment to read `last_lines`."""
        try:
            if last_lines is not None and self.diagnostics is None:
                with suppress(BotFault):
                    self._tracker.sample(self._answers)
                    self._let_finish(last_lines)
                    if self.on_log is not None:
                        self._await_exit()
                        self._read_log()
        finally:
            self._monitor.processes.remove(self)
            self._process.close()
        self.book_usage()

    def _exchange(self, lines: bytes) -> tuple[int, bytes]:
        """How much was sent, and what came back if it came promptly and alone."""
        try:
            sent = self._write(self._stdin, lines)
        except (BlockingIOError, BrokenPipeError):
            return 0, b""
        awaited = sent == len(lines) and not self._reader.buffer
        if awaited and self._poll(self._poll_ms) == self._only_output:
            return sent, self._read(self._stdout, 256)
        return sent, b""

    def _await_answer(self, unsent: bytes, choices: int, asked: float) -> int:
        self._pipes.register(self._stdin, WRITABLE if unsent else 0)
        ready: dict[int, int] = {}
        output_open = True
        while unsent or (move := self._next_move(choices)) is None:
            if not output_open:
                self._tracker.sample(self._answers)  # it may have ended on a limit
                raise BotFault("ended", self._reader.buffer)
            if monotonic() >= self._monitor.due:
                self._keep_waiting(asked, woken=bool(ready), stuck_writing=bool(unsent))
            ready = self._wait()
            if self._stdin in ready:
                unsent = self._feed(unsent)
            if self._stdout in ready and not self._read_output():
                unsent, output_open = b"", False
        with suppress(KeyError):
            self._pipes.unregister(self._stdin)
        if self._answers > self._left_at:
            raise BotFault("ended")
        return move

    def _wait(self) -> dict[int, int]:
        """The pipes that are ready, after at most the monitor's interval. Drains stderr."""
        ready = dict(self._poll(self._poll_ms))
        if self._stderr in ready and not self._read_log():
            self._pipes.unregister(self._stderr)
            self._open_stderr = -1
        return ready

    def _feed(self, unsent: bytes) -> bytes:
        """Act on news of stdin, and return what is still to be sent."""
        if unsent:
            with suppress(BrokenPipeError):
                unsent = self._send(unsent)
                if not unsent:
                    self._pipes.register(self._stdin, 0)
                return unsent
        self._left_at = min(self._left_at, self._answers)
        self._pipes.unregister(self._stdin)
        return b""

    def _send(self, data: bytes) -> bytes:
        try:
            return data[self._write(self._stdin, data) :]
        except BlockingIOError:
            return data

    def _read_output(self) -> bool:
        """False at the end of the output."""
        if len(self._reader.buffer) > 2 * MAX_LINE:  # only while its input is backed up
            raise BotFault("not_reading")
        output = self._read(self._stdout, MAX_LINE)
        self._reader.buffer += output
        return bool(output)

    def _read_log(self) -> bool:
        """False at the end of stderr."""
        try:
            text = self._read(self._stderr, _LOG_READ)
        except BlockingIOError:
            return True
        self._log.add(text, self._answers)
        if self.on_log is not None:
            self.on_log(text)
        return bool(text)

    def _next_move(self, choices: int) -> int | None:
        if len(self._reader.buffer) < _FLOOD:
            return self._reader.answer(self._answers, choices)
        # Blank lines can cost far less to write than to read, and the bot is blocked meanwhile.
        began = thread_time()
        move = self._reader.answer(self._answers, choices)
        self._tracker.clock.blocked += thread_time() - began
        return move

    def _keep_waiting(self, asked: float, woken: bool, stuck_writing: bool) -> None:
        if woken:
            # A sleeper that has just written looks busy. Give it the core, to go back to sleep.
            sleep(_MOMENT)
        self._monitor.look_at_others(self)
        self._look_for_exit()
        clock = self._tracker.clock
        usage, now = self._tracker.sample(self._answers), monotonic()
        held_up = self._monitor.held_up(self._process)
        pending = dict(self._poll(0))
        if self._last_waited < asked and not usage.runnable:
            self._tracker.add_edge(now - asked - (held_up if pending else 0.0))
        self._last_waited = now
        clock.keep_waiting(usage, now, excused=bool(pending))
        cause = self._tracker.overrun_on_turn(self._answers)
        if self._left_at != _NEVER:
            if cause or (self._stdout not in pending and clock.overrun(EXIT_GRACE)):
                raise BotFault("ended", self._reader.buffer)
        elif cause:
            raise BotFault("not_reading" if stuck_writing else cause, self._reader.buffer)

    def _measure_answer(self, unsampled: float) -> None:
        """`unsampled` is the seconds of the wait that came after its last sample."""
        unsampled -= self._monitor.held_up(self._process)
        self._monitor.look_at_others(self)
        usage = self._tracker.sample(self._answers)
        self._tracker.add_edge(unsampled)
        if cause := self._tracker.overrun_on_turn(self._answers):
            raise BotFault(cause)
        if self._answers > self._left_at:
            raise BotFault("ended")
        if usage.processes:  # which may all be orphans, playing on in its place
            self._look_for_exit()
        self._tracker.end_move(self._answers)

    def _look_for_exit(self) -> None:
        if self._process.exit_status() is not None:
            self._left_at = min(self._left_at, self._answers)

    def _let_finish(self, unsent: bytes) -> None:
        """Deliver the last lines and wait for the output to end, within EXIT_GRACE."""
        grace = MoveClock()
        input_open = True
        while not grace.overrun(EXIT_GRACE):
            if input_open:
                try:
                    unsent = self._send(unsent)
                except BrokenPipeError:
                    return
                if not unsent:
                    self._process.close_stdin()
                    input_open = False
            if self._stdout in self._wait() and not self._read(self._stdout, MAX_LINE):
                return
            self._watch_exit(grace)

    def _await_exit(self) -> int | None:
        """Output often closes a moment before the exit, and before the last words on stderr."""
        grace = MoveClock()
        with suppress(BotFault):
            while self._process.exit_status() is None and not grace.overrun(EXIT_GRACE):
                self._read_log()
                sleep(10 * _MOMENT)
                self._watch_exit(grace)
        known = self._process.exit_status() is not None
        self._process.kill()  # which also brings the news of an exit that a busy machine held up
        status = self._process.exit_status()
        return status if known or status != KILLED_STATUS else None

    def _watch_exit(self, grace: MoveClock) -> None:
        """On a bot that is leaving. What it uses now is not booked, but is still limited."""
        self._monitor.look_at_others(self)
        grace.keep_waiting(self._tracker.peek(), monotonic())

    def _fail(self, fault: BotFault, choices: int, unanswered: bool = False) -> None:
        tracker = self._tracker
        stalled = fault.cause == "blocked" or (fault.cause == "game_time" and unanswered)
        diagnostics = self.diagnostics = FaultDiagnostics(
            fault.cause,
            line=fault.line[:LINE_KEPT],
            line_number=self._answers + self._reader.blank_lines + 1,
            waiting_for_input=stalled and self._process.waiting_for_input(),
            message_id=self._answers,
            choices=choices,
        )
        with suppress(BotFault):
            tracker.sample(self._answers)
        diagnostics.cpu, diagnostics.blocked = tracker.clock.cpu, tracker.clock.asleep()
        diagnostics.round_time = tracker.round_time()
        diagnostics.memory = tracker.spending.memory
        tracker.end_move(self._answers)
        if fault.cause == "ended":
            diagnostics.exit_status = self._await_exit()
        self._process.kill()
        for _ in range(_LAST_LOG_READS):
            if not self._read_log():
                break
        diagnostics.stderr = self._log.end()
        if fault.cause == "ended":
            diagnostics.stderr_start = self._log.start_of_trace()
            try:
                tracker.peek()  # only now is all known of how it ended
            except BotFault as excess:
                diagnostics.cause = excess.cause
        if CAUSES[diagnostics.cause][0] != "resource" and (why := self._process.host_failure()):
            raise HostError(why)
