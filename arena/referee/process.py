"""Talking to one bot's process without ever waiting past its limits."""

from contextlib import suppress
from threading import Event
from time import monotonic, process_time, sleep, thread_time
from typing import Final

from arena.errors import HostError
from arena.limits import Limits
from arena.records import FaultDiagnostics, UsageTotals
from arena.referee.clock import MoveClock, UsageTracker
from arena.referee.faults import CAUSES, LINE_KEPT, BotFault
from arena.referee.protocol import plain_move
from arena.referee.streams import MEASURE_AFTER, NEVER, Streams
from arena.sandbox.interface import KILLED_STATUS, Process

EXIT_GRACE: Final = 0.25  # seconds on the bot's clock, to finish once its input has ended
_MOMENT: Final = 0.0001  # seconds
_FLOOD: Final = 4096  # bytes of output at once, from which reading it is worth timing
_LAST_LOG_READS: Final = 32  # bounded, since without a sandbox a writer may outlive its bot
_CATCH_UP_CPU: Final = 0.02  # seconds, after which a bot is taken to be thinking off turn
_CATCH_UP_WALL: Final = 1.0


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
        self._process = process
        self.streams = Streams(process, monitor.interval)
        self._monitor = monitor
        self._tracker = UsageTracker(process, limits, spending)
        self._has_game_time = limits.game_time is not None
        self._last_waited = 0.0  # when an answer was last seen to be still due
        # The message at which it was found to have exited or closed its input. An answer to that
        # one still counts, however the two raced, but no later one does.
        self._left_at = NEVER
        monitor.processes.append(self)

    @property
    def _answers(self) -> int:
        return self.streams.answers

    def ask(self, lines: bytes, choices: int) -> int:
        """Send `lines`, which end in a question, and return the answer.

        Raises BotFault, or HostError if the fault may be the host's doing.

        This runs for every move. It takes a prompt, plain answer as it is, unless the bot is due
        to be measured, and leaves all else to `_finish_asking`.
        """
        streams = self.streams
        reply = streams.exchange(lines, choices, self._next_measurement())
        if isinstance(reply, int):
            move = reply
        else:
            sent, output, asked = reply
            move = self._finish_asking(lines[sent:], output, choices, asked)
        streams.answers += 1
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
                lines = self.streams.send(lines)
            sleep(10 * _MOMENT)  # not every system shows at once that it has woken
        deadline = monotonic() + _CATCH_UP_WALL
        while self.check_off_turn() and self._tracker.clock.cpu < _CATCH_UP_CPU:
            if monotonic() > deadline:
                break
            self.streams.read_log()
            sleep(_MOMENT)
        self.streams.read_log()
        return lines

    def close(self, last_lines: bytes | None, confined: bool = False) -> None:
        """End the process: at once, or after it has had a moment to read `last_lines`.

        If it is `confined` and nobody reads its log, nothing could come of that moment.
        """
        try:
            if last_lines is not None and self.diagnostics is None:
                with suppress(BotFault):
                    if monotonic() < self._monitor.due:  # so all else is known well enough
                        self._tracker.sample_cpu()
                    else:
                        self._tracker.sample(self._answers)
                    if not confined or self.streams.on_log is not None:
                        self._let_finish(last_lines)
                    if self.streams.on_log is not None:
                        self._await_exit()
                        self.streams.read_log()
        finally:
            self._monitor.processes.remove(self)
            self._process.close()
        self.book_usage()

    def _next_measurement(self) -> float:
        """When a prompt answer is due to be measured, which is half as often as a wait is.

        `hello` is always measured, and with a limit on the round's time so is every move.
        """
        if self._has_game_time or not self.streams.answers:
            return 0.0
        return self._monitor.due + self._monitor.interval

    def _finish_asking(self, unsent: bytes, output: bytes, choices: int, asked: float) -> int:
        move = plain_move(output, self._answers, choices) if output else -1
        try:
            if move < 0:
                self.streams.reader.buffer += output
                move = self._await_answer(unsent, choices, asked)
            now = monotonic()
            if now - asked > MEASURE_AFTER or now >= self._next_measurement():
                self._measure_answer(now - max(asked, self._last_waited))
        except BotFault as fault:
            self._fail(fault, choices, unanswered=move < 0)
            raise
        return move

    def _await_answer(self, unsent: bytes, choices: int, asked: float) -> int:
        streams = self.streams
        streams.watch_input(for_room=bool(unsent))
        ready: dict[int, int] = {}
        output_open = True
        while unsent or (move := self._next_move(choices)) is None:
            if not output_open:
                self._tracker.sample(self._answers)  # it may have ended on a limit
                raise BotFault("ended", streams.reader.buffer)
            if monotonic() >= self._monitor.due:
                self._keep_waiting(asked, woken=bool(ready), stuck_writing=bool(unsent))
            ready = streams.wait()
            if streams.stdin in ready:
                unsent = self._feed(unsent)
            if streams.stdout in ready and not streams.read_output():
                unsent, output_open = b"", False
        streams.ignore_input()
        if self._answers > self._left_at:
            raise BotFault("ended")
        return move

    def _feed(self, unsent: bytes) -> bytes:
        """Act on news of stdin, and return what is still to be sent."""
        if unsent:
            with suppress(BrokenPipeError):
                unsent = self.streams.send(unsent)
                if not unsent:
                    self.streams.watch_input(for_room=False)
                return unsent
        self._left_at = min(self._left_at, self._answers)
        self.streams.ignore_input()
        return b""

    def _next_move(self, choices: int) -> int | None:
        reader = self.streams.reader
        if len(reader.buffer) < _FLOOD:
            return reader.answer(self._answers, choices)
        # Blank lines can cost far less to write than to read, and the bot is blocked meanwhile.
        began = thread_time()
        move = reader.answer(self._answers, choices)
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
        pending = self.streams.ready()
        held_up = held_up if pending else 0.0
        if self._last_waited < asked:
            self._tracker.add_edge(now - asked - held_up, sure=not usage.runnable)
        self._last_waited = now
        clock.keep_waiting(usage, now, bool(pending), held_up)
        cause = self._tracker.overrun_on_turn(self._answers)
        if self._left_at != NEVER:
            if cause or (self.streams.stdout not in pending and clock.overrun(EXIT_GRACE)):
                raise BotFault("ended", self.streams.reader.buffer)
        elif cause:
            raise BotFault("not_reading" if stuck_writing else cause, self.streams.reader.buffer)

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
                    unsent = self.streams.send(unsent)
                except BrokenPipeError:
                    return
                if not unsent:
                    self._process.close_stdin()
                    input_open = False
            if self.streams.stdout in self.streams.wait() and not self.streams.discard_output():
                return
            self._watch_exit(grace)

    def _await_exit(self) -> int | None:
        """Output often closes a moment before the exit, and before the last words on stderr."""
        grace = MoveClock()
        with suppress(BotFault):
            while self._process.exit_status() is None and not grace.overrun(EXIT_GRACE):
                self.streams.read_log()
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
            line_number=self._answers + self.streams.reader.blank_lines + 1,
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
            if not self.streams.read_log():
                break
        diagnostics.stderr = self.streams.log.end()
        if fault.cause == "ended":
            diagnostics.stderr_start = self.streams.log.start_of_trace()
            try:
                tracker.peek()  # only now is all known of how it ended
            except BotFault as excess:
                diagnostics.cause = excess.cause
        if CAUSES[diagnostics.cause][0] != "resource" and (why := self._process.host_failure()):
            raise HostError(why)
