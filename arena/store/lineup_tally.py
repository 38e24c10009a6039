"""All of a lineup's batches in one, which is what ratings, reports and plans are made from."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

from msgspec import Struct

from arena.records import UsageTotals
from arena.store.model import Tally


class LineupTally(Struct, array_like=True, gc=False):
    """`faults`, `usage` and the columns of `places` follow `bots`."""

    lineup: str
    bots: tuple[str, ...]
    games: int
    spans: tuple[tuple[int, int], ...]  # the first deal and length of each batch
    places: list[bytes]  # by rotation: deals x sides, with zeros for a game that is not played
    stalls: int
    faults: list[int]
    usage: list[UsageTotals]


def by_lineup(tallies: Iterable[Tally]) -> Iterator[LineupTally]:
    """Those of one lineup must come together."""
    for (lineup, bots), group in groupby(tallies, attrgetter("lineup", "bots")):
        batches, sides = list(group), len(bots)
        spans = tuple([(batch.first_deal, batch.deals) for batch in batches])
        rotations = [bytearray(max(map(sum, spans)) * sides) for _ in bots]
        total = LineupTally(lineup, bots, 0, spans, [], 0, [0] * sides, [])
        total.usage = [UsageTotals() for _ in bots]
        for _, _, rotation, first_deal, deals, places, stalled, faulted, usage in batches:
            at = first_deal * sides
            rotations[rotation][at : at + len(places)] = places
            total.games += deals
            total.stalls += stalled.count(1)
            for side, used in enumerate(usage):
                total.usage[side].add(used)
            if 1 in faulted:
                for side in range(sides):
                    total.faults[side] += faulted[side::sides].count(1)
        total.places = list(map(bytes, rotations))
        yield total
