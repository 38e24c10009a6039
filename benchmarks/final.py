"""How often `arena final` is wrong, and what it saves: `python -m benchmarks.final [SCALE]`.

The games are modelled. The league's ratings, the finalists, every round and the decision to stop
come from the code that the command runs. A SCALE of 0.1 makes a tenth of the runs.
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from math import ceil
from statistics import fmean
from typing import NamedTuple

import numpy as np
import trueskill
from numpy.typing import NDArray
from tabulate import tabulate

from arena.records import UsageTotals
from arena.scheduling.final_rounds import GROWTH, rounds
from arena.scheduling.lineups import Names, choose_lineups
from arena.standings.fit import MODEL, gap_for
from arena.standings.leaderboard import standings_of
from arena.standings.podium import FinalConfig, Finalist, Verdict, choose_finalists, judge
from arena.store import Tally
from benchmarks.ratings_fields import CARDS, CHANCE, SUITS_THE_BOT, entrant

BOTS = 60
MARGIN = 0.02
LINEUPS = 500  # the league's default, at tables of three or more
LEAGUE_DEALS = 1

Row = tuple[object, ...]
Field = Callable[[np.random.Generator], NDArray[np.float64]]


def normal(dice: np.random.Generator) -> NDArray[np.float64]:
    return dice.normal(25, 4, BOTS)


def leaders(number: int, apart: float) -> Field:
    """A normal field whose best bots are moved to lie `apart` margins from each other."""

    def field(dice: np.random.Generator) -> NDArray[np.float64]:
        skills = np.sort(normal(dice))
        skills[-number:] = skills[-number] + apart * gap_for(0.5 + MARGIN) * np.arange(number)
        return dice.permutation(skills)

    return field


class Case(NamedTuple):
    title: str
    field: Field
    sides: int = 2
    top: int = 3
    runs: int = 100
    round_robins: int = 0  # on the first of the same fields. They take far longer to simulate


CASES = [
    Case("Normal", normal, runs=400, round_robins=20),
    Case("Normal", normal, top=1, runs=200, round_robins=20),
    Case("Normal", normal, sides=4, runs=200, round_robins=20),
    Case("Normal", normal, sides=6, runs=200),
    Case("Best 2 equal", leaders(2, 0), top=1, runs=200),
    Case("Best 2 just over a margin apart", leaders(2, 1.01), top=1, runs=200),
    Case("Best 4 equal", leaders(4, 0)),
    Case("Best 4 just over a margin apart", leaders(4, 1.01)),
    Case("Best 4 equal", leaders(4, 0), sides=4),
]


class Games:
    """The games of one stage, in the model of `ratings_fields.modelled`, many lineups at once."""

    def __init__(self, skills: Mapping[str, float], dice: np.random.Generator) -> None:
        self._skills, self._dice = skills, dice
        self._tallies: dict[Names, list[Tally]] = {}

    @property
    def tallies(self) -> list[Tally]:
        return [tally for tallies in self._tallies.values() for tally in tallies]

    def play(self, lineups: Sequence[Names], deals: int) -> None:
        sides = len(lineups[0])
        before = [self._tallies.get(lineup) for lineup in lineups]
        more = [deals - (tallies[0].deals if tallies else 0) for tallies in before]
        skills = np.repeat([[self._skills[name] for name in one] for one in lineups], more, axis=0)
        cards = self._dice.normal(size=skills.shape)
        luck = (
            CARDS**0.5 * np.stack([np.roll(cards, turn, axis=1) for turn in range(sides)])
            + SUITS_THE_BOT**0.5 * self._dice.normal(size=skills.shape)
            + CHANCE**0.5 * self._dice.normal(size=(sides, *skills.shape))
        )
        played = skills + trueskill.BETA * luck
        places = (played[..., None, :] >= played[..., None]).sum(axis=3, dtype=np.uint8)
        rotations = [rotation.tobytes() for rotation in places]
        rest = bytes(deals), bytes(deals * sides), [UsageTotals()] * sides
        end = 0
        for lineup, old, added in zip(lineups, before, more, strict=True):
            start, end = end, end + added * sides
            self._tallies[lineup] = [
                Tally(
                    "", lineup, n, 0, deals, (old[n].places if old else b"") + new[start:end], *rest
                )
                for n, new in enumerate(rotations)
            ]


class Outcome(NamedTuple):
    wrong: bool
    games: int
    league_games: int = 0


def is_wrong(verdict: Verdict, skills: Mapping[str, float], top: int) -> bool:
    """Whether anything that it says of a podium bot and any other, finalist or not, is false."""
    margin, left = gap_for(0.5 + MARGIN), dict(skills)
    for place in verdict.ranking[:top]:
        own = left.pop(place.name)
        for name, other in left.items():
            if abs(own - other) > margin if name in place.level_with else other >= own:
                return True
    return False


def _field(case: Case, run: int) -> tuple[dict[str, float], list[Names], np.random.Generator]:
    dice = np.random.default_rng([case.sides, case.top, run])
    skills = {f"bot{n:02}": skill for n, skill in enumerate(case.field(dice).tolist())}
    return skills, _lineups(tuple(skills), case.sides), dice


@cache
def _lineups(names: Names, sides: int) -> list[Names]:
    return list(choose_lineups(names, sides, LINEUPS, "benchmark"))


def league_and_final(case: Case, run: int) -> Outcome:
    skills, lineups, dice = _field(case, run)
    league, final = Games(skills, dice), Games(skills, dice)
    league.play(lineups, LEAGUE_DEALS)
    entrants = list(map(entrant, skills))
    standings = standings_of(entrants, league.tallies)
    config = choose_finalists(standings, entrants, case.sides, case.top, MARGIN)
    for planned in rounds(config, case.sides, lambda: final.tallies):
        final.play(planned.lineups, planned.deals)
    verdict = judge(config, final.tallies)
    return Outcome(is_wrong(verdict, skills, case.top), verdict.games, standings.games)


def round_robin(case: Case, run: int) -> Outcome:
    """Every lineup gets more deals, until the final's own test is satisfied."""
    skills, lineups, dice = _field(case, run)
    unknown = tuple(Finalist(name, name, MODEL.mu, MODEL.sigma) for name in skills)
    config, games, deals = FinalConfig(case.top, MARGIN, unknown), Games(skills, dice), 0
    while True:
        games.play(lineups, deals := max(ceil(deals * (1 + GROWTH)), deals + 1))
        verdict = judge(config, games.tallies)
        if not verdict.open_pairs:
            return Outcome(is_wrong(verdict, skills, case.top), verdict.games)


