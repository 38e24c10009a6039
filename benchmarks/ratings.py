"""Do the ratings keep their promises? Seeded simulations: `python -m benchmarks.ratings`."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import combinations, pairwise
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import trueskill
from tabulate import tabulate

from arena.palace import make_rules
from arena.publish.tables import render
from arena.scheduling.lineups import choose_lineups
from arena.standings import Standings
from benchmarks.ratings_fields import (
    Tournament,
    evenly_skilled,
    modelled,
    rate,
    ratings_by_name,
    salted_copies,
)

TOURNAMENTS = 300


class Field(NamedTuple):
    """A kind of tournament: what is true of its bots, and how to play one from a seed."""

    skills: Mapping[str, float]
    play: Callable[[int], Tournament]
    scores: Mapping[tuple[str, str], float]  # the true head to head


class Coverage(NamedTuple):
    intervals: float
    rank_ranges: float
    head_to_head: float


def modelled_field(
    bots: int, sides: int, deals: int, spread: float = 6, stall_rate: float = 0, limit: int = 500
) -> Field:
    skills = evenly_skilled(bots, spread)
    lineups = choose_lineups(list(skills), sides, limit, "simulation")

    def play(seed: int, deals: int = deals) -> Tournament:
        return modelled(skills, lineups, deals, np.random.default_rng(seed), stall_rate)

    if stall_rate:  # stalls blur the skills, so the truth is what far more games would show
        endless = rate(play(TOURNAMENTS, deals * 1000))
        met = {pair: endless.score(*pair) for pair in pairwise(skills)}
        return Field(ratings_by_name(endless), play, {p: s.score for p, s in met.items() if s})
    chances = {
        (a, b): trueskill.backends.cdf((skills[a] - skills[b]) / (math.sqrt(2) * trueskill.BETA))
        for a, b in pairwise(skills)
    }
    return Field(skills, play, chances)


def real_field(bots: int, deals: int, preset: str = "standard", **settings: Any) -> Field:
    rules, skills = make_rules(preset, **settings), evenly_skilled(bots, 0)
    even = dict.fromkeys(pairwise(skills), 0.5)
    return Field(skills, lambda seed: salted_copies(rules, bots, deals, seed), even)


def coverage(
    field: Field, tournaments: int = TOURNAMENTS, rate: Callable[[Tournament], Standings] = rate
) -> Coverage:
    """How often each kind of range holds the truth. Equal bots have every rank that they share."""
    intervals, ranks, scores = [], [], []
    for seed in range(tournaments):
        standings = rate(field.play(seed))
        for bot, rating in standings.rated:
            skill = field.skills[bot.name]
            best = 1 + sum(other > skill for other in field.skills.values())
            worst = sum(other >= skill for other in field.skills.values())
            intervals.append(rating.low <= skill <= rating.high)
            ranks.append(rating.rank_low <= best and worst <= rating.rank_high)
        for pair, truth in field.scores.items():
            if score := standings.score(*pair):
                scores.append(score.low <= truth <= score.high)
    return Coverage(fmean(intervals), fmean(ranks), fmean(scores))


def shuffling_changes_nothing(tournament: Tournament, seed: int = 0) -> bool:
    """Reorder the lineups, the deals of each, and the games of each deal."""
    dice = np.random.default_rng(seed)
    lineups = list(tournament)
    shuffled = {}
    for index in dice.permutation(len(lineups)):
        by_deal = dice.permutation(tournament[lineups[index]].swapaxes(0, 1))
        shuffled[lineups[index]] = np.stack([dice.permutation(g) for g in by_deal], axis=1)
    before, after = (render(rate(t), "json", head_to_head=True) for t in (tournament, shuffled))
    return before == after


def distance_from_rate_pass(tournament: Tournament, seed: int = 0) -> float:
    """The largest difference in mu from one shuffled, centred pass of `trueskill.rate`."""
    games = [
        (lineup, places)
        for lineup, grid in tournament.items()
        for places in grid.reshape(-1, len(lineup)).tolist()
    ]
    tie_rate = fmean(a == b for _, places in games for a, b in combinations(places, 2))
    model = trueskill.TrueSkill(tau=0, draw_probability=max(tie_rate, 0.001))
    fitted = ratings_by_name(rate(tournament))
    ratings = {name: model.create_rating() for name in fitted}
    for index in np.random.default_rng(seed).permutation(len(games)):
        lineup, places = games[index]
        rated = model.rate([(ratings[name],) for name in lineup], ranks=places)
        ratings.update({name: rating for name, (rating,) in zip(lineup, rated, strict=True)})
    shift = 25 - fmean(rating.mu for rating in ratings.values())
    return float(max(abs(ratings[name].mu + shift - mu) for name, mu in fitted.items()))


def extremes(deals: int = 100) -> Iterator[tuple[str, Standings]]:
    def always(places: list[int]) -> np.ndarray:
        return np.tile(places, (2, deals, 1))

    four, thirty = evenly_skilled(4, 3), evenly_skilled(30, 0)
    usual = modelled(four, combinations(four, 2), deals, np.random.default_rng(0))
    yield "a bot always wins", rate(usual | {("ace", name): always([1, 2]) for name in four})
    yield "all ties", rate({pair: always([1, 1]) for pair in combinations(four, 2)})
    yield "a strict ladder of 30", rate({pair: always([1, 2]) for pair in combinations(thirty, 2)})


def _fields() -> Iterator[tuple[str, Field]]:
    for sides, deals in (2, 50), (3, 20), (4, 10), (5, 10):
        yield f"model, 8 bots, {sides} seats", modelled_field(8, sides, deals)
        yield f"model, 8 equal bots, {sides} seats", modelled_field(8, sides, deals, spread=0)
    yield "model, 8 bots, 2 seats, 30% ties", modelled_field(8, 2, 50, stall_rate=0.3)
    yield "model, 8 bots, 4 seats, 30% stalls", modelled_field(8, 4, 10, stall_rate=0.3)
    yield "model, 40 bots, 260 lineups of 4", modelled_field(40, 4, 4, limit=260)
    yield "model, 30 bots, 2 seats, 1 deal", modelled_field(30, 2, 1)
    yield "model, 3 bots, 2 seats, 5 deals", modelled_field(3, 2, 5)
    yield "Palace, 4 copies, 2 seats", real_field(4, 20)
    yield "Palace, 5 copies, 4 seats", real_field(5, 8, seats=4)
    yield "Palace, 5 copies, 5 seats, pressure", real_field(5, 24, "pressure", seats=5)
    yield "Palace, 4 copies, teams", real_field(4, 12, teams=True)
    yield "Palace, 4 copies, continuous", real_field(4, 12, lose_at=6)
    for limit in 25, 10:
        yield f"Palace, 4 copies, stall limit {limit}", real_field(4, 20, stall_limit=limit)


def main() -> None:
    rows = [(name, *coverage(field)) for name, field in _fields()]
    headers = [f"{TOURNAMENTS} tournaments of", "Intervals", "Rank ranges", "Head to head"]
    print(tabulate(rows, headers, "github", floatfmt=".1%"), end="\n\n")

    for sides, deals, stall_rate in (2, 1000, 0), (2, 1000, 0.1), (4, 1000, 0), (5, 2000, 0):
        tournament = modelled_field(6, sides, deals, stall_rate=stall_rate).play(0)
        print(
            f"{sides} seats, {stall_rate:.0%} ties, {rate(tournament).games:,} games: "
            f"{distance_from_rate_pass(tournament):.3f} mu from trueskill.rate; "
            f"unchanged by shuffling: {shuffling_changes_nothing(tournament)}"
        )
    for name, standings in extremes():
        ends = [end for _, rating in standings.rated for end in (rating.low, rating.high)]
        print(f"{name}: all intervals lie within {min(ends):.1f} to {max(ends):.1f}")


if __name__ == "__main__":
    main()
