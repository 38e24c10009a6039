import math
from itertools import combinations

import numpy as np
import pytest
import trueskill

from arena.records import UsageTotals
from arena.standings import outcomes
from arena.standings.leaderboard import standings_of
from arena.standings.uncertainty import interval_errors, rank_errors
from benchmarks.ratings import distance_from_rate_pass, extremes, shuffling_changes_nothing
from benchmarks.ratings_fields import (
    entrant,
    evenly_skilled,
    modelled,
    rate,
    ratings_by_name,
    tallies,
    tally,
)
from tests.support import slow

WIN, LOSS, TIE = [1, 2], [2, 1], [1, 1]


def duel(*deals):
    """Each deal is the places of a and b in its two games."""
    return {("a", "b"): np.array(deals).swapaxes(0, 1)}


def simulated(bots, sides, deals, spread=6, stall_rate=0.0, seed=0):
    skills = evenly_skilled(bots, spread)
    dice = np.random.default_rng(seed)
    return modelled(skills, combinations(skills, sides), deals, dice, stall_rate)


def ratings(standings):
    return {bot.name: rating for bot, rating in standings.rated}


def test_a_win_rate_of_76_percent_is_one_beta():
    mu = ratings_by_name(rate(duel(*[(WIN, WIN)] * 5205, *[(WIN, LOSS)] * 4795)))
    assert mu["a"] - mu["b"] == pytest.approx(trueskill.BETA, abs=0.005)
    assert mu["a"] + mu["b"] == pytest.approx(50)


def test_the_fit_is_where_trueskills_own_gradient_vanishes():
    mu = ratings_by_name(rate(duel(*[(WIN, WIN)] * 6, *[(TIE, LOSS)] * 4)))
    model, spread = trueskill.TrueSkill(tau=0), math.sqrt(2) * trueskill.BETA
    gap, margin = (mu["a"] - mu["b"]) / spread, trueskill.calc_draw_margin(0.2, 2) / spread
    pull = 12 * model.v_win(gap, margin) - 4 * model.v_win(-gap, margin)
    pull += 4 * model.v_draw(gap, margin)
    assert pull / spread == pytest.approx((mu["a"] - 25) / model.sigma**2, abs=1e-4)


@pytest.mark.not_quick
@pytest.mark.parametrize(("sides", "deals", "stall_rate"), [slow(2, 500, 0), (2, 500, 0.1)])
def test_the_fit_agrees_with_a_pass_of_trueskill_rate(sides, deals, stall_rate):
    assert distance_from_rate_pass(simulated(4, sides, deals, 4, stall_rate)) < 0.05


@pytest.mark.parametrize("sides", [2, 3, 4, 5])
def test_shuffling_the_games_changes_no_digit(sides):
    assert shuffling_changes_nothing(simulated(6, sides, 300, stall_rate=0.2))


def test_it_does_not_matter_how_the_games_were_cut_into_batches():
    tournament = simulated(4, 3, 2500, stall_rate=0.1)
    pieces = [
        tally(lineup, rotation, first, grid[rotation, first : first + 70])
        for lineup, grid in tournament.items()
        for first in reversed(range(0, 2500, 70))
        for rotation in range(3)
    ]
    cut = standings_of(map(entrant, evenly_skilled(4, 0)), pieces)
    assert ratings(cut) == ratings(rate(tournament))


def test_games_that_one_deal_decides_together_count_as_one():
    swept = ratings(rate(duel(*[(WIN, WIN), (LOSS, LOSS)] * 200)))["a"]
    independent = ratings(rate(duel(*[(WIN, WIN), (LOSS, LOSS), *[(WIN, LOSS)] * 2] * 100)))["a"]
    assert swept.sigma / independent.sigma == pytest.approx(math.sqrt(2), abs=0.001)
    # Half the gap, from 800 games at even odds.
    expected = math.sqrt(2) * trueskill.BETA * math.sqrt(math.pi / 2 / 800) / 2
    assert independent.sigma == pytest.approx(expected, rel=0.01)


def test_deals_that_are_all_split_leave_some_doubt():
    few, many = (ratings(rate(duel(*[(WIN, LOSS)] * deals)))["a"] for deals in (12, 1200))
    assert (few.mu, few.rank_low, few.rank_high, few.more_deals) == (25, 1, 2, None)
    assert few.high - few.low > 1.5
    assert 0 < many.high - many.low < 0.03


def test_extreme_results_stay_finite():
    always_wins, all_ties, ladder = (ratings(standings) for _, standings in extremes())
    for rating in [*always_wins.values(), *all_ties.values(), *ladder.values()]:
        assert -200 < rating.low < rating.mu < rating.high < 250
    assert (always_wins["ace"].rank, always_wins["ace"].rank_high) == (1, 1)
    assert {(r.mu, r.rank_low, r.rank_high) for r in all_ties.values()} == {(25, 1, 4)}
    assert list(ladder) == sorted(ladder)
    assert all(r.rank_high - r.rank_low <= 2 for r in ladder.values())


@pytest.mark.parametrize("sides", [2, 5])
def test_one_deal_proves_nothing(sides):
    names = tuple("abcde"[:sides])
    one_deal = rate({names: np.tile(range(1, sides + 1), (sides, 1, 1))})
    assert list(ratings(one_deal)) == list(names)
    assert all(r.high - r.low > 10 and r.level_with for r in ratings(one_deal).values())


def test_close_bots_are_level_and_distant_ones_are_not():
    skills = {"a": 30, "b": 25.01, "c": 25, "d": 20}
    dice = np.random.default_rng(1)
    rated = ratings(rate(modelled(skills, combinations(skills, 2), 200, dice))).values()
    assert [(r.rank_low, r.rank_high) for r in rated] == [(1, 1), (2, 3), (2, 3), (4, 4)]
    assert [r.level_with for r in rated] == [(), (3,), (2,), ()]
    assert [r.more_deals == 0 for r in rated] == [True, False, True, False]


