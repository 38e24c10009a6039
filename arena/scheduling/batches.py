"""A batch: the unit that is played, stored and resumed. Its description alone fixes its games."""

from collections.abc import Callable, Container, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import tee
from typing import NamedTuple, Protocol

from arena.referee.shipped import shipped_by_version
from arena.referee.table import Conditions, Playable, Table, has_function
from arena.store import Incident, Lineup, StoredBatch
from arena.store.seeds import deal_key, seating

# Long enough that starting the bots costs little, short enough to share out and to lose.
# The first hundred deals are halved, so that a default run keeps more cores busy.
BATCH_DEALS = 100
FIRST_BATCH_DEALS = 50
STAGE_BATCH_DEALS = 20  # outside the league, so that an interruption costs little with slow bots


class Batch(NamedTuple):
    lineup: Lineup
    secret: bytes
    rotation: int
    deals: range

    def keys_in(self, known: Container[str]) -> list[str]:
        """What a runner knows its bots by: their `version_key`, or else their names."""
        bots = zip(self.lineup.bots, self.lineup.versions, strict=True)
        return [key if (key := version_key(*bot)) in known else bot[0] for bot in bots]


class BatchProgress(NamedTuple):
    """How far a worker has come, as of its latest game's end. Tuples are by bot."""

    batch: Batch
    games: int = 0
    moves: tuple[int, ...] = ()
    seconds: tuple[float, ...] = ()
    unreported: float = 0.0  # seconds since then


Watcher = Callable[[Sequence[BatchProgress]], None]
WATCH_SECONDS = 0.5


class Runner(Protocol):
    @property
    def cores(self) -> int:
        """How many batches it plays at once."""

    def play(
        self, batches: Iterable[Batch], watch: Watcher = ...
    ) -> Generator[StoredBatch, None, None]:
        """Yields each batch once, in any order, and takes them no faster than it plays them.

        Every WATCH_SECONDS it calls `watch` with the batches that are under way. While any is,
        an iterator that has had no batch for an idle worker is asked again.
        """


def play_in_order(
    runner: Runner, batches: Iterable[Batch], watch: Watcher = lambda _: None
) -> Generator[StoredBatch, None, None]:
    """So that what is made of them is the same for any number of workers."""
    to_play, in_order = tee(batches)
    early: dict[tuple[Lineup, int, int], StoredBatch] = {}
    with closing(runner.play(to_play, watch)) as played:
        for batch in in_order:
            while (key := (batch.lineup, batch.rotation, batch.deals.start)) not in early:
                done = next(played)
                early[done.lineup, done.rotation, done.first_deal] = done
            yield early.pop(key)


def version_key(name: str, version: str) -> str:
    """For a runner in which two versions of a bot may play at once."""
    return f"{name} ({version[:16]})"


def spans(deals: int) -> Iterator[range]:
    """The bounds that no batch of the league crosses."""
    start = 0
    while start < deals:
        yield range(start, min(span_end(start), deals))
        start = span_end(start)


def span_end(deal: int) -> int:
    size = FIRST_BATCH_DEALS if deal < BATCH_DEALS else BATCH_DEALS
    return (deal // size + 1) * size


def play_batches(
    batches: Sequence[Batch],
    programs: Mapping[str, Playable],
    conditions: Conditions,
    report: Callable[[BatchProgress], None] = lambda _: None,
) -> list[StoredBatch]:
    """Raises HostError if the machine fails, and then nothing of them is kept."""
    return [_play_batch(batch, programs, conditions, report) for batch in batches]


def _play_batch(
    batch: Batch,
    programs: Mapping[str, Playable],
    conditions: Conditions,
    report: Callable[[BatchProgress], None],
) -> StoredBatch:
    sides = conditions.rules.sides
    records, incidents, differences = [], [], []
    report(BatchProgress(batch))
    players = [
        (name in conditions.baselines and shipped_by_version().get(version)) or programs[name]
        for name, version in zip(batch.lineup.bots, batch.lineup.versions, strict=True)
    ]
    with Table(players, conditions) as table:
        for deal in batch.deals:
            seated = seating(sides, deal, batch.rotation)
            record, diagnostics = table.play(deal_key(batch.secret, deal), seated)
            records.append(record)
            differences.append(table.differences[:])
            incidents += [
                Incident(deal, seated[fault.seat % sides], fault, why)
                for fault, why in zip(record.faults, diagnostics, strict=True)
            ]
            moves = tuple(used.turns for used in table.spending)
            seconds = tuple(used.cpu + used.asleep for used in table.spending)
            report(BatchProgress(batch, len(records), moves, seconds))
    played = StoredBatch.pack(
        batch.lineup,
        batch.rotation,
        batch.deals.start,
        "off" if any(map(has_function, players)) else conditions.sandbox.name,
        records,
        table.spending,
        incidents,
    )
    return played._replace(differences=differences) if any(differences) else played
