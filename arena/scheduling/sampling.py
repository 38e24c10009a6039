"""A sample of lineups in which all bots, and all pairs of bots, meet about equally often.

Only integers and SHAKE-256 decide anything here, so a seed gives the same sample everywhere.
With 40 bots at 4 seats and 260 lineups, every bot is in 26, over 99% of the pairs meet, and none
more than 4 times. A 41st bot then brings 28 lineups.
"""

from collections.abc import Collection, Iterator
from hashlib import shake_256
from itertools import combinations, permutations
from math import ceil, comb

import numpy as np
from numpy.typing import NDArray

Members = tuple[int, ...]

# What speaks against seating a bot, from the weightiest reason down. The lowest 16 bits are dice.
_ALREADY_LINKED = 1 << 60
_PER_LINEUP_PLAYED = 1 << 38
_PER_MEETING = 1 << 16


def balanced_sample(
    names: list[str], sides: int, limit: int, seed: str, kept: Collection[tuple[str, ...]]
) -> Iterator[tuple[str, ...]]:
    """`kept` and more: `limit` lineups, or what it takes to link the field and serve newcomers."""
    index = {name: number for number, name in enumerate(names)}
    sample = _Sample(len(names), sides, seed)
    for lineup in kept:
        if len(lineup) == sides and all(name in index for name in lineup):
            sample.add(tuple(sorted(index[name] for name in lineup)))
    fixed = set(sample.lineups)
    newcomers = sample.played == 0

    while len(sample.lineups) < limit:
        sample.grow(newcomers)
    if newcomers.all() or not newcomers.any():  # or it would undo the mixing of old and new
        sample.even_out(fixed)

    # A share is the field's mean. Uncapped, every newcomer would raise the mean for the next, and
    # a ladder that began with most combinations would go on playing most of them at any size.
    largest_share = 2 * ceil(limit * sides / len(names))
    while len(sample.lineups) < comb(len(names), sides):
        share = min(len(sample.lineups) * sides // len(names), largest_share)
        if sample.is_linked() and (sample.played[newcomers] >= share).all():
            break
        sample.grow(newcomers)
    return (tuple(names[member] for member in members) for members in sample.lineups)


class _Sample:
    def __init__(self, bots: int, sides: int, seed: str) -> None:
        self.lineups: dict[Members, None] = {}
        self.played = np.zeros(bots, np.int64)
        self._sides = sides
        self._seed = seed.encode(errors="surrogatepass")
        self._met = np.zeros((bots, bots), np.int32)
        self._group = np.arange(bots)  # equal for bots that a chain of lineups links

    def is_linked(self) -> bool:
        return bool((self._group == self._group[0]).all())

    def add(self, members: Members) -> None:
        if members not in self.lineups:
            self.lineups[members] = None
            self._count(members, +1)
            self._link(members)

    def grow(self, newcomers: NDArray[np.bool_]) -> None:
        """Add the unused lineup of the bots that have played, and met each other, least."""
        noise = shake_256(b"sample %d %b" % (len(self.lineups), self._seed))
        dice = np.frombuffer(noise.digest(2 * len(self.played)), "<u2")
        played = self.played
        if not newcomers.all():
            # Only the idlest newcomer goes ahead of the old bots, or newcomers would fill whole
            # tables and never be measured against the field.
            played = np.maximum(played, played[~newcomers].min())
            played[(self.played * _PER_LINEUP_PLAYED + dice).argmin()] = 0
        cost = played * _PER_LINEUP_PLAYED + dice
        self.add(next(self._unused((), cost, np.ones(len(cost), bool))))

    def even_out(self, fixed: Collection[Members]) -> None:
        """Mend what the last picks of each round, which leave `grow` no choice, have spoilt."""
        for changes in (self._handovers, self._trades):
            while replacements := next(changes(fixed), None):
                for old, new in replacements.items():
                    del self.lineups[old]
                    self._count(old, -1)
                    self.add(new)
        self._group = np.arange(len(self.played))
        for members in self.lineups:
            self._link(members)

    def _unused(
        self, seated: Members, cost: NDArray[np.int64], free: NDArray[np.bool_]
    ) -> Iterator[Members]:
        """Every unused lineup that completes `seated` from the `free` bots, likeliest first."""
        if len(seated) == self._sides:
            if (members := tuple(sorted(seated))) not in self.lineups:
                yield members
            return
        free = free.copy()
        while (candidates := np.flatnonzero(free)).size:
            bot = int(candidates[cost[candidates].argmin()])
            free[bot] = False
            beside = cost + self._met[bot].astype(np.int64) ** 2 * _PER_MEETING
            beside[self._group == self._group[bot]] |= _ALREADY_LINKED
            yield from self._unused((*seated, bot), beside, free)

    def _handovers(self, fixed: Collection[Members]) -> Iterator[dict[Members, Members]]:
        """Ways to give an idle bot the seat of one that has two or more lineups beyond it."""
        for idle in np.argsort(self.played, kind="stable").tolist():
            busy = set(np.flatnonzero(self.played > self.played[idle] + 1).tolist())
            if not busy:
                return
            for old in self.lineups:
                if idle not in old and old not in fixed:
                    for leaver in sorted(busy.intersection(old)):
                        if (new := _swap(old, leaver, idle)) not in self.lineups:
                            yield {old: new}

    def _trades(self, fixed: Collection[Members]) -> Iterator[dict[Members, Members]]:
        """Ways for two lineups to swap a bot, so that a pair that meets too often is parted."""
        most = ceil(len(self.lineups) * comb(self._sides, 2) / comb(len(self.played), 2)) + 1
        loose = [members for members in self.lineups if members not in fixed]
        for crowded in loose:
            for a in [a for a, b in permutations(crowded, 2) if self._met[a, b] > most]:
                for other in filter(set(crowded).isdisjoint, loose):
                    for b in other:
                        trade = {crowded: _swap(crowded, a, b), other: _swap(other, b, a)}
                        if self._spreads_pairs(trade):
                            yield trade

    def _spreads_pairs(self, trade: dict[Members, Members]) -> bool:
        """Whether it lowers the sum of squared meetings, which cannot fall for ever."""
        before = {pair for old in trade for pair in combinations(old, 2)}
        after = {pair for new in trade.values() for pair in combinations(new, 2)}
        gained = sum(self._met.item(pair) + 1 for pair in after - before)
        lost = sum(self._met.item(pair) for pair in before - after)
        return gained < lost and not any(new in self.lineups for new in trade.values())

    def _count(self, members: Members, change: int) -> None:
        self.played[list(members)] += change
        self._met[np.ix_(members, members)] += change

    def _link(self, members: Members) -> None:
        for member in members[1:]:
            self._group[self._group == self._group[member]] = self._group[members[0]]


def _swap(members: Members, leaver: int, joiner: int) -> Members:
    return tuple(sorted({*members, joiner} - {leaver}))
