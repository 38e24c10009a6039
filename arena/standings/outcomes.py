"""The places of all games, a byte for each side, arranged by deal."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from arena.store import Tally

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]

_DEALS_AT_ONCE = 2048  # keeps the working arrays small, however many games there are
_NOT_PLAYED = 0  # in place of a place


class Deals(NamedTuple):
    """Some deals, each with its games in all rotations. Pairwise arrays are deal x side x side."""

    bots: Counts  # deal x side
    places: NDArray[np.uint8]  # rotation x deal x side
    pairs: Counts  # the index of two sides' bots in a flattened bots x bots matrix
    wins: Counts  # games in which the one side finished ahead of the other
    ties: Counts

    @property
    def losses(self) -> Counts:
        return self.wins.swapaxes(1, 2)


class Outcomes:
    """The stored games among `names`. Bots are numbered by their position there."""

    def __init__(self, names: Sequence[str], tallies: Iterable["Tally"]) -> None:
        self.bots = len(names)
        self.sides = 2
        self.games = 0
        self.lineups = 0
        self.stalls = [0] * self.bots
        self.faults = [0] * self.bots
        self.turns = [0] * self.bots
        self.seconds = [0.0] * self.bots
        self._members = array("q")  # lineup x side
        self._ends = array("q")  # how many deals there are up to the end of each lineup
        self._rotations: list[bytearray] = []  # each is deal x side

        numbers = {name: number for number, name in enumerate(names)}
        for (_, bots), batches in groupby(tallies, attrgetter("lineup", "bots")):
            if all(name in numbers for name in bots):
                self._add_lineup([numbers[name] for name in bots], batches)

    def _add_lineup(self, members: list[int], batches: Iterable["Tally"]) -> None:
        sides = self.sides = len(members)
        self._rotations = self._rotations or [bytearray() for _ in members]
        start = end = len(self._rotations[0])
        for batch in batches:
            at = start + batch.first_deal * sides
            end = max(end, at + len(batch.places))
            for rotation in self._rotations:
                rotation.extend(bytes(end - len(rotation)))
            self._rotations[batch.rotation][at : at + len(batch.places)] = batch.places
            self.games += batch.deals
            stalls = batch.deals - batch.stalled.count(0)
            for side, bot in enumerate(members):
                self.stalls[bot] += stalls
                self.faults[bot] += batch.deals - batch.faulted[side::sides].count(0)
                self.turns[bot] += batch.turns[side]
                self.seconds[bot] += batch.seconds[side]
        self.lineups += 1
        self._members.extend(members)
        self._ends.append(end // sides)

    def deals(self) -> Iterator[Deals]:
        if not self.games:
            return
        members = np.frombuffer(self._members, np.int64).reshape(-1, self.sides)
        ends = np.frombuffer(self._ends, np.int64)
        rotations = [np.frombuffer(r, np.uint8).reshape(-1, self.sides) for r in self._rotations]
        others = ~np.eye(self.sides, dtype=bool)
        for start in range(0, self._ends[-1], _DEALS_AT_ONCE):
            places = np.stack([rotation[start : start + _DEALS_AT_ONCE] for rotation in rotations])
            begun = np.flatnonzero(places[:, :, 0].any(axis=0))
            places = places[:, begun]
            bots = members[ends.searchsorted(start + begun, side="right")]
            mine, theirs = places[..., :, None], places[..., None, :]
            yield Deals(
                bots,
                places,
                pairs=bots[:, :, None] * self.bots + bots[:, None, :],
                wins=(mine < theirs).sum(axis=0),
                ties=((mine == theirs) & (mine != _NOT_PLAYED) & others).sum(axis=0),
            )


class Totals:
    """Whole-number sums over all deals, so the order of the games cannot show in them."""

    def __init__(self, outcomes: Outcomes) -> None:
        bots = outcomes.bots
        self.places: Counts = np.zeros((bots, outcomes.sides), np.int64)  # bot x (place - 1)
        self.outright_wins: Counts = np.zeros(bots, np.int64)
        # The rest are bots x bots. A win is two points and a tie one. The last three sum a product
        # of one deal's figures, from which the spread between deals follows.
        self.wins: Counts = np.zeros((bots, bots), np.int64)
        self.ties = np.zeros_like(self.wins)
        self.deals = np.zeros_like(self.wins)  # on the diagonal: all the bot's deals
        self.points_by_points = np.zeros_like(self.wins)
        self.points_by_games = np.zeros_like(self.wins)
        self.games_by_games = np.zeros_like(self.wins)
        for deals in outcomes.deals():
            self._add(deals)

    def _add(self, deals: Deals) -> None:
        first = deals.places == 1
        alone = first.sum(axis=2, keepdims=True) == 1
        add_at(self.outright_wins, deals.bots, (first & alone).sum(axis=0))
        for column, by_bot in enumerate(self.places.T):
            np.add.at(by_bot, deals.bots.ravel(), (deals.places == column + 1).sum(axis=0).ravel())

        points = 2 * deals.wins + deals.ties
        games = deals.wins + deals.ties + deals.losses
        add_at(self.wins, deals.pairs, deals.wins)
        add_at(self.ties, deals.pairs, deals.ties)
        add_at(self.deals, deals.pairs, np.ones_like(games))
        add_at(self.points_by_points, deals.pairs, points * points)
        add_at(self.points_by_games, deals.pairs, points * games)
        add_at(self.games_by_games, deals.pairs, games * games)


def add_at(total: Counts | Floats, flat_index: Counts, values: Counts | Floats) -> None:
    # np.add.at is fast only in one dimension.
    np.add.at(total.reshape(-1), flat_index.ravel(), values.ravel())
