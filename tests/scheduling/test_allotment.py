"""Where the server's ladder spends its games."""

import numpy as np
import pytest
from msgspec.structs import replace

from arena.scheduling.allotment import ladder_plan
from arena.standings import provisional
from arena.standings.provisional import is_rough, provisional_bots
from benchmarks.ladder import Field, League


def league_of(skills, sides=2, deals=100):
    return League(Field(lambda _: np.array(skills, float), sides), 0, deals)


def deals_of(league):
    """By lineup. Each must have been played once from every seat."""
    counts = {}
    for names, batches in league.stored.items():
        games = sorted((deal, batch.rotation) for batch in batches for deal in batch.deals)
        counts[names] = len(games) // len(names)
        assert games == list(np.ndindex(counts[names], len(names)))
    return counts


@pytest.fixture
def small_allowance(monkeypatch):
    monkeypatch.setattr(provisional, "_OPPONENTS", 4)


@pytest.mark.parametrize(("bots", "deals"), [(20, 100), (96, 20), (20, 5000)])
def test_a_field_that_can_afford_it_plays_every_deal(bots, deals):
    league = league_of([0] * bots, deals=1)
    plan = ladder_plan(league.schedule, league, deals, ())
    assert plan.backlog.games_at(deals) == bots * (bots - 1) * deals


@pytest.mark.usefixtures("small_allowance")
@pytest.mark.parametrize(("sides", "each"), [(2, 400 // 9), (3, 400 // 36)])
def test_bots_in_doubt_spread_their_allowance_evenly(sides, each):
    league = league_of([0] * 10, sides)
    league.play_ladder()
    assert deals_of(league) == dict.fromkeys(league.schedule.lineups, each)


@pytest.mark.usefixtures("small_allowance")
def test_bots_whose_ranks_are_clear_stop_early_and_the_others_go_on():
    league = league_of([0, 0, *range(4, 32, 4)])
    standings, counts = league.play_ladder(), deals_of(league)
    assert [rating.rank_high - rating.rank_low for _, rating in standings.rated] == [0] * 7 + [1, 1]
    assert {deals for names, deals in counts.items() if "bot000" in names} == {50}
    assert min(counts.values()) == 4


def provisional_of(standings, deals):
    """While others still have games to come."""
    lineups = {bot.name: len(standings.bots) - 1 for bot in standings.bots}
    return provisional_bots(replace(standings, planned_games=10**9), lineups, 2, deals)


@pytest.mark.usefixtures("small_allowance")
@pytest.mark.parametrize("deals", [1, 3, 100])
def test_no_rating_stays_provisional_though_its_interval_stays_wide(deals):
    standings = league_of([0] * 7 + [-500], deals=deals).play_ladder()
    assert is_rough(standings.bots[-1])
    assert not provisional_of(standings, deals)


def test_a_rating_is_provisional_by_its_interval_however_many_games_are_to_come():
    league = league_of([0] * 8)
    assert len(provisional_of(league.play_evenly(1), 10**6)) == 8
    assert not provisional_of(league.play_evenly(10), 10**6)


@pytest.mark.slow
def test_a_hundred_bots_cost_a_fifth_of_the_games_and_their_intervals_hold():
    league = League(Field(lambda dice: dice.normal(0, 4, 100), circle=1.5), 0)
    standings = league.play_ladder()
    _, intervals, ranges = league.judge(standings)
    assert standings.games <= 990_000 / 5
    assert intervals >= 0.9
    assert ranges >= 0.95
