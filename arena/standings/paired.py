"""The mean of a score, or of the difference of two, over a number of deals chosen beforehand."""

from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float


def interval(values: NDArray[np.float64], weight: float = 1.0, tests: int = 1) -> Estimate:
    """`values` has one for each deal, and each counts at `weight`. So many `tests` have intervals
    that all hold together in 95% of runs. The bounds are not cut to what a score can be.
    """
    mean, deals = float(values.mean()), len(values) * weight
    # As if one more deal lay far from the rest, since a few that agree prove little.
    squares = float(values.var()) * deals + 1
    reach = NormalDist().inv_cdf(1 - 0.025 / tests) * sqrt(squares) / deals
    return Estimate(mean, mean - reach, mean + reach)
