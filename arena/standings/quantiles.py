"""How many standard errors an interval needs."""

import math
from functools import lru_cache

from trueskill.backends import ppf

_CONFIDENCE = 0.95
_RANK_CONFIDENCE = 0.96  # a range promises at least 95%, and the errors are only estimates
_FEWEST_DEGREES = 3  # with fewer, Student's t would give intervals wider than the prior
# Deals that all end alike show no spread, but prove only that other endings are rarer than about
# 3 in that many. So no variance falls below this many deals' part of that of independent games.
UNSEEN_DEALS = 4


def normal_cdf(x: float) -> float:
    return math.erfc(-x / math.sqrt(2)) / 2


def interval_errors(degrees: float) -> float:
    return _student(_CONFIDENCE, degrees)


def rank_errors(bots: int, degrees: float = math.inf) -> float:
    """Raised by Šidák's rule, so that a bot's comparisons with all the others hold at once."""
    return _student(_RANK_CONFIDENCE ** (1 / max(bots - 1, 1)), degrees)


@lru_cache(1024)
def _student(confidence: float, degrees: float) -> float:
    """The two-sided t, in a closed form: 2.5% off at 3 degrees of freedom, 0.1% from 10 on."""
    z: float = ppf((1 + confidence) / 2)
    if degrees == math.inf:
        return z
    degrees = max(degrees, _FEWEST_DEGREES)
    return math.sqrt(degrees * math.expm1(z * z * (degrees - 1.5) / (degrees - 1) ** 2))
