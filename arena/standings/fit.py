"""TrueSkill's model, fitted to the pairwise results of all games at once."""

import math
import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from arena.standings.outcomes import Counts, Floats

with warnings.catch_warnings():
    # A drawing in one of its docstrings has a stray backslash, of which Python warns whenever it
    # compiles the file. The rest of arena reaches the package through this module.
    warnings.filterwarnings("ignore", ".*invalid escape sequence")
    import trueskill


def normal_cdf(x: float) -> float:
    return math.erfc(-x / math.sqrt(2)) / 2


# trueskill's own cdf is good to seven digits, too few for the difference across a narrow margin.
MODEL = trueskill.TrueSkill(
    tau=0, backend=(normal_cdf, trueskill.backends.pdf, trueskill.backends.ppf)
)
PRIOR_PRECISION: float = MODEL.sigma**-2
_SPREAD: float = math.sqrt(2) * MODEL.beta  # of the difference between two performances

_TIE_RATES = (0.001, 0.9)  # outside these the margin is zero or swallows every gap
_WIDEST_GAP = 8  # in spreads; further out the normal tail is lost in rounding
_KNOTS = np.linspace(-_WIDEST_GAP, _WIDEST_GAP, 129)
_KNOT_STEP = _KNOTS[1] - _KNOTS[0]
_MOST_STEPS = 200
_SETTLED = 1e-7


class Prior(NamedTuple):
    """What is believed of each bot before the games."""

    mu: Floats
    precision: Floats  # one over the variance


class Fit(NamedTuple):
    prior: Prior
    mu: Floats
    curvature: Floats  # of the negative log posterior, bots x bots
    # The pull on the row's bot of one win, or one tie, against the column's: the gradient.
    win_pull: Floats
    tie_pull: Floats


def gap_for(score: float) -> float:
    """How far above another a bot is rated if it takes this share of their points."""
    return float(MODEL.ppf(score)) * _SPREAD


def fit_skills(wins: Counts | Floats, ties: Counts | Floats, prior: Prior | None = None) -> Fit:
    """Newton's method. `wins[a, b]` is how often a finished ahead of b; `ties` is symmetric."""
    prior = prior or Prior(np.full(len(wins), MODEL.mu), np.full(len(wins), PRIOR_PRECISION))
    win, tie = _curves(tie_rate(wins, ties))
    start = prior.mu - MODEL.mu
    skill = start.copy()
    for _ in range(_MOST_STEPS):
        gaps = np.clip((skill[:, None] - skill) / _SPREAD, -_WIDEST_GAP, _WIDEST_GAP)
        win_pull, win_weight = win.at(gaps)
        tie_pull, tie_weight = tie.at(gaps)
        pull, weight = wins * win_pull, wins * win_weight
        gradient = (pull - pull.T + ties * tie_pull).sum(axis=1) - prior.precision * (skill - start)
        weight = weight + weight.T + ties * tie_weight
        curvature = np.diag(weight.sum(axis=1) + prior.precision) - weight
        step = np.linalg.solve(curvature, gradient)
        skill += step
        if np.abs(step).max(initial=0) < _SETTLED:
            break
    return Fit(prior, MODEL.mu + skill, curvature, win_pull, tie_pull)


def tie_rate(wins: Counts | Floats, ties: Counts | Floats) -> float:
    tied = float(ties.sum()) / 2
    lowest, highest = _TIE_RATES
    return min(max(tied / max(tied + float(wins.sum()), 1), lowest), highest)


class _Curve:
    """One of trueskill's V and W pairs, for a whole array of gaps.

    The package takes one number at a time, and 1,000 bots have a million gaps. So it is asked at
    fixed knots, and as W is minus V's slope, a cubic between two knots is good to six digits.
    """

    def __init__(
        self, v: Callable[[float, float], float], w: Callable[[float, float], float], margin: float
    ) -> None:
        self._v = np.array([v(gap, margin) for gap in _KNOTS.tolist()])
        self._w = np.array([w(gap, margin) for gap in _KNOTS.tolist()])
        rise, slope = np.diff(self._v), -self._w * _KNOT_STEP
        self._cubics = (
            slope[:-1] + slope[1:] - 2 * rise,
            3 * rise - 2 * slope[:-1] - slope[1:],
            slope,
            self._v,
        )

    def at(self, gaps: Floats) -> tuple[Floats, Floats]:
        """The gradient and the curvature of one result, on the scale of mu."""
        position = (gaps + _WIDEST_GAP) / _KNOT_STEP
        knot = np.minimum(position.astype(np.intp), len(_KNOTS) - 2)
        along = position - knot
        v = np.zeros_like(gaps)
        for coefficients in self._cubics:
            v = v * along + coefficients[knot]
        w = self._w[knot] * (1 - along) + self._w[knot + 1] * along
        return v / _SPREAD, w / _SPREAD**2


@lru_cache(1)
def _curves(rate_of_ties: float) -> tuple[_Curve, _Curve]:
    margin = trueskill.calc_draw_margin(rate_of_ties, 2, MODEL) / _SPREAD
    return _Curve(MODEL.v_win, MODEL.w_win, margin), _Curve(MODEL.v_draw, MODEL.w_draw, margin)
