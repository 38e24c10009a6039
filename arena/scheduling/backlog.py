"""Which games a stage lacks. They are counted and found on demand: no list of them is made."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from heapq import merge
from itertools import chain, count, groupby, islice, pairwise, takewhile
from typing import NamedTuple

from arena.scheduling.batches import BATCH_DEALS, STAGE_BATCH_DEALS, Batch, spans
from arena.scheduling.lineups import Names
from arena.store import LEAGUE, Lineup, ResultsWriter
from arena.store.seeds import form_again

# The first deal and length of each of a lineup's stored batches. Most lineups have the same.
_Shape = tuple[tuple[int, int], ...]
_ENDLESS = 2**62  # deals


class Schedule(NamedTuple):
    """Who is to play whom. Each of `lineups` names all the bots of its table."""

    lineups: Collection[Names]
    versions: Mapping[str, str]  # by name
    allotted: Mapping[Names, int] | None = None  # the most deals for each, whatever a plan says

    def has_bots_of(self, lineup: Lineup) -> bool:
        return tuple(map(self.versions.get, lineup.bots)) == lineup.versions


@dataclass
class Work:
    games: int
    by_bot: Counter[str]  # games, once for each side that it plays
    deals: int  # the most that one lineup lacks

    def copy(self) -> "Work":
        return Work(self.games, self.by_bot.copy(), self.deals)

    def subtract(self, bots: Names, games: int) -> None:
        self.games -= games
        for bot in bots:
            self.by_bot[bot] -= games


class Backlog:
    """What a schedule lacks, when this is made. A *level* is a number of deals for every lineup."""

    def __init__(self, schedule: Schedule, store: ResultsWriter) -> None:
        self.schedule, self.store, self.sides = schedule, store, store.config.rules.sides
        self.in_league = store.stage == LEAGUE
        self.batch_deals = BATCH_DEALS if self.in_league else STAGE_BATCH_DEALS
        self._stored = {frozenset(bots): shape for bots, shape in store.counting_deals()}
        shapes = Counter(self._stored.values())
        self.stored_games = sum(n * deals for shape, n in shapes.items() for _, deals in shape)

        self._lineups: Counter[_Shape] = Counter()
        self._seats: defaultdict[_Shape, Counter[str]] = defaultdict(Counter)
        for shape, alike in groupby(schedule.lineups, self._shape):
            while lineups := list(islice(alike, 4096)):
                self._lineups[shape] += len(lineups)
                self._seats[shape].update(chain.from_iterable(lineups))

    @property
    def level(self) -> int:
        """The one that every lineup has reached."""
        ends = {first + deals for shape in self._lineups for first, deals in shape}
        return max((end for end in ends if not self.work(range(end)).games), default=0)

    @property
    def highest_level(self) -> int:
        return max((first + deals for shape in self._lineups for first, deals in shape), default=0)

    def games_at(self, level: int) -> int:
        """How many will count once every lineup has reached it."""
        return self.stored_games + self.work(range(level)).games

    def work(self, deals: range) -> Work:
        games = most = 0
        by_bot: Counter[str] = Counter()
        for shape, lineups in self._lineups.items():
            if lacking := self._lacking(shape, deals):
                games, most = games + lacking * lineups, max(most, lacking)
                by_bot.update({bot: lacking * seats for bot, seats in self._seats[shape].items()})
        return Work(games, by_bot, -(-most // self.sides))

    def spans(self, deals: range) -> Iterator[range]:
        """Cuts them at the stage's bounds. Outside the league all lineups share every bound."""
        bounds: Iterable[int] = (span.start for span in spans(deals.stop))
        if not self.in_league:
            bounds = merge(count(0, STAGE_BATCH_DEALS), sorted(self.store.batch_bounds()))
        inner = (bound for bound in takewhile(deals.stop.__gt__, bounds) if bound > deals.start)
        ends = chain([deals.start], inner, [deals.stop])
        return filter(None, (range(start, stop) for start, stop in pairwise(ends)))

    def unfinished(self, deals: range) -> Iterator[Names]:
        """The lineups that lack any of these deals."""
        lacking = cache(lambda shape: self._lacking(shape, deals))
        if any(map(lacking, self._lineups)):
            yield from (names for names in self.schedule.lineups if lacking(self._shape(names)))

    def missing(
        self, lineups: Iterable[Names], deals: range, in_hand: Collection[Batch] = ()
    ) -> Iterator[Batch]:
        """Each run of these deals that is neither stored by now nor `in_hand`, however long."""
        seed, kind = self.store.seed, self.store.stage.kind
        for names in lineups:
            versions = tuple(self.schedule.versions[name] for name in names)
            lineup, secret = form_again(seed, kind, Lineup("", names, versions))
            taken = self.store.stored_deals(lineup.id)
            taken += [(batch.rotation, batch.deals) for batch in in_hand if batch.lineup == lineup]
            wanted = range(deals.start, min(deals.stop, self._most(names)))
            for rotation in range(self.sides):
                for gap in _gaps(wanted, [own for turn, own in taken if turn == rotation]):
                    yield Batch(lineup, secret, rotation, gap)

    def _shape(self, names: Names) -> _Shape:
        """Deals that it is not to have stand as stored, in every rotation."""
        stored = self._stored.get(frozenset(names), ())
        if self.schedule.allotted is None:
            return stored
        return stored + ((self._most(names), _ENDLESS),) * self.sides

    def _most(self, names: Names) -> int:
        return _ENDLESS if self.schedule.allotted is None else self.schedule.allotted[names]

    def _lacking(self, shape: _Shape, deals: range) -> int:
        overlaps = (range(max(at, deals.start), min(at + n, deals.stop)) for at, n in shape)
        return len(deals) * self.sides - sum(map(len, overlaps))


def _gaps(deals: range, taken: list[range]) -> Iterator[range]:
    start = deals.start
    for one in sorted(taken, key=lambda one: one.start):
        if gap := range(start, min(one.start, deals.stop)):
            yield gap
        start = max(start, one.stop)
    if start < deals.stop:
        yield range(start, deals.stop)
