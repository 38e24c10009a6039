"""Searches for a bot's best settings by successive halving. docs/tuning.md describes it.

Nothing here knows the time. So a search that the clock does not cut is the same in every run.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import inf, prod, sqrt

import numpy as np

from arena.standings.paired import interval
from arena.store.repeats import Repeats

Candidate = tuple[int, ...]  # for each variable, the place of its value in the list of them

PLACES = 64  # in the first round. Each round has half as many, down to two
FIRST_GAMES = 100  # for each candidate. Each round doubles them
ROUNDS = 6
MORE_ROUNDS = 2  # if all were tried. The last two of a sample are too alike to be worth them
MEASURING_GAMES = 4000
MARGIN = 0.01  # a candidate that cannot lead by more than this is not worth more games
TWIN_DEALS = 50  # candidates that choose alike for so long are taken to be the same


@dataclass
class Record:
    """What a candidate did in each deal so far. All candidates get the same deals."""

    scores: list[float] = field(default_factory=list)
    courses: list[int] = field(default_factory=list)  # equal if every move was
    repeats: Repeats = field(default_factory=Repeats)
    faulted: bool = False

    @property
    def merit(self) -> float:
        """Its score, less about one standard error, for when not all have played as much."""
        deals = len(self.scores)
        return sum(self.scores) / deals - 0.3 / sqrt(deals) if deals else -inf

    def plays_like(self, other: "Record") -> bool:
        return all(a == b for a, b in zip(self.courses, other.courses, strict=False))

    def may_beat(self, leader: "Record") -> bool:
        if not (deals := min(len(self.scores), len(leader.scores))):
            return True
        if deals >= TWIN_DEALS and self.plays_like(leader):
            return False
        lead = np.subtract(self.scores[:deals], leader.scores[:deals])
        return interval(lead, min(self.repeats.weight, leader.repeats.weight)).high > MARGIN


# Takes each candidate up to so many games, in at most this share of the time that is left.
# It returns the records of all that it has ever been given.
Play = Callable[[Sequence[Candidate], int, float], Mapping[Candidate, Record]]


def first_candidates(sizes: Sequence[int], dice: np.random.Generator) -> list[Candidate]:
    """All, if there is room. Otherwise a Latin hypercube: each variable's values evenly often."""
    if prod(sizes) <= PLACES:
        return list(product(*map(range, sizes)))
    spread = (np.linspace(0, size - 1e-6, PLACES).astype(int) for size in sizes)
    columns = [dice.permutation(column).tolist() for column in spread]
    return list(dict.fromkeys(zip(*columns, strict=True)))


def search(
    sizes: Sequence[int], playing: Sequence[Candidate], play: Play, dice: np.random.Generator
) -> list[Candidate]:
    """All that have not faulted, the best first. `sizes` says how many values each variable has."""
    rounds = ROUNDS + MORE_ROUNDS * (prod(sizes) <= PLACES)
    for number in range(rounds):
        records = play(playing, FIRST_GAMES << number, 1 / (rounds - number))
        sound = [one for one, record in records.items() if not record.faulted]
        sound.sort(key=lambda one: (one not in playing, -records[one].merit))
        if not sound:
            break
        ranked = [one for one in sound if one in playing] or sound
        leader, places = records[ranked[0]], max(PLACES >> number + 1, 2)
        playing = ranked[:1] + [one for one in ranked[1:] if records[one].may_beat(leader)]
        new = []
        if places > 2 and not all(record.plays_like(leader) for record in records.values()):
            new = [one for one in _near(ranked[: places // 2], sizes, dice) if one not in records]
        playing = playing[: places - len(new)] + new
        if len(playing) == 1:
            break
    return sound


def _near(
    best: Sequence[Candidate], sizes: Sequence[int], dice: np.random.Generator
) -> list[Candidate]:
    """As many again: their middle, and others that are spread around it as they are."""
    points = dice.normal(np.mean(best, axis=0), np.std(best, axis=0), np.shape(best))
    points[0] = np.mean(best, axis=0)
    inside = points.round().clip(0, np.subtract(sizes, 1)).astype(int)
    return list(dict.fromkeys(map(tuple, inside.tolist())))
