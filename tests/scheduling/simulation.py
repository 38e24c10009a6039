"""The real scheduler, with a store in memory and a runner on a simulated clock."""

from collections import Counter, defaultdict
from contextlib import suppress
from types import SimpleNamespace

import msgspec

from arena.records import UsageTotals
from arena.scheduling.allotment import BATCH_SECONDS, FIRST_DEALS
from arena.scheduling.backlog import Backlog, Schedule
from arena.scheduling.batch_queue import Plan
from arena.scheduling.batches import WATCH_SECONDS, BatchProgress
from arena.scheduling.lineups import choose_lineups
from arena.scheduling.pace import Pace
from arena.scheduling.scheduler import Scheduler
from arena.store import LEAGUE, StoredBatch
from arena.store.seeds import form_lineup
from tests.palace.games import palace

MOVES, START = 72, 0.05


class FakeStore:
    stage, seed = LEAGUE, "seed"

    def __init__(self, sides=2):
        self.config = SimpleNamespace(rules=SimpleNamespace(sides=sides))
        self.versions, self._lineups, self._deals = {}, {}, defaultdict(list)

    def add_batch(self, batch):
        self._lineups[batch.lineup.id] = batch.lineup
        deals = range(batch.first_deal, batch.first_deal + batch.deals)
        self._deals[batch.lineup.id].append((batch.rotation, deals))

    def stored_deals(self, lineup):
        return list(self._deals[lineup])

    def counting_deals(self):
        for lineup in filter(Schedule((), self.versions).has_bots_of, self._lineups.values()):
            yield lineup.bots, tuple((d.start, len(d)) for _, d in self._deals[lineup.id])

    def require_in_place(self):
        pass


class _Paused(Exception):
    pass


class Simulation:
    """A server's ladder. It is its own runner, and keeps its batches from one `run` to the next."""

    def __init__(self, deals=100, cores=2, sides=2):
        self.scheduler, self.store = Scheduler(Pace(palace())), FakeStore(sides)
        self.cores = self.scheduler.queue.cores = cores
        self.deals, self.sides, self.now = deals, sides, 0.0
        self.seconds, self.games, self._began = {}, Counter(), {}

    def enter(self, version="1", claims=None, **seconds):
        """`claims` is what a sample of the bots' moves showed, if not the truth."""
        for name, own in seconds.items():
            self.store.versions[name], self.seconds[name, version] = version, own
            self.scheduler.pace.add_samples({name: UsageTotals(MOVES, claims or own)})
        versions = dict(self.store.versions)
        schedule = Schedule(choose_lineups(list(versions), self.sides, 500, "seed"), versions)
        backlog = Backlog(schedule, self.store)
        self.scheduler.want(Plan(backlog, range(self.deals), BATCH_SECONDS, FIRST_DEALS))
        self.planned_games = backlog.games_at(self.deals)
        return schedule

    def run(self, seconds=1e9, until=lambda: False, watch_every=WATCH_SECONDS):
        """Returns how long it took."""
        began, self._watch_every = self.now, watch_every

        def on_news():
            if self.now >= began + seconds or until():
                raise _Paused

        with suppress(_Paused):
            self.scheduler.play(self, on_news)
        return self.now - began

    def stored(self, names):
        lineup, _ = form_lineup(self.store.seed, {n: self.store.versions[n] for n in names})
        return self.store.stored_deals(lineup.id)

    def has_first_deals(self, names):
        first = [deals for _, deals in self.stored(names) if deals.start < FIRST_DEALS]
        return sum(map(len, first)) == self.sides * FIRST_DEALS

    def play(self, batches, watch):
        news = self.now + self._watch_every
        while True:
            self._began |= dict.fromkeys(batches, self.now)
            if not self._began:
                return
            batch = min(self._began, key=self._end)
            self.now = min(self._end(batch), news)
            if self.now < news:
                del self._began[batch]
                yield self._played(batch)
            else:
                news += self._watch_every
                watch(list(map(self._progress, self._began)))

    def _shares(self, batch):
        return [self.seconds[bot] for bot in zip(*batch.lineup[1:], strict=True)]

    def _end(self, batch):
        return self._began[batch] + 2 * START + len(batch.deals) * sum(self._shares(batch))

    def _progress(self, batch):
        shares = self._shares(batch)
        games, unreported = divmod(self.now - self._began[batch], sum(shares))
        if not (games := min(int(games), len(batch.deals))):
            return BatchProgress(batch, unreported=unreported)
        seconds = tuple(games * share for share in shares)
        return BatchProgress(batch, games, (games * MOVES,) * self.sides, seconds, unreported)

    def _played(self, batch):
        games = len(batch.deals)
        self.games.update(dict.fromkeys(zip(*batch.lineup[1:], strict=True), games))
        usage = [UsageTotals(games * MOVES, games * s, 0, START) for s in self._shares(batch)]
        header = batch.lineup, batch.rotation, batch.deals.start, games, "", b"", b"", b""
        return StoredBatch(*header, msgspec.msgpack.encode(usage), b"", b"")
