"""What does the ladder's allotment of deals save, and do the intervals still hold?

    python -m benchmarks.ladder [FIRST_SEED]

The real queue, allotment and ratings play modelled games. The truth is the rating that endless
games of every lineup would give. Each field is also played with all its deals, as a tournament.
"""

import sys
from collections.abc import Callable, Iterator
from statistics import fmean
from types import SimpleNamespace
from typing import NamedTuple, cast

import numpy as np
import trueskill
from tabulate import tabulate

from arena.catalogue import stored_rules
from arena.records import UsageTotals
from arena.scheduling.allotment import is_stale, ladder_plan
from arena.scheduling.backlog import Schedule
from arena.scheduling.batch_queue import BatchQueue
from arena.scheduling.batches import Batch
from arena.scheduling.lineups import Names, choose_lineups
from arena.scheduling.pace import Pace
from arena.standings import Standings, compute_standings
from arena.standings.fit import fit_skills, normal_cdf
from arena.standings.outcomes import Floats
from arena.store import LEAGUE, LineupTally, ResultsWriter
from benchmarks.ratings_fields import entrant, modelled, rate

DEALS, SEEDS = 100, 4


class Field(NamedTuple):
    skills: Callable[[np.random.Generator], Floats]
    sides: int = 2
    circle: float = 0.0  # the most that one style gains against another, as in rock-paper-scissors
    luck: float = 0.0  # the share of games that a coin decides, whatever the gap


FIELDS = {
    "close": Field(lambda dice: dice.normal(0, 2.5, 100)),
    "wide": Field(lambda dice: dice.normal(0, 7, 100)),
    "copies of five bots": Field(lambda dice: dice.choice([-12.0, -3, 0, 2, 5], 100)),
    "all equal": Field(lambda dice: np.zeros(100)),
    "half are the starter": Field(lambda dice: dice.normal(0, 4, 100) * (np.arange(100) % 2)),
    "styles worth 1.5": Field(lambda dice: dice.normal(0, 4, 100), circle=1.5),
    "styles worth 4": Field(lambda dice: dice.normal(0, 4, 100), circle=4),
    "a fifth is luck": Field(lambda dice: dice.normal(0, 5, 100), luck=0.2),
    "30 bots, 1.5 apart": Field(lambda dice: np.linspace(0, 43.5, 30)),
    "40 bots": Field(lambda dice: dice.normal(0, 4, 40)),
    "30 bots, 3 seats": Field(lambda dice: dice.normal(0, 4, 30), sides=3),
}


class League:
    """Stands in for a results folder. All its games are drawn in advance."""

    stage, seed, planned_games = LEAGUE, "seed", 0

    def __init__(self, field: Field, seed: int, deals: int = DEALS) -> None:
        dice = np.random.default_rng(seed)
        skills = field.skills(dice)
        style = dice.uniform(0, 2 * np.pi, len(skills))
        gaps = skills[:, None] - skills + field.circle * np.sin(style[:, None] - style)
        number = {f"bot{n:03}": n for n in range(len(skills))}
        lineups = list(choose_lineups(list(number), field.sides, 500, self.seed))
        self.deals, self.schedule = deals, Schedule(lineups, {name: name for name in number})
        self.config = SimpleNamespace(rules=SimpleNamespace(sides=field.sides))
        self.entrants = list(map(entrant, number))
        self.stored: dict[Names, list[Batch]] = {}
        self._by_id: dict[str, list[Batch]] = {}
        self.places = {}
        for names in lineups:
            own = {name: gaps[number[name], number[names[0]]] for name in names}
            places = modelled(own, [names], deals, dice)[names]
            by_luck = dice.random((field.sides, deals, 1)) < field.luck
            self.places[names] = np.where(by_luck, dice.permuted(places, axis=2), places)
        chances = np.vectorize(normal_cdf)(gaps / (2**0.5 * trueskill.BETA))
        wins = 1e6 * (field.luck / 2 + (1 - field.luck) * chances) * (1 - np.eye(len(skills)))
        self.truth = dict(zip(number, fit_skills(wins, 0 * wins).mu.round(3), strict=True))

    def play_ladder(self) -> Standings:
        pace, store = Pace(stored_rules({"powers": {}}, 2)), cast(ResultsWriter, self)
        pace.add_samples(dict.fromkeys(self.truth, UsageTotals(100, 0.001)))
        queue = BatchQueue(pace)
        while True:
            queue.follow(plan := ladder_plan(self.schedule, store, self.deals, ()))
            if not (games := plan.backlog.work(plan.deals).games):
                return compute_standings(store)
            left = games
            while left and not is_stale(plan, games, left):
                batch = next(queue)
                queue.in_hand.clear()
                batches = self.stored.setdefault(tuple(sorted(batch.lineup.bots)), [])
                batches.append(batch)
                self._by_id[batch.lineup.id] = batches
                left -= len(batch.deals)

    def play_evenly(self, deals: int) -> Standings:
        return rate({names: places[:, :deals] for names, places in self.places.items()})

    def judge(self, standings: Standings) -> tuple[float, float, float]:
        """The mean number of ranks in a range, and how often intervals and ranges hold."""
        figures = []
        for bot, rating in standings.rated:
            own = self.truth[bot.name]
            best = 1 + sum(other > own for other in self.truth.values())
            worst = sum(other >= own for other in self.truth.values())
            holds = rating.rank_low <= best and worst <= rating.rank_high
            figures.append((len(rating.level_with) + 1, rating.low <= own <= rating.high, holds))
        ranks, intervals, ranges = map(fmean, zip(*figures, strict=True))
        return ranks, intervals, ranges

    def stored_deals(self, lineup: str) -> list[tuple[int, range]]:
        return [(batch.rotation, batch.deals) for batch in self._by_id.get(lineup, ())]

    def counting_deals(self) -> Iterator[tuple[Names, tuple[tuple[int, int], ...]]]:
        for names, batches in self.stored.items():
            yield names, tuple((batch.deals.start, len(batch.deals)) for batch in batches)

    def lineup_tallies(self) -> Iterator[LineupTally]:
        for names, batches in self.stored.items():
            sides, played = len(names), np.zeros(self.places[names].shape, np.uint8)
            for _, _, rotation, deals in batches:
                part = rotation, slice(deals.start, deals.stop)
                played[part] = self.places[names][part]
            games, places = sum(len(b.deals) for b in batches), [p.tobytes() for p in played]
            yield LineupTally("", names, games, (), places, 0, [0] * sides, [UsageTotals()] * sides)


def measure(field: Field, seed: int) -> list[float]:
    league = League(field, seed)
    ladder, full = league.play_ladder(), league.play_evenly(DEALS)
    ranks, intervals, ranges = league.judge(ladder)
    with_all = league.judge(full)[0]
    return [ladder.games, 100 * ladder.games / full.games, ranks, with_all, intervals, ranges]


def main(first_seed: int = 0) -> None:
    seeds = range(first_seed, first_seed + SEEDS)
    rows = [
        [name, *np.mean([measure(field, seed) for seed in seeds], axis=0)]
        for name, field in FIELDS.items()
    ]
    headers = "Field,Games,% of all,Ranks in a range,with all,Intervals hold,Ranges hold"
    formats = "", ",.0f", ".1f", ".1f", ".1f", ".1%", ".1%"
    print(tabulate(rows, headers.split(","), floatfmt=formats))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
