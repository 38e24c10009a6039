"""From a results folder to the rows of a leaderboard."""

import math
from collections.abc import Iterable

import msgspec
import numpy as np

from arena.standings.fit import fit_skills
from arena.standings.head_to_head import Score, score_of, sums_for_scores
from arena.standings.outcomes import Counts, Floats, Outcomes, Totals
from arena.standings.uncertainty import assess, rank_errors
from arena.store import Entrant, LineupTally, Results, Tally, by_lineup
from arena.store.model import Placing
from arena.store.repeats import ONLY_REPEATS

DIGITS = 4  # far finer than any interval, far coarser than the differences between machines
_MOST_DEALS = 1_000_000  # a gap that needs more is no gap


class Rating(msgspec.Struct, frozen=True):
    rank: int
    mu: float
    sigma: float
    low: float
    high: float
    rank_low: int
    rank_high: int
    level_with: tuple[int, ...]  # the ranks of the bots that it cannot be told apart from
    # About how many more deals for each lineup would separate it from the next bot: 0 if they are
    # apart already, None for the last bot, with no gap to go by, or if they would only repeat.
    more_deals: int | None


class Standing(msgspec.Struct, frozen=True):
    name: str
    author: str | None
    status: str
    reason: str | None = None
    rating: Rating | None = None  # None unless the status is "ok"
    games: int = 0
    wins: int = 0  # outright first places
    stalls: int = 0
    faults: int = 0
    places: tuple[int, ...] = ()  # how often it came first, second, ...
    think_time: float | None = None  # mean seconds for a decision

    def placing(self, version: str) -> Placing:
        rating = self.rating
        figures = (rating.rank, rating.mu, rating.low, rating.high) if rating else ()
        return Placing(self.name, version, self.status, self.games, *figures)


class Standings(msgspec.Struct, frozen=True):
    games: int
    planned_games: int
    bots: tuple[Standing, ...]  # best first, then those that cannot play
    worth: int  # in different games: fewer than `games` if there are repeats
    _sums: tuple[Counts | Floats, ...]
    _numbers: dict[str, int]

    @property
    def partial(self) -> bool:
        return self.games < self.planned_games

    @property
    def rated(self) -> list[tuple[Standing, Rating]]:
        return [(bot, bot.rating) for bot in self.bots if bot.rating]

    def score(self, name: str, opponent: str) -> Score | None:
        """How `name` did against `opponent`; None if they never met."""
        if name not in self._numbers or opponent not in self._numbers:
            return None
        pair = self._numbers[name], self._numbers[opponent]
        return score_of(*(sums.item(pair) for sums in self._sums))

    def scores(self, name: str) -> list[Score | None]:
        """How a rated bot did against each rated bot, best first. Far quicker than one by one."""
        numbers = self._numbers
        row = list(map(score_of, *(sums[numbers[name]].tolist() for sums in self._sums)))
        return [row[numbers[bot.name]] for bot in self.bots[: len(numbers)]]


def compute_standings(results: Results) -> Standings:
    return rate_lineups(results.entrants, results.lineup_tallies(), results.planned_games)


def standings_of(
    entrants: Iterable[Entrant], tallies: Iterable[Tally], planned_games: int = 0
) -> Standings:
    return rate_lineups(entrants, by_lineup(tallies), planned_games)


def rate_lineups(
    entrants: Iterable[Entrant], lineups: Iterable[LineupTally], planned_games: int
) -> Standings:
    by_name = sorted(entrants, key=lambda entrant: entrant.name)
    playing = [entrant for entrant in by_name if entrant.status == "ok"]
    names = [entrant.name for entrant in playing]
    outcomes = Outcomes(names, lineups)
    totals = Totals(outcomes)

    rows = []
    for bot, rating in _ratings(outcomes, totals).items():
        entrant, turns = playing[bot], outcomes.turns.item(bot)
        places = tuple(totals.places[bot].tolist())
        rows.append(
            Standing(
                entrant.name,
                entrant.author,
                entrant.status,
                rating=rating,
                games=sum(places),
                wins=totals.outright_wins.item(bot),
                stalls=outcomes.stalls.item(bot),
                faults=outcomes.faults.item(bot),
                places=places,
                think_time=outcomes.seconds.item(bot) / turns if turns else None,
            )
        )
    rows += [Standing(e.name, e.author, e.status, e.reason) for e in by_name if e.status != "ok"]
    numbers = {name: number for number, name in enumerate(names)}
    sums = sums_for_scores(outcomes, totals)
    return Standings(
        outcomes.games, planned_games, tuple(rows), round(outcomes.worth), sums, numbers
    )


def _ratings(outcomes: Outcomes, totals: Totals) -> dict[int, Rating]:
    """By the bots' numbers, best first."""
    fit = fit_skills(totals.evidence.wins, totals.evidence.ties)
    sigma, reach, gap_error, ahead = assess(fit, outcomes, totals)
    mu = [round(exact, DIGITS) for exact in fit.mu.tolist()]
    order = sorted(range(outcomes.bots), key=lambda bot: -mu[bot])
    level = ~(ahead | ahead.T | np.eye(outcomes.bots, dtype=bool))[np.ix_(order, order)]
    deals_each = totals.deals.trace() / outcomes.sides / max(outcomes.lineups, 1)
    weights = np.ones(outcomes.bots)  # the mean over each bot's evidence
    if outcomes.has_repeats:
        squares = outcomes.sum_by_pair(lambda deals: deals.weight**2)
        weights = squares.diagonal() / totals.evidence.deals.diagonal().clip(1)

    def more_deals(bot: int, behind: int) -> int | None:
        if ahead[bot, behind]:
            return 0
        if mu[bot] == mu[behind] or not totals.deals[bot, bot] or not totals.deals[behind, behind]:
            return None
        needed_gap = rank_errors(outcomes.bots) * gap_error[bot, behind]
        growth = (needed_gap / (mu[bot] - mu[behind])) ** 2
        # Repeats grow commoner, so no number of deals multiplies the evidence by 1 / (1 - weight).
        weight = min(weights[bot], weights[behind])
        if weight <= ONLY_REPEATS or growth * (1 - weight) >= 1:
            return None
        more = deals_each * (growth * weight / (1 - growth * (1 - weight)) - 1)
        return _roughly(more) if more <= _MOST_DEALS else None

    return {
        bot: Rating(
            rank=rank,
            mu=mu[bot],
            sigma=round(sigma.item(bot), DIGITS),
            low=round(mu[bot] - reach.item(bot), DIGITS),
            high=round(mu[bot] + reach.item(bot), DIGITS),
            rank_low=1 + int(ahead[:, bot].sum()),
            rank_high=len(order) - int(ahead[bot].sum()),
            level_with=tuple((np.flatnonzero(level[rank - 1]) + 1).tolist()),
            more_deals=more_deals(bot, order[rank]) if rank < len(order) else None,
        )
        for rank, bot in enumerate(order, 1)
    }


def _roughly(count: float) -> int:
    """Rounded up to two figures, and at least 1."""
    whole = max(math.ceil(count), 1)
    unit: int = 10 ** max(len(str(whole)) - 2, 0)
    return math.ceil(whole / unit) * unit
