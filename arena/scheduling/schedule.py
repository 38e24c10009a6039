"""Which games a stage lacks, and the batches that they are played in. No list of them is made."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from heapq import merge
from itertools import chain, count, groupby, islice, pairwise, takewhile
from typing import NamedTuple

from arena.scheduling.batches import Batch, spans
from arena.scheduling.lineups import Names
from arena.store import LEAGUE, Lineup, Results

STAGE_BATCH_DEALS = 20  # outside the league, so that an interruption costs little with slow bots

_Stored = tuple[tuple[int, int], ...]  # the first deal and length of each of a lineup's batches


class Schedule(NamedTuple):
    """Each of `lineups` names all the bots of its table. `form` gives its lineup and secret."""

    lineups: Collection[Names]
    form: Callable[[Names], tuple[Lineup, bytes]]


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

    def __init__(self, schedule: Schedule, results: Results) -> None:
        self._schedule, self._results = schedule, results
        self._sides = results.config.rules.sides
        self._stored = {frozenset(bots): shape for bots, shape in results.counting_deals()}
        shapes = Counter(self._stored.values())
        self.stored_games = sum(n * deals for shape, n in shapes.items() for _, deals in shape)

        self._lineups: Counter[_Stored] = Counter()
        self._seats: defaultdict[_Stored, Counter[str]] = defaultdict(Counter)
        for shape, alike in groupby(schedule.lineups, self._shape):
            while lineups := list(islice(alike, 4096)):
                self._lineups[shape] += len(lineups)
                self._seats[shape].update(chain.from_iterable(lineups))

    @property
    def level(self) -> int:
        """The one that every lineup has reached."""
        ends = {first + deals for shape in self._lineups for first, deals in shape}
        return max((end for end in ends if not self.work(0, end).games), default=0)

    @property
    def highest_level(self) -> int:
        return max((first + deals for shape in self._lineups for first, deals in shape), default=0)

    def work(self, start: int, stop: int) -> Work:
        """What it takes to go from one level to another."""
        games = most = 0
        by_bot: Counter[str] = Counter()
        for shape, lineups in self._lineups.items():
            if lacking := self._lacking(shape, range(start, stop)):
                games, most = games + lacking * lineups, max(most, lacking)
                by_bot.update({bot: lacking * seats for bot, seats in self._seats[shape].items()})
        return Work(games, by_bot, -(-most // self._sides))

    def batches(self, start: int, stop: int) -> Iterator[Batch]:
        """Every lineup gets its early deals first, so that an unfinished run is still even."""
        for span in self._spans(start, stop):
            incomplete = {shape for shape in self._lineups if self._lacking(shape, span)}
            for names in self._schedule.lineups if incomplete else ():
                if self._shape(names) in incomplete:
                    lineup, secret = self._schedule.form(names)
                    stored = self._results.stored_deals(lineup.id)
                    for rotation in range(self._sides):
                        for gap in gaps(span, stored, rotation):
                            yield Batch(lineup, secret, rotation, gap)

    def _spans(self, start: int, stop: int) -> Iterator[range]:
        """Outside the league all lineups share their bounds, which a bot with a memory can feel."""
        bounds: Iterable[int] = (span.start for span in spans(stop))
        if self._results.stage != LEAGUE:
            bounds = merge(count(0, STAGE_BATCH_DEALS), sorted(self._results.batch_bounds()))
        inner = (bound for bound in takewhile(stop.__gt__, bounds) if bound > start)
        return filter(None, (range(*ends) for ends in pairwise(chain([start], inner, [stop]))))

    def _shape(self, names: Names) -> _Stored:
        return self._stored.get(frozenset(names), ())

    def _lacking(self, shape: _Stored, deals: range) -> int:
        overlaps = (range(max(at, deals.start), min(at + n, deals.stop)) for at, n in shape)
        return len(deals) * self._sides - sum(map(len, overlaps))


def gaps(span: range, stored: list[tuple[int, range]], rotation: int) -> Iterator[range]:
    start = span.start
    for taken in (deals for turn, deals in stored if turn == rotation):
        if gap := range(start, min(taken.start, span.stop)):
            yield gap
        start = max(start, taken.stop)
    if start < span.stop:
        yield range(start, span.stop)
