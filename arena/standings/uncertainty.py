"""How far a fit can be trusted, when the games of one deal are not independent."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.standings.fit import MODEL, Fit
from arena.standings.outcomes import Floats, Outcomes, Totals, add_at

_CONFIDENCE = 0.95
_RANK_CONFIDENCE = 0.96  # a range promises at least 95%, and the errors are only estimates
_FEWEST_DEGREES = 3  # with fewer, Student's t would give intervals wider than the prior
# If all D deals end alike they show no spread, yet other endings could still be as common as about
# 3 in D. So no variance is let fall below UNSEEN_DEALS / D of that of independent games.
UNSEEN_DEALS = 4
_FEW_RESULTS = 10  # games won, or lost, below which their spread says too little


class Uncertainty(NamedTuple):
    sigma: Floats
    reach: Floats  # half the width of each bot's interval
    gap_error: Floats  # the standard error of each difference in mu, bots x bots
    ahead: NDArray[np.bool_]  # the row's bot is provably better than the column's


def assess(fit: Fit, outcomes: Outcomes, totals: Totals) -> Uncertainty:
    bots, sides = outcomes.bots, outcomes.sides
    wins, deals = totals.evidence.wins, totals.evidence.deals.diagonal()
    played = deals > 0
    field = max(int(played.sum()), 1)

    inverse = np.linalg.inv(fit.curvature)
    observed = inverse @ _spread_of_pulls(fit, outcomes) @ inverse
    # The variance if games were independent. Two comparisons that one game gives a bot are not:
    # they share its performance, which correlates them by a third.
    independent = (sides + 1) / 3 * inverse

    # The fit has used up this many of each bot's deals, so its residuals are that much too small.
    degrees = deals - (field - 1) / field * sides / (sides - 1)
    inflation = np.maximum(deals, 1) / np.maximum(degrees, 1)
    rarer = np.minimum(wins.sum(axis=1), wins.sum(axis=0)) / (sides - 1)
    floor = np.where(rarer < _FEW_RESULTS, 1, UNSEEN_DEALS / np.maximum(deals, UNSEEN_DEALS))

    variance = np.maximum(
        inflation * _about_mean(observed, played / field),
        floor * _about_mean(independent, played / field),
    )
    sigma = np.where(played, np.sqrt(variance), MODEL.sigma)
    gap_error = np.sqrt(
        np.maximum(_larger(inflation) * _of_gaps(observed), _larger(floor) * _of_gaps(independent))
    )

    freedom = np.where(played, degrees, math.inf).tolist()
    alone = np.array([interval_errors(each) for each in freedom])
    against_all = np.array([rank_errors(bots, each) for each in freedom])
    ahead = fit.mu[:, None] - fit.mu > _larger(against_all) * gap_error
    return Uncertainty(sigma, alone * sigma, gap_error, ahead & played & played[:, None])


def interval_errors(degrees: float) -> float:
    """How many standard errors an interval needs."""
    return _student(_CONFIDENCE, degrees)


def rank_errors(bots: int, degrees: float = math.inf) -> float:
    """Raised by Šidák's rule, so that a bot's comparisons with all the others hold at once."""
    # The rule errs on the safe side, and needs no simulation.
    return _student(_RANK_CONFIDENCE ** (1 / max(bots - 1, 1)), degrees)


@lru_cache(1024)
def _student(confidence: float, degrees: float) -> float:
    """The two-sided t, in a closed form: 2.5% off at 3 degrees of freedom, 0.1% from 10 on."""
    z: float = MODEL.ppf((1 + confidence) / 2)
    if degrees == math.inf:
        return z
    degrees = max(degrees, _FEWEST_DEGREES)
    return math.sqrt(degrees * math.expm1(z * z * (degrees - 1.5) / (degrees - 1) ** 2))


def _spread_of_pulls(fit: Fit, outcomes: Outcomes) -> Floats:
    """The middle of the sandwich: the gradient summed by deal, times itself, plus the prior."""
    spread = np.diag(fit.prior.precision)
    for deals in outcomes.deals():
        won = deals.wins * fit.win_pull.take(deals.pairs)
        pulls = (won - won.swapaxes(1, 2) + deals.ties * fit.tie_pull.take(deals.pairs)).sum(axis=2)
        worth = deals.times * deals.weight
        add_at(spread, deals.pairs, worth * pulls[:, :, None] * pulls[:, None, :])
    return spread


def _about_mean(covariance: Floats, weights: Floats) -> Floats:
    """The variance of each bot's distance from the field's mean."""
    with_mean = covariance @ weights
    variance: Floats = covariance.diagonal() - 2 * with_mean + weights @ with_mean
    return np.maximum(variance, 0)


def _of_gaps(covariance: Floats) -> Floats:
    own = covariance.diagonal()
    return np.maximum(own[:, None] + own - 2 * covariance, 0)


def _larger(by_bot: Floats) -> Floats:
    """For each pair, the more cautious of its two bots' figures."""
    return np.maximum(by_bot[:, None], by_bot)
