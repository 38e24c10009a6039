"""Which batches are missing, and how long they are expected to take."""

from collections import Counter
from types import SimpleNamespace

import pytest

from arena.palace import make_rules
from arena.records import UsageTotals
from arena.store import LEAGUE, Lineup, Stage, Tally, open_results
from arena.store.seeds import form_lineup
from arena.tournament.batches import Batch, BatchProgress
from arena.tournament.pace import Pace, most_rounds
from arena.tournament.schedule import Backlog, Schedule, Work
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


def test_a_slow_bot_counts_before_it_has_played_a_game():
    pace = Pace(make_rules())
    quick = Tally("", ("a", "b"), 0, 0, 50, b"", b"", b"", [UsageTotals(3200, 2.0)] * 2)
    pace.add_stored([quick])
    pace.add_sample("slow", UsageTotals(turns=3, asleep=3.0))
    work = Work(400, Counter(a=200, b=200, slow=400), 100)
    assert pace.seconds(work, 50, cores=2) == pytest.approx(400 * 64 / 2, rel=0.01)
    assert pace.seconds(work, 50, cores=64) == pytest.approx(50 * 64, rel=0.01)

    # On a machine that is so busy that a game of 64 s takes twice as long.
    batch = Batch(Lineup("", ("a", "slow"), ()), b"", 0, range(50))
    pace.update([BatchProgress(batch, 1, (64, 64), (0.04, 64.0))], 128)
    assert pace.seconds(work, 50, cores=2) == pytest.approx(400 * 128 / 2, rel=0.03)


def test_lineups_whose_games_differ_in_length():
    def under_way(opponent, games, moves):
        batch = Batch(Lineup("", (opponent, "slow"), ()), b"", 0, range(50))
        return BatchProgress(batch, games, (games * moves,) * 2, (0.0, games * moves))

    # Long games against one opponent say little about those against the next.
    pace = Pace(make_rules())
    pace.update([under_way("a", 40, 128)], 0)
    assert 64 < pace.shares(Work(1, Counter(slow=1), 1))["slow"] < 120

    # The last batch goes at its own pace.
    pace = Pace(make_rules())
    usage = [UsageTotals(6400), UsageTotals(6400, asleep=6400.0)]
    pace.add_stored([Tally("", ("a", "slow"), 0, 0, 50, b"", b"", b"", usage)] * 4)
    pace.update([under_way("b", 40, 40)], 0)
    left = Work(10, Counter(b=10, slow=10), 50)
    assert pace.seconds(left, 50, cores=1) == pytest.approx(10 * 40, rel=0.25)

    # And so does the same lineup's next, from its start.
    begun, usage = under_way("b", 0, 40), [UsageTotals(2000), UsageTotals(2000, asleep=2000.0)]
    pace.add_batch(SimpleNamespace(lineup=begun.batch.lineup, deals=50, spending=lambda: usage))
    pace.update([begun], 0)
    left = Work(50, Counter(b=50, slow=50), 50)
    assert pace.seconds(left, 50, cores=1) == pytest.approx(50 * 40, rel=0.25)


@pytest.mark.parametrize(("lose_at", "seats", "rounds"), [(0, 2, 1), (3, 4, 1), (10, 2, 7)])
def test_the_most_rounds(lose_at, seats, rounds):
    assert most_rounds(make_rules(lose_at=lose_at, seats=seats)) == rounds
