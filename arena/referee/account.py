"""Measures one bot's process, and holds what it has used against its limits."""

from arena.limits import Limits
from arena.referee.clock import MoveClock
from arena.referee.faults import BotFault
from arena.referee.records import Spending
from arena.sandbox import Process, Usage


class Account:
    """In its methods, `due` is the id of the message that the bot is to answer next."""

    def __init__(self, process: Process, limits: Limits, spending: Spending) -> None:
        self.clock = MoveClock()
        self.spending = spending
        self._process = process
        self._limits = limits
        self._timed = 0  # the id of the message that the clock runs for
        self._cpu = 0.0
        self._cpu_booked = 0.0

    def sample(self, due: int) -> Usage:
        """Raises BotFault past a limit other than time."""
        usage = self._process.usage()
        self._cpu = usage.cpu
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

    def look(self) -> Usage:
        """Like `sample`, but books nothing."""
        return self._within_limits(self._process.usage())

    def overrun(self, due: int) -> str | None:
        """Why the answer is late, as of the last sample, if it is."""
        return self.clock.overrun(self._limits.move_time if due else self._limits.start_time)

    def end_move(self, due: int) -> None:
        """Book the move as of the last sample, and start the clock for the next."""
        spent, taken = self.spending, self.clock.taken()
        if due:
            spent.slowest_move = max(spent.slowest_move, taken)
            spent.cpu += self._cpu - self._cpu_booked
        else:
            spent.slowest_start = max(spent.slowest_start, taken)
        self._cpu_booked = self._cpu
        self.clock.restart(self._cpu)
        self._timed = due + 1

    def close(self, due: int) -> None:
        if due:
            self.spending.turns += due - 1
            self.spending.cpu += self._cpu - self._cpu_booked

    def _within_limits(self, usage: Usage) -> Usage:
        if excess := usage.exceeded(self._limits):
            raise BotFault(excess)
        return usage
