"""One bot's score against another, counted from the games that they shared."""

import math

import msgspec

from arena.standings.outcomes import Totals
from arena.standings.quantiles import UNSEEN_DEALS, interval_errors


class Score(msgspec.Struct, frozen=True):
    """A win is finishing ahead of the other bot, at a table of any size."""

    score: float  # the share of the points, 0 to 1, a tie counting half
    low: float
    high: float
    games: int
    wins: int
    ties: int
    losses: int


def score_between(totals: Totals, bot: int, opponent: int) -> Score | None:
    pair = bot, opponent
    wins, ties, losses = totals.wins.item(pair), totals.ties.item(pair), totals.wins.T.item(pair)
    games = wins + ties + losses
    if not games:
        return None
    deals = totals.deals.item(pair)
    points = 2 * wins + ties
    score = points / (2 * games)

    # Wilson's interval, for as many independent games as would spread the way these deals do.
    if 0 < score < 1:
        squared_residuals = (
            totals.points_by_points.item(pair) * games**2
            - totals.points_by_games.item(pair) * 2 * points * games
            + totals.games_by_games.item(pair) * points**2
        ) / (2 * games) ** 2
        variance = squared_residuals / games**2 * deals / max(deals - 1, 1)
        independent = score * (1 - score) / games
        worth = games / max(variance / independent, min(UNSEEN_DEALS / deals, 1))
    else:
        worth = deals
    pad = interval_errors(deals - 1) ** 2 / worth
    centre = (score + pad / 2) / (1 + pad)
    reach = math.sqrt(pad * score * (1 - score) + pad**2 / 4) / (1 + pad)
    low, high = max(centre - reach, 0.0), min(centre + reach, 1.0)
    return Score(score, min(low, score), max(high, score), games, wins, ties, losses)
