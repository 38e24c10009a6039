"""A sample of lineups in which all bots, and all pairs of bots, meet about equally often.

Only integers and SHAKE-256 decide anything here, so a seed gives the same sample everywhere.
"""

from collections.abc import Collection, Iterator
from hashlib import shake_256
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
    newcomers = np.flatnonzero(sample.played == 0)

    while len(sample.lineups) < limit:
        sample.grow()
    sample.level(fixed)

    # A share is the field's mean. Uncapped, every newcomer would raise the mean for the next, and
    # a ladder that began with most combinations would go on playing most of them at any size.
    largest_share = 2 * ceil(limit * sides / len(names))
    while len(sample.lineups) < comb(len(names), sides):
        share = min(len(sample.lineups) * sides // len(names), largest_share)
        if sample.is_linked() and (sample.played[newcomers] >= share).all():
            break
        sample.grow()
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

    def grow(self) -> None:
        """Add the unused lineup of the bots that have played, and met each other, least."""
        noise = shake_256(b"sample %d %b" % (len(self.lineups), self._seed))
        dice = np.frombuffer(noise.digest(2 * len(self.played)), "<u2")
        cost = self.played * _PER_LINEUP_PLAYED + dice
        self.add(next(self._unused((), cost, np.ones(len(cost), bool))))

    def level(self, fixed: Collection[Members]) -> None:
        """Hand seats from busy bots to idle ones, which is needed once few lineups are unused."""
        while exchange := next(self._exchanges(fixed), None):
            old, new = exchange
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

    def _exchanges(self, fixed: Collection[Members]) -> Iterator[tuple[Members, Members]]:
        for idle in map(int, np.argsort(self.played, kind="stable")):
            busy = set(np.flatnonzero(self.played > self.played[idle] + 1).tolist())
            if not busy:
                return
            for old in self.lineups:
                if idle not in old and old not in fixed:
                    for leaver in sorted(busy.intersection(old)):
                        new = tuple(sorted({*old, idle} - {leaver}))
                        if new not in self.lineups:
                            yield old, new

    def _count(self, members: Members, change: int) -> None:
        self.played[list(members)] += change
        self._met[np.ix_(members, members)] += change

    def _link(self, members: Members) -> None:
        for member in members[1:]:
            self._group[self._group == self._group[member]] = self._group[members[0]]
