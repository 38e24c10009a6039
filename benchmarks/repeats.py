"""Do the promises hold when games repeat? Seeded simulations: `python -m benchmarks.repeats`.

Each lineup has only a few different deals, which are modelled once and then drawn again and again.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from arena.standings import Standings
from arena.standings.leaderboard import standings_of
from arena.store import Tally
from benchmarks.ratings import TOURNAMENTS, Coverage, coverage, modelled_field
from benchmarks.ratings_fields import Tournament, entrant, tally

BOTS = 6


class Case(NamedTuple):
    title: str
    odds: Sequence[float]  # how often each of a lineup's different deals comes
    deals: int = 100
    sides: int = 2
    spread: float = 6


CASES = [
    Case("1 opening", [1]),
    Case("1 opening, equal bots", [1], spread=0),
    Case("3 openings", [1] * 3),
    Case("7 openings", [1] * 7),
    Case("49 openings, 50 deals", [1] * 49, deals=50),
    Case("49 openings, 50 deals, equal bots", [1] * 49, deals=50, spread=0),
    Case("49 openings, 1,000 deals", [1] * 49, deals=1000),
    Case("One deal 90% of the time", [900] + [1] * 100, deals=300),
    Case("7 openings, 4 seats", [1] * 7, deals=30, sides=4),
    Case("7 openings, 6 seats", [1] * 7, deals=30, sides=6),
]


def repeated(different: Tournament, drawn: list[int]) -> Iterator[Tally]:
    """Every lineup plays those of its different deals, whose numbers serve as checksums."""
    for lineup, rotations in different.items():
        for rotation, places in enumerate(rotations):
            yield tally(lineup, rotation, 0, places[drawn])._replace(checksums=drawn)


def measure(case: Case, tournaments: int = TOURNAMENTS) -> Coverage:
    field = modelled_field(BOTS, case.sides, len(case.odds), case.spread)
    dice, chances = np.random.default_rng(0), np.divide(case.odds, sum(case.odds))

    def rate(different: Tournament) -> Standings:
        drawn = dice.choice(len(chances), case.deals, p=chances).tolist()
        return standings_of(map(entrant, field.skills), repeated(different, drawn))

    return coverage(field, tournaments, rate)


def main() -> None:
    headers = [f"{TOURNAMENTS} tournaments with", "Intervals", "Rank ranges", "Head to head"]
    rows = [(case.title, *measure(case)) for case in CASES]
    print(tabulate(rows, headers, "github", floatfmt=".1%"))


if __name__ == "__main__":
    main()
