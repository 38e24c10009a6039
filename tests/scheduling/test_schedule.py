"""Which batches are missing, and how long they are expected to take."""

from collections import Counter
from types import SimpleNamespace

import pytest

from arena.records import UsageTotals
from arena.scheduling.batch_queue import LOOKAHEAD, BatchQueue
from arena.scheduling.batches import Batch, BatchProgress
from arena.scheduling.pace import Pace
from arena.scheduling.schedule import Backlog, Schedule, Work
from arena.store import LEAGUE, Lineup, Stage, Tally, open_results
from arena.store.seeds import form_lineup
from tests.palace.games import palace
from tests.publish.site.stores import make_results


@pytest.mark.parametrize(
    ("stage", "bounds"), [(LEAGUE, [0, 50, 60]), (Stage("f", "final", {}), [0, 2, 3, 20, 40, 60])]
)
def test_a_newcomer_and_a_half_played_lineup(tmp_path, stage, bounds):
    make_results(tmp_path, "ab", stored=lambda rotation: 2 + rotation, stage=stage)
    with open_results(tmp_path, stage.name) as results:
        versions = {bot.name: bot.version for bot in results.entrants} | {"c": "new"}

        def form(names):
            return form_lineup(results.seed, {name: versions[name] for name in names})

        backlog = Backlog(Schedule([("a", "b"), ("a", "c")], form), results)
        batches = list(backlog.batches(0, 60))
    assert (backlog.level, backlog.highest_level, backlog.stored_games) == (0, 3, 5)
    assert backlog.work(0, 60) == Work(235, Counter(a=235, b=115, c=120), 60)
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
    pace.add_sample("slow", UsageTotals(turns=3, asleep=3.0))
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


def test_every_lineup_begins_early_and_then_the_longest_goes_first():
    early, late = range(50), range(50, 100)
    batches = [batch_of(bot, turn, at) for at in (early, late) for bot in "ab" for turn in (0, 1)]
    queue = BatchQueue(batches, lambda batch: [batch])
    handing_out = iter(queue)
    first, second = next(handing_out), next(handing_out)
    assert [first, second] == [batch_of("a"), batch_of("b")]
    queue.sort({"a": 1.0, "b": 2.0})
    rest = [batch_of(bot, 1) for bot in "ba"]
    rest += [batch_of(bot, turn, late) for turn in (0, 1) for bot in "ba"]
    assert queue.waiting([BatchProgress(first)]) == [second, *rest]
    queue.note_stored(SimpleNamespace(lineup=second.lineup, rotation=0, first_deal=0))
    assert (queue.in_hand, queue.waiting([BatchProgress(first)])) == (1, rest)
    assert list(handing_out) == rest


def test_a_long_queue_hands_out_every_deal_once():
    batches = [batch_of(str(n), turn, range(2)) for n in range(2 * LOOKAHEAD) for turn in (0, 1)]

    def halves(batch):
        return [batch._replace(deals=range(deal, deal + 1)) for deal in batch.deals]

    queue, handed_out = BatchQueue(batches, halves), []
    for part in queue:
        handed_out.append(part)
        queue.sort({str(n): n % 7 for n in range(2 * LOOKAHEAD)})
        assert len(queue.upcoming) <= LOOKAHEAD
    assert Counter(handed_out) == Counter(part for batch in batches for part in halves(batch))


@pytest.mark.parametrize(("lose_at", "seats", "rounds"), [(0, 2, 1), (3, 4, 1), (10, 2, 7)])
def test_the_most_rounds(lose_at, seats, rounds):
    assert palace(lose_at=lose_at, seats=seats).most_rounds == rounds
