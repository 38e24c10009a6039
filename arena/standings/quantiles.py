"""How many standard errors an interval needs."""

import math
from functools import lru_cache

from arena.standings.fit import MODEL

_CONFIDENCE = 0.95
_RANK_CONFIDENCE = 0.96  # a range promises at least 95%, and the errors are only estimates
_FEWEST_DEGREES = 3  # with fewer, Student's t would give intervals wider than the prior
# If all D deals end alike they show no spread, yet other endings could still be as common as about
# 3 in D. So no variance is let fall below UNSEEN_DEALS / D of that of independent games.
UNSEEN_DEALS = 4


def interval_errors(degrees: float) -> float:
    return _student(_CONFIDENCE, degrees)


def rank_errors(bots: int, degrees: float = math.inf) -> float:
    """Raised by Šidák's rule, so that a bot's comparisons with all the others hold at once."""
    return _student(_RANK_CONFIDENCE ** (1 / max(bots - 1, 1)), degrees)


@lru_cache(1024)
def _student(confidence: float, degrees: float) -> float:
    """The two-sided t, in a closed form: 2.5% off at 3 degrees of freedom, 0.1% from 10 on."""
    z: float = MODEL.ppf((1 + confidence) / 2)
    if degrees == math.inf:
        return z
    degrees = max(degrees, _FEWEST_DEGREES)
    return math.sqrt(degrees * math.expm1(z * z * (degrees - 1.5) / (degrees - 1) ** 2))
