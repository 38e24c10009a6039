"""What games are worth as evidence, when some are the same game again. See docs/ratings.md."""

from collections import Counter
from collections.abc import Hashable, Iterable

from arena.text import plural

MOSTLY_REPEATS = 0.5  # a weight below this is worth a warning
ONLY_REPEATS = 0.1  # from this weight down, all further deals would add about a tenth at most
REMEDY = "To vary the games, start each with N random moves: give --opening N, or a larger N"


class Repeats:
    """If the average game has been played ten times, each weighs a tenth (Kish's sample size)."""

    def __init__(self) -> None:
        self._times: Counter[tuple[Hashable, int]] = Counter()
        self._games = self._squares = 0

    def add(self, seats: Hashable, checksums: Iterable[int]) -> None:
        """The same moves are another game if `seats` says that other bots made them."""
        for checksum in checksums:
            self._squares += 2 * self._times[seats, checksum] + 1
            self._times[seats, checksum] += 1
            self._games += 1

    @property
    def weight(self) -> float:
        return self._games / self._squares if self._games else 1.0


def counted_as(worth: float) -> str:
    return f"Repeats are no fresh evidence, so the games count as {plural(round(worth), 'game')}."
