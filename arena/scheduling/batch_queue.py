"""The size of batches, and the order in which they are handed out.

Batches wait in *lines*, which are filled on demand. Most plans need one. In it every lineup gets
its early deals before any gets its later ones, so that an unfinished run is still even.

A plan with `first_deals` is for a field that keeps changing, where nobody may be kept waiting. Each
bot that lacks its first deals has a line, and one more holds all later deals. Lineups with a slow
bot have the same lines again, and only some of the cores.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from math import inf
from typing import NamedTuple

from arena.scheduling.backlog import Backlog
from arena.scheduling.batches import Batch, BatchProgress, span_end
from arena.scheduling.lineups import Names
from arena.scheduling.pace import Pace
from arena.store import StoredBatch

LOOKAHEAD = 64  # batches; where there are more to come, no one of them is much of the work
_FIRST_DEALS_WEIGHT = 3  # how many times as much time they get as all other games
_OVERDUE_SECONDS = 10.0  # after which a batch that should have been short counts as slow

_Key = tuple[str, int, int]  # a batch's lineup, rotation and first deal


class Plan(NamedTuple):
    backlog: Backlog
    deals: range  # that each lineup is to have
    batch_seconds: float = inf  # a batch of the league is cut to about this, or to one game
    first_deals: int = 0  # of every lineup, which go ahead of all others


@dataclass(eq=False)
class _Line:
    batches: Iterator[Batch]
    slow: bool = False
    newcomer: str | None = None  # whose first deals these are
    seconds: float = 0.0  # of the batches that it has handed out


class BatchQueue(Iterator[Batch]):
    """Hands out each missing game once. Unlike a generator, it may have more after it had none."""

    plan: Plan

    def __init__(self, pace: Pace) -> None:
        self.cores = 1  # that a plan with `first_deals` may use. The runner must have some to spare
        self.in_hand: dict[_Key, Batch] = {}
        self._pace = pace
        self._lines: list[_Line] = []
        self._upcoming: list[Batch] = []
        self._slow_bots: set[str] = set()
        self._slow_in_hand: set[_Key] = set()
        # For slow and for quick lines: by how many seconds first deals have passed their share.
        self._lead = {False: 0.0, True: 0.0}
        self._last_turns: dict[Names, int] = {}
        self._turns = count(1)

    def follow(self, plan: Plan) -> None:
        self.plan, backlog = plan, plan.backlog
        if plan.first_deals:
            self._slow_bots = self._find_slow_bots()
            self._lines = [*self._newcomers_lines(), *self._later_lines()]
        else:
            by_span = (self._batches(backlog.unfinished(s), s) for s in backlog.spans(plan.deals))
            self._lines = [_Line(chain.from_iterable(by_span))]
            self._upcoming = list(islice(self._lines[0].batches, LOOKAHEAD))
            self._sort_upcoming()

    def update(self, running: Sequence[BatchProgress]) -> None:
        """Call this whenever the pace has been updated."""
        self._sort_upcoming()
        if self.plan.first_deals:
            for progress in running:
                if sum(progress.seconds) + progress.unreported > _OVERDUE_SECONDS:
                    self._slow_in_hand.add(_key(progress.batch))
            if self._find_slow_bots() != self._slow_bots:
                self.follow(self.plan)

    def __next__(self) -> Batch:
        if self._upcoming:
            self._upcoming += islice(self._lines[0].batches, 1)
            return self._hand_out(self._upcoming.pop(0))
        for slow in self._speeds_with_room():
            if batch := self._take(slow):
                return batch
        raise StopIteration

    def waiting(self) -> list[Batch]:
        """The next ones to begin, in order. A runner may hold some of them already."""
        begun = {_key(progress.batch) for progress in self._pace.running}
        return [batch for key, batch in self.in_hand.items() if key not in begun] + self._upcoming

    def note_stored(self, batch: StoredBatch) -> None:
        del self.in_hand[key := (batch.lineup.id, batch.rotation, batch.first_deal)]
        self._slow_in_hand.discard(key)

    def _hand_out(self, batch: Batch) -> Batch:
        self.in_hand[_key(batch)] = batch
        return batch

    def _sort_upcoming(self) -> None:
        """A lineup's first rotation goes before other lineups' later ones, so that the pace of each
        is soon known. Then the longest goes first, so that the cores finish together."""
        game = self._pace.lineup_seconds(self._upcoming)
        self._upcoming.sort(key=lambda b: (b.deals.stop, b.rotation > 0, -game[b.lineup.id]))

    def _batches(self, lineups: Iterable[Names], deals: range) -> Iterator[Batch]:
        """What is left of a batch that was cut waits until the other lineups have had a turn."""
        in_hand = [batch for batch in self.in_hand.values() if batch.deals.stop > deals.start]
        uncut: Iterable[Batch] = self.plan.backlog.missing(lineups, deals, in_hand)
        while uncut:
            rests = []
            for batch in uncut:
                size = self._size_of(batch)
                yield batch._replace(deals=batch.deals[:size])
                if rest := batch.deals[size:]:
                    rests.append(batch._replace(deals=rest))
            uncut = rests

    def _size_of(self, batch: Batch) -> int:
        if self.plan.batch_seconds == inf or not self.plan.backlog.in_league:
            return len(batch.deals)
        in_time = int(self.plan.batch_seconds / self._pace.game_seconds(batch.lineup.bots))
        return min(max(in_time, 1), span_end(batch.deals.start) - batch.deals.start)

    # The rest serves plans with `first_deals`.

    def _newcomers_lines(self) -> Iterator[_Line]:
        """A lineup belongs to its bot that lacks most. A line's time outlasts the plan, or a bot
        that is replaced again and again would always be ahead of the others."""
        deals = self.plan.deals[: self.plan.first_deals]
        lineups = list(self.plan.backlog.unfinished(deals))
        lacking, by_line = Counter(chain.from_iterable(lineups)), defaultdict(list)
        for names in lineups:
            by_line[self._is_slow(names), max(names, key=lacking.__getitem__)].append(names)
        had = {(line.slow, line.newcomer): line.seconds for line in self._lines}
        for (slow, bot), own in by_line.items():
            yield _Line(self._batches(own, deals), slow, bot, had.get((slow, bot), 0))

    def _later_lines(self) -> Iterator[_Line]:
        """A new plan goes on where the last one was, with new lineups at the back. Otherwise
        frequent uploads would starve the rest."""
        backlog, deals, first = self.plan.backlog, self.plan.deals, self.plan.first_deals
        new, lineups = set(backlog.unfinished(deals[:first])), backlog.unfinished(deals[first:])
        in_order = sorted(lineups, key=lambda names: (names in new, self._last_turns.get(names, 0)))
        for slow in False, True:
            own = [names for names in in_order if self._is_slow(names) == slow]
            yield _Line(self._batches(self._noting_turns(own), deals[first:]), slow)

    def _noting_turns(self, lineups: list[Names]) -> Iterator[Names]:
        for names in lineups:
            yield names
            self._last_turns[names] = next(self._turns)

    def _is_slow(self, names: Names) -> bool:
        return not self._slow_bots.isdisjoint(names)

    def _find_slow_bots(self) -> set[str]:
        """Those with which a game may not fit in a batch. Until an overdue game says who holds it
        up, the bot that has played least is suspected."""
        backlog, pace = self.plan.backlog, self._pace
        longest = self.plan.batch_seconds / backlog.sides
        slow = {bot for bot in backlog.schedule.versions if pace.game_seconds([bot]) > longest}
        overdue = [p.batch.lineup.bots for p in pace.running if p.unreported > _OVERDUE_SECONDS]
        return slow | {min(bots, key=pace.evidence) for bots in overdue if slow.isdisjoint(bots)}

    def _speeds_with_room(self) -> Iterator[bool]:
        """Slow lines get half of the cores, or all but one if nothing else is waiting. One quick
        batch may always run, so a newcomer never waits for a slow game to end."""
        cores, busy, slow = self.cores, len(self.in_hand), len(self._slow_in_hand)
        if slow < max(cores // 2, 1) and busy < max(cores, 2):
            yield True
        if busy - slow < max(cores - slow, 1):
            yield False
        if slow < cores - 1 and busy < cores:
            yield True

    def _take(self, slow: bool) -> Batch | None:
        """From the newcomer with the least time so far, unless first deals are over their share."""
        while lines := [line for line in self._lines if line.slow == slow]:
            first = [line for line in lines if line.newcomer]
            later = [line for line in lines if not line.newcomer]
            if not (first and later):
                self._lead[slow] = 0
            turn = later if self._lead[slow] > 0 or not first else first
            line = min(turn, key=lambda line: line.seconds)
            if batch := next(line.batches, None):
                return self._charge(line, self._hand_out(batch))
            self._lines.remove(line)
        return None

    def _charge(self, line: _Line, batch: Batch) -> Batch:
        seconds = self._pace.batch_seconds(batch)
        self._lead[line.slow] += seconds * (1 if line.newcomer else -_FIRST_DEALS_WEIGHT)
        line.seconds += seconds
        if line.slow:
            self._slow_in_hand.add(_key(batch))
        return batch


def _key(batch: Batch) -> _Key:
    return batch.lineup.id, batch.rotation, batch.deals.start
