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
Places = NDArray[np.uint8]  # rotation x deal x side

_DEALS_AT_ONCE = 2048  # keeps the working arrays small, however many games there are
_DEALS_COMPARED = 16 * _DEALS_AT_ONCE
_NOT_PLAYED = 0  # in place of a place


class Deals(NamedTuple):
    """Some deals, each with its games in all rotations. Pairwise arrays are deal x side x side."""

    bots: Counts  # deal x side
    places: Places
    times: Counts  # deal x 1 x 1: how many deals of its lineup it stands for, which went alike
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
            if -1 not in (members := [numbers.get(name, -1) for name in bots]):
                self._add_lineup(members, batches)

    def _add_lineup(self, members: list[int], batches: Iterable["Tally"]) -> None:
        sides = self.sides = len(members)
        rotations = self._rotations = self._rotations or [bytearray() for _ in members]
        start = end = len(rotations[0])
        for _, _, rotation, first_deal, deals, places, stalled, faulted, usage in batches:
            at = start + first_deal * sides
            if (stop := at + len(places)) > end:
                room, end = bytes(stop - end), stop
                for each in rotations:
                    each += room
            rotations[rotation][at:stop] = places
            self.games += deals
            for side, bot in enumerate(members):
                used = usage[side]
                self.turns[bot] += used.turns
                self.seconds[bot] += used.cpu + used.asleep
            if 1 in stalled or 1 in faulted:
                for side, bot in enumerate(members):
                    self.stalls[bot] += stalled.count(1)
                    self.faults[bot] += faulted[side::sides].count(1)
        self.lineups += 1
        self._members.extend(members)
        self._ends.append(end // sides)

    def deals(self) -> Iterator[Deals]:
        members = np.frombuffer(self._members, np.int64).reshape(-1, self.sides)
        others = ~np.eye(self.sides, dtype=bool)
        for lineups, all_places, times in self._distinct_deals():
            begun = np.flatnonzero(all_places[:, :, 0].any(axis=0))
            for start in range(0, len(begun), _DEALS_AT_ONCE):
                some = begun[start : start + _DEALS_AT_ONCE]
                bots, places = members[lineups[some]], all_places[:, some]
                mine, theirs = places[..., :, None], places[..., None, :]
                yield Deals(
                    bots,
                    places,
                    times[some, None, None],
                    pairs=bots[:, :, None] * self.bots + bots[:, None, :],
                    wins=(mine < theirs).sum(axis=0),
                    ties=((mine == theirs) & (mine != _NOT_PLAYED) & others).sum(axis=0),
                )

    def _distinct_deals(self) -> Iterator[tuple[Counts, Places, Counts]]:
        """Lineups, places and how often they occur. Between two sides a deal has few endings."""
        if not self.games:
            return
        ends = np.frombuffer(self._ends, np.int64)
        rotations = [np.frombuffer(r, np.uint8).reshape(-1, self.sides) for r in self._rotations]
        for start in range(0, self._ends[-1], _DEALS_COMPARED):
            stop = start + _DEALS_COMPARED
            places = np.stack([rotation[start:stop] for rotation in rotations])
            first, last = ends.searchsorted([start, stop], side="right")
            lengths = np.diff(ends[first : last + 1].clip(max=stop), prepend=start)
            lineups = np.arange(first, first + len(lengths)).repeat(lengths)
            if self.sides == 2:
                yield _merge_alike(lineups, places)
            else:
                yield lineups, places, np.ones_like(lineups)


def _merge_alike(lineups: Counts, places: Places) -> tuple[Counts, Places, Counts]:
    """For two sides, where a deal's lineup and its four places fit in one number."""
    one, other = places.view(np.uint16)[..., 0].astype(np.int64)
    keys, times = np.unique(lineups << 32 | one << 16 | other, return_counts=True)
    games = np.stack([keys >> 16, keys]).astype(np.uint16)
    return keys >> 32, games[..., None].view(np.uint8), times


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
        first, times = deals.places == 1, deals.times[:, 0]
        alone = first.sum(axis=2, keepdims=True) == 1
        add_at(self.outright_wins, deals.bots, times * (first & alone).sum(axis=0))
        for place, by_bot in enumerate(self.places.T, start=1):
            taken = times * (deals.places == place).sum(axis=0)
            np.add.at(by_bot, deals.bots.ravel(), taken.ravel())

        points = 2 * deals.wins + deals.ties
        games = deals.wins + deals.ties + deals.losses
        for total, of_one_deal in (
            (self.wins, deals.wins),
            (self.ties, deals.ties),
            (self.deals, np.ones_like(games)),
            (self.points_by_points, points * points),
            (self.points_by_games, points * games),
            (self.games_by_games, games * games),
        ):
            add_at(total, deals.pairs, deals.times * of_one_deal)


def add_at(total: Counts | Floats, flat_index: Counts, values: Counts | Floats) -> None:
    # np.add.at is fast only in one dimension.
    np.add.at(total.reshape(-1), flat_index.ravel(), values.ravel())
