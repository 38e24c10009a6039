"""Times a bot's moves, and holds what its process has used against its limits."""

from arena.limits import Limits
from arena.records import UsageTotals
from arena.referee.faults import BotFault
from arena.sandbox import Process, Usage

# A longer gap between samples means that the referee was held up, which is not the bot's doing.
LONGEST_CHARGED_GAP = 0.1
# For a process that the kernel calls runnable but that neither runs nor queues for a core.
STUCK_SECONDS = 30.0


class MoveClock:
    """A move is late once its CPU time passes the limit, or the wait for its answer does.

    CPU time runs from the previous answer. The wait runs from the question, and counts CPU time
    and sleep but never time spent queueing for a core.

    Only the wait between two samples can make a move late. What comes before the first sample and
    after the last is less sure, but adds up over many moves, so `taken` and `asleep` include it.
    They also include the sleep of a bot that woke just before the last sample.
    """

    def __init__(self) -> None:
        self.restart(0.0)

    def restart(self, cpu_at_answer: float) -> None:
        self._cpu_at_answer = cpu_at_answer
        self._last: Usage | None = None
        self._last_time = 0.0
        self._working = 0.0
        self._stuck = 0.0
        self._edge_work = 0.0
        self._edge_sleep = 0.0
        self._in_doubt = 0.0  # sleep before the last sample, unless it proves to be a wait
        self.cpu = 0.0
        self.blocked = 0.0

    def read(self, usage: Usage) -> None:
        self.cpu = usage.cpu - self._cpu_at_answer

    def keep_waiting(
        self, usage: Usage, now: float, excused: bool = False, held_up: float = 0.0
    ) -> None:
        """Charge the time since the last such call: the answer is due and has still not come.

        `excused` says that the bot, if it is asleep, may be waiting for the referee, which has
        itself waited `held_up` seconds for a core.
        """
        if self._last is not None:
            worked = usage.cpu - self._last.cpu
            queued = max(usage.waited - self._last.waited, 0.0)
            idle = min(max(now - self._last_time - worked - queued, 0.0), LONGEST_CHARGED_GAP)
            self._working += worked
            # The kernel books a wait for a core only when it ends, so a runnable bot is not idle.
            if usage.runnable or excused:
                self._in_doubt = idle - held_up
            else:
                self._in_doubt = 0.0
                self.blocked += idle
            self._stuck = 0.0 if worked else self._stuck + idle
        self._last, self._last_time = usage, now

    def add_edge(self, before: Usage, after: Usage, seconds: float, sure: bool = True) -> None:
        """Count `seconds` at the start or the end of the wait, which lie between these samples."""
        queued = max(after.waited - before.waited, 0.0)
        rest = max(seconds - queued, 0.0)
        worked = min(after.cpu - before.cpu, rest)
        idle = min(rest - worked, LONGEST_CHARGED_GAP)
        if sure:
            self._edge_work += worked
            self._edge_sleep += idle + max(self._in_doubt - queued, 0.0)
        self._in_doubt = 0.0 if sure else idle

    def asleep(self) -> float:
        return self.blocked + self._edge_sleep

    def taken(self) -> float:
        return max(self.cpu, self._working + self._edge_work + self.asleep())

    def overrun(self, limit: float) -> str | None:
        """Why the move is late, if it is."""
        if self.cpu > limit:
            return "cpu"
        if self._working + self.blocked > limit or self._stuck > limit + STUCK_SECONDS:
            return "cpu" if self._working > self.blocked else "blocked"
        return None


class UsageTracker:
    """In its methods, `due` is the id of the message that the bot is to answer next."""

    def __init__(self, process: Process, limits: Limits, spending: UsageTotals) -> None:
        self.clock = MoveClock()
        self.spending = spending
        self._process = process
        self._limits = limits
        self._timed = 0  # the id of the message that the clock runs for
        self._previous = self._latest = Usage(0.0, 0.0, False, 0, 0, 0)
        self._cpu_booked = 0.0
        self._turns_booked = 0
        self._round = 0.0  # seconds on the finished moves of this round

    def sample(self, due: int) -> Usage:
        """Raises BotFault past a limit other than time."""
        usage = self._process.usage()
        self._previous, self._latest = self._latest, usage
        if due != self._timed:
            # It answered since the last sample, unmeasured. The doubt goes to the bot.
            self._timed = due
            self.clock.restart(usage.cpu)
        self.clock.read(usage)
        spent = self.spending
        spent.memory = max(spent.memory, usage.memory)
        spent.processes = max(spent.processes, usage.processes)
        spent.disk = max(spent.disk, usage.disk)
        return self._within_limits(usage)

    def sample_cpu(self) -> None:
        """Enough for `book`."""
        self._latest = Usage(self._process.cpu_seconds(), *self._latest[1:])

    def peek(self) -> Usage:
        """Like `sample`, but books nothing."""
        return self._within_limits(self._process.usage())

    def add_edge(self, seconds: float, sure: bool = True) -> None:
        """See `MoveClock.add_edge`. The seconds ended at the last sample."""
        self.clock.add_edge(self._previous, self._latest, seconds, sure)

    def start_round(self) -> None:
        self._round = 0.0

    def round_time(self) -> float:
        return self._round + self.clock.taken()

    def overrun_on_turn(self, due: int) -> str | None:
        """Off turn the round's time cannot run out, as the round may hold no further move."""
        limit = self._limits.game_time
        if due and limit is not None and self.round_time() > limit:
            return self.overrun(due) or "game_time"
        return self.overrun(due)

    def overrun(self, due: int) -> str | None:
        """Why the answer is late, as of the last sample, if it is."""
        return self.clock.overrun(self._limits.move_time if due else self._limits.start_time)

    def end_move(self, due: int) -> None:
        """Book the move as of the last sample, and start the clock for the next."""
        spent, taken = self.spending, self.clock.taken()
        if due:
            self._round += taken
            if not self.overrun(due):  # then it is not shown as over the limit either
                taken = min(taken, self._limits.move_time)
            spent.slowest_move = max(spent.slowest_move, taken)
            spent.asleep += self.clock.asleep()
            if self._limits.game_time is not None:  # or else not every move is measured
                spent.slowest_round = max(spent.slowest_round, self._round)
        else:
            spent.slowest_start = max(spent.slowest_start, taken)
            self._cpu_booked = self._latest.cpu
        self.clock.restart(self._latest.cpu)
        self._timed = due + 1

    def book(self, due: int) -> None:
        """Bring the totals of turns and CPU time up to date, the latter as of the last sample."""
        if due:
            self.spending.turns += due - 1 - self._turns_booked
            self.spending.cpu += self._latest.cpu - self._cpu_booked
            self._turns_booked, self._cpu_booked = due - 1, self._latest.cpu

    def _within_limits(self, usage: Usage) -> Usage:
        if excess := usage.exceeded(self._limits):
            raise BotFault(excess)
        return usage
