"""One bot's score against another, counted from the games that they shared."""

import math
from functools import lru_cache

import msgspec

from arena.standings.outcomes import Counts, Floats, Outcomes, Totals
from arena.standings.uncertainty import UNSEEN_DEALS, interval_errors


class Score(msgspec.Struct, frozen=True):
    """A win is finishing ahead of the other bot, at a table of any size."""

    score: float  # the share of the points, 0 to 1, a tie counting half
    low: float
    high: float
    games: int
    wins: int
    ties: int
    losses: int


def sums_for_scores(outcomes: Outcomes, totals: Totals) -> tuple[Counts | Floats, ...]:
    """The arguments of `score_of`, each as a matrix of bots x bots."""
    products = totals.points_by_points, totals.points_by_games, totals.games_by_games
    sums = totals.wins, totals.ties, totals.wins.T, totals.deals, *products
    if not outcomes.has_repeats:
        return sums
    # The weight that a pair's games would have if all their lineups were one.
    return *sums, totals.deals / outcomes.sum_by_pair(lambda deals: 1 / deals.weight).clip(1)


@lru_cache(4096)  # a large field plays few deals, so its pairs have few different results
def score_of(
    wins: int,
    ties: int,
    losses: int,
    deals: int,
    points_by_points: int,
    points_by_games: int,
    games_by_games: int,
    weight: float = 1.0,
) -> Score | None:
    games = wins + ties + losses
    if not games:
        return None
    points = 2 * wins + ties
    score = points / (2 * games)
    different = deals * weight

    # Wilson's interval, for as many independent games as would spread the way these deals do.
    if 0 < score < 1:
        squared_residuals = (
            points_by_points * games**2
            - points_by_games * 2 * points * games
            + games_by_games * points**2
        ) / (2 * games) ** 2
        variance = squared_residuals / games**2 * different / max(different - 1, 1)
        independent = score * (1 - score) / games
        worth = games * weight / max(variance / independent, min(UNSEEN_DEALS / different, 1))
    else:
        worth = different
    pad = interval_errors(different - 1) ** 2 / worth
    centre = (score + pad / 2) / (1 + pad)
    reach = math.sqrt(pad * score * (1 - score) + pad**2 / 4) / (1 + pad)
    low, high = max(centre - reach, 0.0), min(centre + reach, 1.0)
    return Score(score, min(low, score), max(high, score), games, wins, ties, losses)
