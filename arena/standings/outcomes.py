"""The places of all games, a byte for each side, arranged by deal."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.store import LineupTally

Counts = NDArray[np.int64]
Floats = NDArray[np.float64]
Places = NDArray[np.uint8]  # rotation x deal x side

_DEALS_AT_ONCE = 2048  # keeps the working arrays small, however many games there are
_DEALS_COMPARED = 16 * _DEALS_AT_ONCE
_LINEUPS_AT_ONCE = 256
_NOT_PLAYED = 0  # in place of a place


class Deals(NamedTuple):
    """Some deals, each with its games in all rotations. Pairwise arrays are deal x side x side."""

    bots: Counts  # deal x side
    places: Places
    times: Counts  # deal x 1 x 1: how many deals of its lineup it stands for, which went alike
    weight: Floats  # deal x 1 x 1: what each of those is worth as evidence
    pairs: Counts  # the index of two sides' bots in a flattened bots x bots matrix
    wins: Counts  # games in which the one side finished ahead of the other
    ties: Counts


class Outcomes:
    """The stored games among `names`. Bots are numbered by their position there."""

    def __init__(self, names: Sequence[str], lineups: Iterable[LineupTally]) -> None:
        self.bots = len(names)
        self.sides = 2
        self.games = 0
        self.worth = 0.0  # in different games
        self.lineups = 0
        self.stalls, self.faults, self.turns = np.zeros((3, self.bots), np.int64)
        self.seconds = np.zeros(self.bots)
        self._members = array("q")  # lineup x side
        self._deals = array("q")  # of each lineup
        self._weights = array("d")  # of each lineup
        self._rotations: list[bytearray] = []  # each is deal x side

        numbers = {name: number for number, name in enumerate(names)}
        known = set(names).issuperset
        among = (tally for tally in lineups if known(tally.bots))
        while some := list(islice(among, _LINEUPS_AT_ONCE)):
            self._add(some, [numbers[name] for tally in some for name in tally.bots])

    def _add(self, tallies: list[LineupTally], members: list[int]) -> None:
        sides = self.sides = len(tallies[0].bots)
        self._rotations = self._rotations or [bytearray() for _ in range(sides)]
        for rotation, places in enumerate(self._rotations):
            places += b"".join([tally.places[rotation] for tally in tallies])
        self._members.extend(members)
        self._deals.extend([len(tally.places[0]) // sides for tally in tallies])
        self.games += sum([tally.games for tally in tallies])
        self._weights.extend([tally.weight for tally in tallies])
        self.worth += sum([tally.games * tally.weight for tally in tallies])
        self.lineups += len(tallies)
        bots, usage = np.array(members), [used for tally in tallies for used in tally.usage]
        for total, figures in (
            (self.turns, [used.turns for used in usage]),
            (self.seconds, [used.cpu + used.asleep for used in usage]),
            (self.stalls, np.repeat([tally.stalls for tally in tallies], sides)),
            (self.faults, [faults for tally in tallies for faults in tally.faults]),
        ):
            np.add.at(total, bots, np.array(figures, total.dtype))

    @property
    def has_repeats(self) -> bool:
        return self.worth < self.games

    def deals(self) -> Iterator[Deals]:
        members = np.frombuffer(self._members, np.int64).reshape(-1, self.sides)
        others = ~np.eye(self.sides, dtype=bool)
        for lineups, all_places, times in self._merged if self.sides == 2 else self._all_deals():
            begun = np.flatnonzero(all_places[:, :, 0].any(axis=0))
            for start in range(0, len(begun), _DEALS_AT_ONCE):
                some = begun[start : start + _DEALS_AT_ONCE]
                bots, places = members[lineups[some]], all_places[:, some]
                mine, theirs = places[..., :, None], places[..., None, :]
                yield Deals(
                    bots,
                    places,
                    times[some, None, None],
                    np.frombuffer(self._weights)[lineups[some], None, None],
                    pairs=bots[:, :, None] * self.bots + bots[:, None, :],
                    wins=(mine < theirs).sum(axis=0),
                    ties=((mine == theirs) & (mine != _NOT_PLAYED) & others).sum(axis=0),
                )

    def sum_by_pair(self, figure: Callable[[Deals], Floats]) -> Floats:
        """Rounded, so that a thousand thousandths are exactly one."""
        total = np.zeros((self.bots, self.bots))
        for deals in self.deals():
            add_at(
                total, deals.pairs, np.broadcast_to(deals.times * figure(deals), deals.wins.shape)
            )
        return total.round(6)

    @cached_property
    def _merged(self) -> list[tuple[Counts, Places, Counts]]:
        """Between two sides a deal has few endings, so a lineup's like deals can stand as one."""
        return [_merge_alike(lineups, places) for lineups, places, _ in self._all_deals()]

    def _all_deals(self) -> Iterator[tuple[Counts, Places, Counts]]:
        """Lineups, places and how often they occur."""
        if not self.games:
            return
        ends = np.frombuffer(self._deals, np.int64).cumsum()
        rotations = [np.frombuffer(r, np.uint8).reshape(-1, self.sides) for r in self._rotations]
        for start in range(0, ends[-1], _DEALS_COMPARED):
            stop = start + _DEALS_COMPARED
            places = np.stack([rotation[start:stop] for rotation in rotations])
            first, last = ends.searchsorted([start, stop], side="right")
            lengths = np.diff(ends[first : last + 1].clip(max=stop), prepend=start)
            lineups = np.arange(first, first + len(lengths)).repeat(lengths)
            yield lineups, places, np.ones_like(lineups)


def _merge_alike(lineups: Counts, places: Places) -> tuple[Counts, Places, Counts]:
    """For two sides, where a deal's lineup and its four places fit in one number."""
    one, other = places.view(np.uint16)[..., 0].astype(np.int64)
    keys, times = np.unique(lineups << 32 | one << 16 | other, return_counts=True)
    games = np.stack([keys >> 16, keys]).astype(np.uint16)
    return keys >> 32, games[..., None].view(np.uint8), times


class Evidence(NamedTuple):
    """Three of the `Totals`, with each game at its weight."""

    wins: Counts | Floats
    ties: Counts | Floats
    deals: Counts | Floats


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
        self.evidence = Evidence(self.wins, self.ties, self.deals)
        if outcomes.has_repeats:
            self.evidence = Evidence(
                outcomes.sum_by_pair(lambda deals: deals.weight * deals.wins),
                outcomes.sum_by_pair(lambda deals: deals.weight * deals.ties),
                outcomes.sum_by_pair(lambda deals: deals.weight),
            )

    def _add(self, deals: Deals) -> None:
        first, times = deals.places == 1, deals.times[:, 0]
        alone = first.sum(axis=2, keepdims=True) == 1
        add_at(self.outright_wins, deals.bots, times * (first & alone).sum(axis=0))
        for place, by_bot in enumerate(self.places.T, start=1):
            taken = times * (deals.places == place).sum(axis=0)
            np.add.at(by_bot, deals.bots.ravel(), taken.ravel())

        points = 2 * deals.wins + deals.ties
        games = deals.wins + deals.ties + deals.wins.swapaxes(1, 2)  # won, tied and lost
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
