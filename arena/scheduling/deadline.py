"""How far play may go in the time that `--finish-in` gives.

It goes in steps, each of which takes every lineup to the same deal. A step is at most three times
as long as those before it, and half of the time that is left. So a wrong estimate is found out
while there is still time to make up for it.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from time import monotonic
from typing import NamedTuple

from arena.scheduling.backlog import Backlog
from arena.scheduling.batches import spans

BATCH_SECONDS = 120  # the league's batches need not be the usual ones here
# Shares of the time that is given: for the first step, for the last, for rating and reports, and
# the most that the last deal may run over.
_FIRST_STEP, _LAST_STEP, _RESERVE, _OVERRUN = 0.03, 0.1, 0.03, 0.05


class Deadline(NamedTuple):
    allowed: float  # seconds
    started: float

    @property
    def seconds_left(self) -> float:
        return self.allowed - (monotonic() - self.started)

    def allows(self, seconds: float) -> bool:
        return seconds <= max(self._time_to_play(_OVERRUN), 0)

    def rules_out(self, seconds: float) -> bool:
        """Whether play that has begun had better be given up, even if the estimate is poor."""
        return seconds > 1.5 * self._time_to_play(2 * _OVERRUN) + 5

    def next_level(
        self, backlog: Backlog, ahead: range, played: float, estimate: Callable[[range], float]
    ) -> int:
        """Where among the deals `ahead` the next step ends: at their start, if none fits.

        Earlier steps have `played` for so many seconds. `estimate` gives those that deals take.
        """
        level, stops = ahead.start, _stops(backlog, ahead)
        seconds = left = self._time_to_play()
        if left > _LAST_STEP * self.allowed:
            seconds = min(left / 2, max(3 * played, _FIRST_STEP * self.allowed))
        if fitting := bisect_right(stops, seconds, key=lambda stop: estimate(range(level, stop))):
            stop = stops[fitting - 1]
        elif stops and (not level or (left > 0 and self.allows(estimate(range(level, stops[0]))))):
            stop = stops[0]
        else:
            return level
        whole_batches = max(span.start for span in spans(stop + 1))
        if backlog.in_league and level < whole_batches < stop < ahead.stop:
            return whole_batches
        return stop

    def _time_to_play(self, overrun: float = 0.0) -> float:
        return self.seconds_left + (overrun - _RESERVE) * self.allowed


def _stops(backlog: Backlog, ahead: range) -> Sequence[int]:
    """Where a step may end. Outside the league a latecomer stops only where the others did."""
    anywhere = range(ahead.start + 1, ahead.stop + 1)
    bounds = () if backlog.in_league else backlog.store.batch_bounds()
    return sorted(bound for bound in bounds if bound in anywhere) or anywhere
