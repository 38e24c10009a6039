"""Is A better than B? A test that may be consulted after every deal without fooling itself."""

import math
from typing import Literal, NamedTuple

from arena.store.repeats import ONLY_REPEATS

Verdict = Literal["a", "b", "equal", "undecided"]

FEWEST_DEALS = 50  # before that the variance is too rough a guess

# Wald's bounds, for two tests: "A leads by the margin" and "B does", each against "neither".
_FALSE_WINNER = 0.02  # for each of the two
_MISSED_EDGE = 0.05
_ACCEPT = math.log((1 - _MISSED_EDGE) / _FALSE_WINNER)
_REJECT = math.log(_MISSED_EDGE / (1 - _FALSE_WINNER))
# Stopping on a lucky run flatters the score, so the interval is wider than the usual 1.96 errors.
# Up to sqrt(-2 * _REJECT) it gives a verdict whenever a bound is reached.
_INTERVAL_ERRORS = 2.4


class Comparison(NamedTuple):
    verdict: Verdict
    score: float  # A's share of the points, or in a paired test A's less B's
    low: float
    high: float


def verdict_of(low: float, high: float, margin: float, even: float = 0.5) -> Verdict:
    """What an interval says, once no more games are to come. Equal bots would score `even`."""
    if low > even or high < even:
        return "a" if low > even else "b"
    return "equal" if even - margin < low and high < even + margin else "undecided"


class SequentialTest:
    def __init__(self, margin: float, paired: bool = False) -> None:
        """`margin` is the least edge that matters, as a share of the points: 0.02 for 52%.

        If it is `paired`, a score is A's against a third bot less B's, and so from -1 to 1.
        """
        self.deals = 0
        self._even, self._least = (0.0, -1.0) if paired else (0.5, 0.0)
        self._margin = margin
        self._sum = 0.0
        self._squares = 0.0

    def add(self, score: float) -> None:
        """A's mean score over the games of one deal."""
        self.deals += 1
        self._sum += score - self._even
        self._squares += (score - self._even) ** 2

    def result(self, weight: float = 1.0, is_last: bool = False) -> Comparison:
        """Each deal counts at `weight`. It ends with a verdict, ONLY_REPEATS or the last deal."""
        if not self.deals:
            return Comparison("undecided", self._even, self._least, 1.0)
        edge, different = self._sum / self.deals, self.deals * weight
        variance = self._variance(edge, weight)
        reach = _INTERVAL_ERRORS * math.sqrt(variance / different)
        score = self._even + edge
        low, high = max(score - reach, self._least), min(score + reach, 1.0)
        ends = is_last or weight <= ONLY_REPEATS or self._knows(edge, variance, different)
        verdict = verdict_of(low, high, self._margin, self._even) if ends else "undecided"
        return Comparison(verdict, score, low, high)

    def _variance(self, edge: float, weight: float) -> float:
        if self.deals * weight < FEWEST_DEALS:
            return (1 - self._even) ** 2  # the most that a score can vary
        observed = (self._squares - self.deals * edge**2) / (self.deals - 1 / weight)
        # Bots that play alike are even on every deal. One could still lead by the margin through
        # rare deals on which it wins one game more, and the scores would then vary by this much.
        return max(observed, self._margin * (0.5 - self._margin))

    def _knows(self, edge: float, variance: float, deals: float) -> bool:
        # The log-likelihood ratio of the leader's test. The other's is lower still.
        evidence = deals * self._margin * (2 * abs(edge) - self._margin) / (2 * variance)
        return deals >= FEWEST_DEALS and not _REJECT < evidence < _ACCEPT
