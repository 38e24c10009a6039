"""Which batches are missing, and how long they are expected to take."""

from collections import Counter
from itertools import product
from math import inf
from types import SimpleNamespace

import pytest

from arena.records import UsageTotals
from arena.scheduling.backlog import Backlog, Schedule, Work
from arena.scheduling.batch_queue import LOOKAHEAD, BatchQueue, Plan
from arena.scheduling.batches import Batch, BatchProgress
from arena.scheduling.pace import Pace
from arena.store import LEAGUE, Lineup, Stage, Tally, open_results
from tests.palace.games import palace
from tests.publish.site.stores import make_results
from tests.scheduling.simulation import FakeStore


def queue_of(plan, pace=None):
    queue = BatchQueue(pace or Pace(palace()))
    queue.follow(plan)
    return queue


@pytest.mark.parametrize(
    ("stage", "bounds"), [(LEAGUE, [0, 50, 60]), (Stage("f", "final", {}), [0, 2, 3, 20, 40, 60])]
)
def test_a_newcomer_and_a_half_played_lineup(tmp_path, stage, bounds):
    make_results(tmp_path, "ab", stored=lambda rotation: 2 + rotation, stage=stage)
    with open_results(tmp_path, stage.name) as results:
        versions = {bot.name: bot.version for bot in results.entrants} | {"c": "new"}
        backlog = Backlog(Schedule([("a", "b"), ("a", "c")], versions), results)
        batches = list(queue_of(Plan(backlog, range(60))))
    assert (backlog.level, backlog.highest_level, backlog.stored_games) == (0, 3, 5)
    assert backlog.work(range(60)) == Work(235, Counter(a=235, b=115, c=120), 60)
    assert sum(len(batch.deals) for batch in batches) == 235
    newcomer = [b.deals for b in batches if "c" in b.lineup.bots and b.rotation == 0]
    assert newcomer == list(map(range, bounds, bounds[1:]))
    assert min(b.deals.start for b in batches if "b" in b.lineup.bots and b.rotation == 1) == 3


def test_a_bot_on_several_sides_is_subtracted_for_each():
    work = Work(30, Counter(student=30, baseline=60), 10)
    rest = work.copy()
    rest.subtract(("student", "baseline", "baseline"), 30)
    assert rest == Work(0, Counter(), 10)
    assert work == Work(30, Counter(student=30, baseline=60), 10)


def batch_of(opponent, rotation=0, deals=range(50)):
    return Batch(Lineup(opponent, (opponent, "slow"), ()), b"", rotation, deals)


def under_way(opponent, games, moves, unreported=0):
    """The slow bot takes a second a move."""
    played = games * moves
    return BatchProgress(batch_of(opponent), games, (played, played), (0.0, played), unreported)


def pace_after(**moves_against):
    pace = Pace(palace())
    for opponent, moves in moves_against.items():
        usage = [UsageTotals(50 * moves), UsageTotals(50 * moves, asleep=50.0 * moves)]
        pace.add_stored([Tally(opponent, (opponent, "slow"), 0, 0, 50, b"", b"", b"", usage)])
    return pace


def work_of(batches):
    by_bot = Counter(bot for batch in batches for bot in batch.lineup.bots * len(batch.deals))
    return Work(by_bot["slow"], by_bot, 50)


def test_a_slow_bot_counts_before_it_has_played_a_game():
    pace = Pace(palace())
    quick = Tally("", ("a", "b"), 0, 0, 50, b"", b"", b"", [UsageTotals(3600, 2.0)] * 2)
    pace.add_stored([quick])
    pace.add_samples({"slow": UsageTotals(turns=3, asleep=3.0)})
    work = Work(400, Counter(a=200, b=200, slow=400), 100)
    assert pace.seconds(work, 50, cores=2) == pytest.approx(400 * 72 / 2, rel=0.01)
    assert pace.seconds(work, 50, cores=64) == pytest.approx(50 * 72, rel=0.01)

    # On a machine that is so busy that a game of 72 s takes twice as long.
    pace.update([under_way("a", 1, 72)], 144)
    assert pace.seconds(work, 50, cores=2) == pytest.approx(400 * 144 / 2, rel=0.03)


def test_long_games_against_one_opponent_say_little_about_the_next():
    pace = Pace(palace())
    pace.update([under_way("a", 40, 128)], 0)
    assert 72 < pace.shares(Work(1, Counter(slow=1), 1))["slow"] < 120


def test_a_batch_under_way_goes_at_its_own_pace():
    pace = pace_after(a=128, c=128, d=128)
    pace.update([under_way("b", 40, 40)], 0)
    left = Work(10, Counter(b=10, slow=10), 50)
    assert pace.seconds(left, 50, cores=1) == pytest.approx(10 * 40, rel=0.25)