def measure(case: Case, scale: float) -> tuple[Row, Row]:
    """The case's row in each table. The second is empty if it has no round robins."""
    finals = [league_and_final(case, run) for run in range(ceil(case.runs * scale))]
    wrong, games = fmean(f.wrong for f in finals), fmean(f.games for f in finals)
    errors = case.title, case.sides, case.top, len(finals), wrong, games
    if not (same := finals[: ceil(case.round_robins * scale)]):
        return errors, ()
    rival = fmean(round_robin(case, run).games for run in range(len(same)))
    league, final = same[0].league_games, fmean(f.games for f in same)
    shares = final / rival, (league + final) / rival
    return errors, (case.sides, case.top, len(same), rival, league, final, *shares)


def main(scale: float) -> None:
    rows = [measure(case, scale) for case in CASES]
    errors, savings = [row for row, _ in rows], [row for _, row in rows if row]
    headers = ["Field", "Sides", "Top", "Runs", "Wrong podiums", "Games in the final"]
    print(tabulate(errors, headers, "github", floatfmt=[",.0f"] * 4 + [".1%", ",.0f"]), end="\n\n")
    headers = ["Sides", "Top", "Runs", "Round robin", "League", "Final", "Share", "With league"]
    print(tabulate(savings, headers, "github", floatfmt=[",.0f"] * 6 + [".1%"] * 2, intfmt=","))


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 1)
