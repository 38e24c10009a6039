"""The ladder's order of play, on a simulated clock."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.scheduling.allotment import FIRST_DEALS
from tests.scheduling.simulation import Simulation

QUICK, SLOW = 0.003, 58.0  # seconds of a game: the second thinks for 0.9 s a move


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
@pytest.mark.not_quick
def test_every_game_is_played_once_however_versions_come_and_go(sides, cores, deals, changes):
    ladder = Simulation(deals, cores, sides)
    schedule = ladder.enter(x=QUICK, y=0.1)
    for name, version, seconds in changes:
        schedule = ladder.enter(version, **{name: 2.5 if name == "d" else QUICK})
        ladder.run(seconds)
    ladder.run(watch_every=60)
    assert next(ladder.scheduler.queue, None) is None
    assert ladder.planned_games == len(schedule.lineups) * sides * deals
    for names in schedule.lineups:
        batches = ladder.stored(names)
        games = sorted((deal, rotation) for rotation, played in batches for deal in played)
        assert games == [(deal, rotation) for deal in range(deals) for rotation in range(sides)]


def test_a_newcomer_meets_everybody_before_the_backlog_is_played():
    ladder = Simulation()
    ladder.enter(**field(30))
    ladder.run(80)  # in which all of these get their first deals
    schedule = ladder.enter(new=QUICK)
    own = [names for names in schedule.lineups if "new" in names]
    took = ladder.run(until=lambda: all(ladder.has_first_deals(names) for names in own))
    assert took < 10
    assert ladder.scheduler.unstored.games > 0.5 * ladder.planned_games


@pytest.mark.not_quick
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


def test_quick_bots_batches_end_at_the_first_deals_and_at_the_leagues_bounds():
    ladder = Simulation(deals=250)
    ladder.enter(**field(2))
    ladder.run()
    starts = [deals.start for rotation, deals in ladder.stored(field(2)) if rotation == 0]
    assert sorted(starts) == [0, FIRST_DEALS, 50, 100, 200]


def test_a_slow_bots_opponents_take_turns():
    ladder = Simulation()
    ladder.enter(**field(5), slow=SLOW)
    ladder.run(until=lambda: ladder.games["slow", "1"] >= 5 * 2 * 8)
    batches = [len(ladder.stored([bot, "slow"])) for bot in field(5)]
    assert max(batches) - min(batches) <= 4


@pytest.mark.not_quick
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
