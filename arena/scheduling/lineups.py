"""Which bots share a table. docs/schedule.md describes the result."""

from collections.abc import Collection, Iterator, Sequence
from hashlib import sha256
from itertools import combinations
from math import comb

Names = tuple[str, ...]
Lineups = Collection[Names]


def choose_lineups(
    bots: Sequence[str], sides: int, limit: int, seed: str, kept: Collection[Names] = ()
) -> Lineups:
    """The lineups to play, each a sorted tuple of names.

    `kept` is what an earlier run planned. A sample keeps those and adds to them.
    """
    names = sorted(bots)
    if sides == 2:
        return _Pairs(names)
    lineups: Iterator[Names]
    if comb(len(names), sides) <= limit:
        lineups = combinations(names, sides)
    else:
        from arena.scheduling.sampling import balanced_sample

        lineups = balanced_sample(names, sides, limit, seed, kept)
    # Shuffled, so that a partial tournament has met every bot. The order ignores `kept`, so a
    # resumed run goes on as it began.
    return sorted(lineups, key=lambda lineup: _shuffle_key(seed, lineup))


def _shuffle_key(seed: str, lineup: Names) -> bytes:
    return sha256("\0".join(("order", seed, *lineup)).encode(errors="surrogatepass")).digest()


class _Pairs(Collection[Names]):
    """Every pair, made on demand, in rounds in which each bot plays once."""

    def __init__(self, names: list[str]) -> None:
        self._names = names

    def __len__(self) -> int:
        return comb(len(self._names), 2)

    def __contains__(self, lineup: object) -> bool:
        return any(pair == lineup for pair in self)

    def __iter__(self) -> Iterator[Names]:
        # The circle method: an odd number of bots stand in a ring and pair off across it. The
        # one left over rests, or meets the last bot if the field is even.
        names = self._names
        ring = len(names) - 1 + len(names) % 2
        for spare in range(ring):
            if ring < len(names):
                yield names[spare], names[ring]
            for step in range(1, ring // 2 + 1):
                first, second = sorted(((spare - step) % ring, (spare + step) % ring))
                yield names[first], names[second]
