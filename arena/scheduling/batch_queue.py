"""The order in which batches are handed out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from arena.scheduling.batches import Batch, BatchProgress
from arena.store import StoredBatch

LOOKAHEAD = 64  # batches; where there are more to come, no one of them is much of the work


class BatchQueue:
    """Takes the schedule's next few batches in a better order, and still early deals first.

    A lineup's first rotation goes before other lineups' later ones, so that the pace of each is
    soon known. Then the longest goes first, so that the cores finish together.
    """

    def __init__(self, batches: Iterable[Batch], split: Callable[[Batch], Iterable[Batch]]) -> None:
        self._later, self._split = iter(batches), split
        self._in_hand: dict[tuple[str, int, int], Batch] = {}
        self.upcoming = list(islice(self._later, LOOKAHEAD))
        self.sort({})

    def __iter__(self) -> Iterator[Batch]:
        while self.upcoming:
            self.upcoming += islice(self._later, 1)
            for part in self._split(self.upcoming.pop(0)):
                self._in_hand[part.lineup.id, part.rotation, part.deals.start] = part
                yield part

    @property
    def in_hand(self) -> int:
        """How many are handed out and not yet stored."""
        return len(self._in_hand)

    def sort(self, game_seconds: Mapping[str, float]) -> None:
        """`game_seconds` is by the lineup's id."""
        self.upcoming.sort(
            key=lambda b: (b.deals.stop, b.rotation > 0, -game_seconds.get(b.lineup.id, 0))
        )

    def waiting(self, running: Sequence[BatchProgress]) -> list[Batch]:
        """The next ones to begin, in order. A runner may hold some of them already."""
        begun = {progress.batch for progress in running}
        return [batch for batch in self._in_hand.values() if batch not in begun] + self.upcoming

    def note_stored(self, batch: StoredBatch) -> None:
        del self._in_hand[batch.lineup.id, batch.rotation, batch.first_deal]
