"""The ladder's order of play, on a simulated clock."""

from collections import Counter, defaultdict
from heapq import heappop, heappush
from itertools import count

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.records import UsageTotals
from arena.scheduling.ladder import FIRST_DEALS, LadderQueue
from arena.scheduling.lineups import choose_lineups
from arena.scheduling.schedule import Schedule
from arena.store import StoredBatch
from arena.store.seeds import form_lineup

QUICK, SLOW = 0.003, 58.0  # seconds of a game: the second thinks for 0.9 s a move
START = 0.05


class Simulation:
    def __init__(self, deals=100, cores=2, sides=2):
        self.queue = LadderQueue(deals, sides)
        self.deals, self.cores, self.sides, self.now = deals, cores, sides, 0.0
        self.versions, self.seconds = {}, {}
        self.stored, self.games = defaultdict(list), Counter()
        self._running, self._order = [], count()

    def enter(self, version="1", claims=None, **seconds):
        """`claims` is what a sample of the bots' moves showed, if not the truth."""
        for name, own in seconds.items():
            self.versions[name], self.seconds[name, version] = version, own
            self.queue.set_pace((name, version), claims or own)
        versions = dict(self.versions)
        lineups = choose_lineups(list(versions), self.sides, 500, "seed")
        schedule = Schedule(lineups, lambda names: form_lineup("", {n: versions[n] for n in names}))
        self.queue.set_schedule(schedule, versions, lambda lineup: list(self.stored[lineup]))
        return schedule

    def run(self, seconds=1e9, until=lambda: False):
        """Returns how long it took."""
        began = self.now
        while self.queue.games_left and self.now < began + seconds and not until():
            while batch := self.queue.take(self.cores, self.now):
                game = sum(map(self.seconds.get, zip(*batch.lineup[1:], strict=True)))
                ends = self.now + 2 * START + len(batch.deals) * game
                heappush(self._running, (ends, next(self._order), batch))
            self.now = min(self._running[0][0], self.now + 0.5)
            if self.now == self._running[0][0]:
                self._finish(heappop(self._running)[2])
        return self.now - began

    def _finish(self, batch):
        lineup, games = batch.lineup, len(batch.deals)
        played = list(zip(*lineup[1:], strict=True))
        usage = [UsageTotals(cpu=self.seconds[one] * games, slowest_start=START) for one in played]
        header = lineup, batch.rotation, batch.deals.start, games, "", b"", b"", b""
        self.queue.finish(StoredBatch(*header, msgspec.msgpack.encode(usage), b"", b""))
        self.stored[lineup.id].append((batch.rotation, batch.deals))
        self.games.update(dict.fromkeys(played, games))


def field(size):
    return {f"bot{number}": QUICK for number in range(size)}


def first_games(opponents):
    return opponents * 2 * FIRST_DEALS


@settings(max_examples=30)
@given(
    st.sampled_from([2, 3]),
    st.integers(1, 4),
    st.sampled_from([1, 5, 120]),
    st.lists(
        st.tuples(st.sampled_from("abcd"), st.sampled_from("12"), st.floats(0, 3)), max_size=9
    ),
)
def test_every_game_is_played_once_however_versions_come_and_go(sides, cores, deals, changes):
    ladder = Simulation(deals, cores, sides)
    schedule = ladder.enter(x=QUICK, y=0.1)
    for name, version, seconds in changes:
        schedule = ladder.enter(version, **{name: 2.5 if name == "d" else QUICK})
        ladder.run(seconds)
    ladder.run()
    assert ladder.queue.take(cores, ladder.now) is None
    assert ladder.queue.planned_games == len(schedule.lineups) * sides * deals
    for names in schedule.lineups:
        batches = ladder.stored[schedule.form(names)[0].id]
        games = sorted((deal, rotation) for rotation, played in batches for deal in played)
        assert games == [(deal, rotation) for deal in range(deals) for rotation in range(sides)]


def test_a_newcomer_meets_everybody_before_the_backlog_is_played():
    ladder = Simulation()
    ladder.enter(**field(30))
    ladder.run(80)  # in which all of these get their first deals
    schedule = ladder.enter(new=QUICK)
    own = [schedule.form(names)[0].id for names in schedule.lineups if "new" in names]
    took = ladder.run(until=lambda: all(len(ladder.stored[lineup]) >= 2 for lineup in own))
    assert took < 10
    assert ladder.queue.games_left > 0.5 * ladder.queue.planned_games


def test_slow_bots_hold_up_neither_a_newcomer_nor_the_others_and_still_get_games():
    alone = Simulation()
    alone.enter(**field(10))
    usual = alone.run()

    ladder = Simulation()
    ladder.enter(**field(10), slow=SLOW, slower=SLOW)
    quick_games = 9 * 2 * 100
    took = ladder.run(until=lambda: all(ladder.games[n, "1"] >= quick_games for n in field(10)))
    assert took < 2.1 * usual
    ladder.run(600)
    assert min(ladder.games["slow", "1"], ladder.games["slower", "1"]) >= 3
    ladder.enter(new=QUICK)
    assert ladder.run(until=lambda: ladder.games["new", "1"] >= first_games(10)) < 5


def test_a_bot_that_only_seemed_quick_soon_loses_its_cores():
    ladder = Simulation()
    ladder.enter(**field(10))
    ladder.run()
    ladder.enter(claims=QUICK, liar=SLOW)
    ladder.run(1)
    ladder.enter(new=QUICK)
    assert ladder.run(until=lambda: ladder.games["new", "1"] >= first_games(10)) < 15


def test_an_eager_uploader_leaves_time_for_the_rest():
    alone = Simulation()
    alone.enter(**field(12))
    usual = alone.run()

    ladder = Simulation()
    ladder.enter(**field(12))
    for version in range(int(5 * usual)):
        ladder.enter(str(version), eager=QUICK)
        ladder.run(1)
    assert all(ladder.games[name, "1"] >= 11 * 2 * 100 for name in field(12))