@pytest.mark.parametrize(("opponent", "moves"), [("a", 128), ("b", 40)])
@pytest.mark.parametrize("in_this_run", [False, True])
def test_a_waiting_batch_goes_at_its_lineups_pace(opponent, moves, in_this_run):
    pace = pace_after(c=84) if in_this_run else pace_after(c=84, **{opponent: moves})
    waiting = [batch_of(opponent, 1)]
    if in_this_run:
        usage = [UsageTotals(50 * moves), UsageTotals(50 * moves, asleep=50.0 * moves)]
        pace.add_batch(SimpleNamespace(lineup=waiting[0].lineup, deals=50, spending=lambda: usage))
    assert pace.seconds(work_of(waiting), 50, 1, waiting) == pytest.approx(50 * moves, rel=0.1)

    # And so it does once it has begun.
    pace.update([BatchProgress(waiting[0])], 0)
    assert pace.seconds(work_of(waiting), 50, 1) == pytest.approx(50 * moves, rel=0.1)


@pytest.mark.parametrize(("cores", "in_a_row"), [(1, 3), (2, 2), (3, 1), (8, 1)])
def test_cores_cannot_share_a_batch(cores, in_a_row):
    waiting = [batch_of("a")] * 3
    seconds = pace_after(a=72).seconds(work_of(waiting), 50, cores, waiting)
    assert seconds == pytest.approx(in_a_row * 50 * 72, rel=0.01)


def test_the_last_game_counts_down_but_never_to_nothing():
    pace, left = pace_after(a=72), Work(1, Counter(a=1, slow=1), 50)
    pace.update([under_way("a", 49, 72, unreported=30)], 0)
    assert pace.seconds(left, 50, 1) == pytest.approx(72 - 30, rel=0.01)
    pace.update([under_way("a", 49, 72, unreported=500)], 0)
    assert pace.seconds(left, 50, 1) > 0


def test_a_first_game_that_drags_on_raises_the_estimate():
    pace, left = pace_after(b=72), work_of([batch_of("a")])
    pace.update([under_way("a", 0, 72)], 0)
    at_first = pace.seconds(left, 50, 1)
    pace.update([under_way("a", 0, 72, unreported=200)], 0)
    assert pace.seconds(left, 50, 1) > 1.25 * at_first


def test_a_batch_is_of_unknown_length_until_all_its_bots_are_known():
    pace = pace_after(a=72)
    assert pace.batch_seconds(batch_of("a")) == pytest.approx(50 * 72, rel=0.01)
    assert pace.batch_seconds(batch_of("new")) == inf


def backlog_against_slow(opponents):
    versions = dict.fromkeys([*opponents, "slow"], "1")
    return Backlog(Schedule([(bot, "slow") for bot in opponents], versions), FakeStore())


def outline(batches):
    return [(min(batch.lineup.bots), batch.rotation, batch.deals.start) for batch in batches]


def test_every_lineup_begins_early_and_then_the_longest_goes_first():
    queue = queue_of(Plan(backlog_against_slow("ab"), range(100)), pace := Pace(palace()))
    first, second = next(queue), next(queue)
    assert outline([first, second]) == [("a", 0, 0), ("b", 0, 0)]
    pace.add_samples({"a": UsageTotals(1, 1.0), "b": UsageTotals(1, 2.0)})
    pace.update(running := [BatchProgress(first)])
    queue.update(running)
    rest = [(bot, 1, 0) for bot in "ba"] + [(bot, turn, 50) for turn in (0, 1) for bot in "ba"]
    assert outline(queue.waiting()) == [("b", 0, 0), *rest]
    queue.note_stored(SimpleNamespace(lineup=second.lineup, rotation=0, first_deal=0))
    assert (len(queue.in_hand), outline(queue.waiting())) == (1, rest)
    assert outline(queue) == rest


def test_a_long_queue_of_cut_batches_hands_out_every_deal_once():
    opponents, pace = [str(number) for number in range(2 * LOOKAHEAD)], Pace(palace())
    pace.add_samples({bot: UsageTotals(1, 1.0 + int(bot) % 7) for bot in opponents})
    queue = queue_of(Plan(backlog_against_slow(opponents), range(2), batch_seconds=1), pace)
    handed_out = []
    for batch in queue:
        handed_out.append(batch)
        queue.update([])
        assert len(queue.waiting()) <= len(handed_out) + LOOKAHEAD
    assert {len(batch.deals) for batch in handed_out} == {1}
    assert Counter(outline(handed_out)) == Counter(product(opponents, (0, 1), (0, 1)))


@pytest.mark.parametrize(("lose_at", "seats", "rounds"), [(0, 2, 1), (3, 4, 1), (10, 2, 7)])
def test_the_most_rounds(lose_at, seats, rounds):
    assert palace(lose_at=lose_at, seats=seats).most_rounds == rounds