def test_the_deals_asked_for_do_separate_neighbours_if_the_gap_holds():
    hundred = [*[(WIN, WIN)] * 24, *[(LOSS, LOSS)] * 20, *[(WIN, LOSS)] * 56]
    more = ratings(rate(duel(*hundred)))["a"].more_deals
    assert more == 1100
    assert ratings(rate(duel(*hundred * 10)))["a"].rank_high == 2
    assert ratings(rate(duel(*hundred * 12)))["a"].rank_high == 1


def test_groups_that_never_met_are_not_ranked_against_each_other():
    (games,) = duel(*[(WIN, WIN)] * 300, *[(WIN, LOSS)] * 700).values()
    rated = ratings(rate({("a", "b"): games, ("c", "d"): games}))
    assert (rated["a"].rank_low, rated["a"].rank_high) == (1, 3)
    assert (rated["d"].rank_low, rated["d"].rank_high) == (2, 4)


def test_a_bot_without_games_has_the_prior_and_disturbs_nobody():
    tournament = simulated(3, 2, 200)
    names = [*evenly_skilled(3, 0), "late"]
    rated = ratings(standings_of(map(entrant, names), tallies(tournament)))
    late = rated.pop("late")
    assert (late.mu, late.sigma, late.rank_low, late.rank_high) == (25, 8.3333, 1, 4)
    alone = ratings(rate(tournament))
    assert [(r.mu, r.low) for r in rated.values()] == [(r.mu, r.low) for r in alone.values()]


def test_no_games_and_no_bots():
    standings = standings_of(map(entrant, "ab"), [], planned_games=10)
    assert (standings.games, standings.partial, standings.score("a", "b")) == (0, True, None)
    assert ratings_by_name(standings) == {"a": 25, "b": 25}
    assert standings_of([], []).bots == ()


def test_deals_with_rotations_missing_count_what_was_played():
    batches = [tally(("a", "b"), 0, 50, [WIN] * 3), tally(("a", "b"), 1, 52, [WIN, TIE])]
    standings = standings_of(map(entrant, "ab"), batches)
    score = standings.score("a", "b")
    assert (standings.games, score.wins, score.ties, score.losses) == (5, 4, 1, 0)
    assert [bot.places for bot in standings.bots] == [(5, 0), (1, 4)]


def test_what_is_counted_for_each_bot():
    played = tally(("c", "a", "b"), 0, 0, [[1, 2, 3], [1, 1, 3], [2, 1, 3], [1, 3, 2]])._replace(
        stalled=bytes([0, 1, 0, 0]),
        faulted=bytes([0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0]),
        usage=[UsageTotals(10, 0.5), UsageTotals(20, 0.25, asleep=0.25), UsageTotals()],
    )
    broken = entrant("broken")._replace(status="build_failed", reason="no main")
    standings = standings_of([broken, *map(entrant, "abc")], [played])
    counted = [(b.name, b.wins, b.stalls, b.faults, b.places, b.think_time) for b in standings.bots]
    assert counted == [
        ("c", 2, 1, 0, (3, 1, 0), 0.05),
        ("a", 1, 1, 1, (2, 1, 1), 0.025),
        ("b", 0, 1, 2, (0, 1, 3), None),
        ("broken", 0, 0, 0, (), None),
    ]


def test_head_to_head_is_seen_alike_from_both_sides():
    standings = rate(duel(*[(WIN, WIN)] * 30, *[(LOSS, LOSS)] * 10, *[(TIE, LOSS)] * 10))
    mine, theirs = standings.score("a", "b"), standings.score("b", "a")
    assert (mine.score, mine.wins, mine.ties, mine.losses) == (0.65, 60, 10, 30)
    assert (mine.low, mine.high) == pytest.approx((1 - theirs.high, 1 - theirs.low))
    assert (mine.low, mine.high) == pytest.approx((0.5189, 0.7618), abs=0.0001)
    assert standings.score("a", "a") is standings.score("a", "nobody") is None


def test_winning_every_game_does_not_prove_a_perfect_score():
    score = rate(duel(*[(WIN, WIN)] * 20)).score("a", "b")
    assert (score.score, score.high) == (1, 1)
    assert score.low == pytest.approx(0.82, abs=0.005)


@pytest.mark.parametrize(
    ("degrees", "exact", "off"),
    [(3, 3.182, 0.025), (5, 2.571, 0.003), (10, 2.228, 0.001), (100, 1.984, 0.001)],
)
def test_students_t_matches_its_table(degrees, exact, off):
    assert interval_errors(degrees) == pytest.approx(exact, rel=off)


def test_a_larger_field_needs_stronger_proof():
    assert [round(rank_errors(bots), 2) for bots in (2, 10, 60)] == [2.05, 2.84, 3.39]


@pytest.mark.parametrize("compared", [7, 30, 10_000])
def test_counting_alike_deals_together_changes_nothing(monkeypatch, compared):
    games = simulated(5, 2, 30, stall_rate=0.2)
    batches = [batch for number, batch in enumerate(tallies(games)) if number != 3]

    def figures():
        standings = standings_of(map(entrant, evenly_skilled(5, 0)), batches)
        return standings.bots, [standings.scores(bot.name) for bot in standings.bots]

    with monkeypatch.context() as patch:
        patch.setattr(outcomes, "_merge_alike", lambda of, places: (of, places, np.ones_like(of)))
        one_by_one = figures()
    monkeypatch.setattr(outcomes, "_DEALS_COMPARED", compared)
    monkeypatch.setattr(outcomes, "_DEALS_AT_ONCE", 5)
    assert figures() == one_by_one
