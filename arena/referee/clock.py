"""One move's clock, kept from samples of what the bot's processes have used. No I/O."""

from arena.sandbox import Usage

# A longer gap between samples means that the referee was held up, which is not the bot's doing.
LONGEST_CHARGED_GAP = 0.1
# For a process that the kernel calls runnable but that neither runs nor queues for a core.
STUCK_SECONDS = 30.0


class MoveClock:
    """A move is late once its CPU time passes the limit, or the wait for its answer does.

    CPU time runs from the previous answer. The wait runs from the question, and counts CPU time
    and sleep but never time spent queueing for a core.
    """

    __slots__ = ("_cpu_at_answer", "_last", "_last_time", "_stuck", "_working", "blocked", "cpu")

    def __init__(self) -> None:
        self.restart(0.0)

    def restart(self, cpu_at_answer: float) -> None:
        self._cpu_at_answer = cpu_at_answer
        self._last: Usage | None = None
        self._last_time = 0.0
        self._working = 0.0
        self._stuck = 0.0
        self.cpu = 0.0
        self.blocked = 0.0

    def read(self, usage: Usage) -> None:
        self.cpu = usage.cpu - self._cpu_at_answer

    def keep_waiting(self, usage: Usage, now: float, excused: bool = False) -> None:
        """Charge the time since the last such call: the answer is due and has still not come.

        `excused` says that the bot, if it is asleep, may be waiting for the referee.
        """
        if self._last is not None:
            worked = usage.cpu - self._last.cpu
            queued = max(usage.waited - self._last.waited, 0.0)
            idle = min(max(now - self._last_time - worked - queued, 0.0), LONGEST_CHARGED_GAP)
            self._working += worked
            # The kernel books a wait for a core only when it ends, so a runnable bot is not idle.
            if not (usage.runnable or excused):
                self.blocked += idle
            self._stuck = 0.0 if worked else self._stuck + idle
        self._last, self._last_time = usage, now

    def taken(self) -> float:
        return max(self.cpu, self._working + self.blocked)

    def overrun(self, limit: float) -> str | None:
        """Why the move is late, if it is."""
        if self.cpu > limit:
            return "cpu"
        if self._working + self.blocked > limit or self._stuck > limit + STUCK_SECONDS:
            return "cpu" if self._working > self.blocked else "blocked"
        return None
