"""How many standard errors an interval needs."""

import math

from trueskill.backends import ppf

CONFIDENCE = 0.95
FEWEST_DEGREES = 3  # with fewer, Student's t would give intervals wider than the prior
# Deals that all end alike show no spread, but prove only that other endings are rarer than about
# 3 in that many. So no variance falls below this many deals' part of that of independent games.
UNSEEN_DEALS = 4


def normal_cdf(x: float) -> float:
    return math.erfc(-x / math.sqrt(2)) / 2


def critical_value(degrees: float = math.inf, comparisons: int = 1) -> float:
    """Student's two-sided t, raised by Šidák's rule so that all `comparisons` hold at once."""
    z: float = ppf((1 + CONFIDENCE ** (1 / max(comparisons, 1))) / 2)
    if degrees == math.inf:
        return z
    # A closed form: 2.5% off at worst with 3 degrees of freedom, and 0.1% from 10 on.
    degrees = max(degrees, FEWEST_DEGREES)
    return math.sqrt(degrees * math.expm1(z * z * (degrees - 1.5) / (degrees - 1) ** 2))
