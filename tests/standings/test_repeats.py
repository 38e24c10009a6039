"""Games without chance, in which the same game can come again."""

from itertools import combinations

import numpy as np
import pytest

from arena.publish.tables import render
from arena.scheduling.final_rounds import rounds
from arena.standings.leaderboard import standings_of
from arena.standings.podium import FinalConfig, Finalist, judge
from arena.standings.sequential import SequentialTest
from arena.store.repeats import ONLY_REPEATS
from benchmarks.ratings_fields import entrant, evenly_skilled, modelled, rate, tally
from benchmarks.repeats import Case, measure, repeated

WIN, LOSS = [1, 2], [2, 1]


def field(sides, deals, bots=6):
    skills = evenly_skilled(bots, 6)
    return modelled(skills, combinations(skills, sides), deals, np.random.default_rng(0), 0.2)


def duel(*deals):
    """Each deal is the places of a and b in its two games."""
    return {("a", "b"): np.array(deals).swapaxes(0, 1)}


def rated(tallies):
    tallies = list(tallies)
    return standings_of(map(entrant, {bot for one in tallies for bot in one.bots}), tallies)


def figures(standings):
    rows = [(bot.name, it.mu, it.low, it.high, it.level_with) for bot, it in standings.rated]
    scores = [score for bot in standings.bots for score in standings.scores(bot.name) if score]
    return rows, [round(end, 9) for it in scores for end in (it.score, it.low, it.high)]


@pytest.mark.parametrize("sides", [2, 3, 6])
@pytest.mark.parametrize(("deals", "times"), [(1, 1000), (7, 49), (30, 1)])
def test_repeats_give_the_figures_of_each_deal_once_and_the_true_counts(sides, deals, times):
    different = field(sides, deals)
    once, often = rate(different), rated(repeated(different, list(range(deals)) * times))
    assert figures(often) == figures(once)
    assert (often.games, often.worth) == (times * once.games, once.games)
    assert [bot.wins for bot in often.bots] == [times * bot.wins for bot in once.bots]


def test_the_order_of_the_deals_changes_nothing():
    different, drawn = field(3, 9), np.random.default_rng(0).integers(9, size=70).tolist()
    one, other = (rated(repeated(different, order)) for order in (drawn, sorted(drawn)))
    assert render(one, "json", head_to_head=True) == render(other, "json", head_to_head=True)


def test_a_game_that_comes_often_moves_the_score_but_proves_nothing():
    different = duel([WIN, WIN], *[[LOSS, LOSS]] * 100)
    standings = rated(repeated(different, [0] * 900 + list(range(1, 101))))
    score = standings.score("a", "b")
    assert (score.score, score.wins, score.losses) == (0.9, 1800, 200)
    assert score.low < 0.5
    assert standings.rated[0][1].level_with


def test_a_repeat_in_one_rotation_is_not_made_fresh_by_the_other():
    same = tally(("a", "b"), 0, 0, [WIN] * 500)._replace(checksums=[0] * 500)
    varied = tally(("a", "b"), 1, 0, [WIN, LOSS] * 250)._replace(checksums=range(500))
    assert rated([same, varied]).score("a", "b").low < 0.5


def test_a_partly_played_deal_is_no_new_one():
    games = [
        tally(("a", "b"), rotation, 0, [WIN] * deals)._replace(checksums=[5] * deals)
        for rotation, deals in enumerate([100, 50])
    ]
    assert (rated(games).worth, rated(games[:1]).worth) == (2, 1)


def test_more_deals_are_advised_only_if_there_are_new_games_to_play():
    different = duel(*[[WIN, WIN]] * 25, *[[LOSS, LOSS]] * 15)

    def after(drawn):
        standings = rated(repeated(different, drawn))
        return standings.rated[0][1].more_deals, "brackets" in render(standings, "table")

    fresh, _ = after([*range(40)])
    assert after([*range(40), 0, 39])[0] > fresh > 0
    assert after([*range(40)] * 3) == (None, False)
    fixed = repeated({("a", "c"): np.array([[LOSS], [LOSS]])}, [0] * 40)
    _, (_, a), _ = rated([*repeated(different, [*range(40)]), *fixed]).rated
    assert a.more_deals  # one lineup that repeats does not stop the other from growing


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        ([1], "undecided"),
        ([0.5], "undecided"),
        ([0.5] * 49, "undecided"),
        ([1] * 40 + [0] * 9, "a"),
        ([1] * 29 + [0] * 20, "undecided"),
        ([0] * 7, "b"),
    ],
)
def test_a_comparison_is_decided_by_its_different_deals(scores, verdict):
    test = SequentialTest(0.02)
    for score in scores * 10:
        test.add(score)
    assert test.result(ONLY_REPEATS).verdict == verdict


def test_a_final_gives_up_the_pair_that_repeats_and_settles_the_others():
    config = FinalConfig(2, 0.02, tuple(Finalist(name, name, 25, 3) for name in "abc"))
    played = {}

    def stored():
        for bots, deals in played.items():
            checksums = [0] * deals if bots == ("a", "b") else range(deals)
            for rotation in 0, 1:
                places = [LOSS if (bots, rotation) == (("a", "b"), 0) else WIN] * deals
                yield tally(bots, rotation, 0, places)._replace(checksums=checksums)

    for planned in rounds(config, 2, stored):
        played |= dict.fromkeys(planned.lineups, planned.deals)
        assert planned.deals < 100
    verdict = judge(config, stored())
    assert verdict.repeating
    assert [(bot.rank_low, bot.rank_high) for bot in verdict.ranking] == [(1, 2), (1, 2), (3, 3)]


@pytest.mark.not_quick
@pytest.mark.parametrize("odds", [[1] * 7, [90] + [1] * 10])
def test_intervals_hold_the_truth_with_few_different_deals(odds):
    assert min(measure(Case("", odds), 100)) >= 0.94


@pytest.mark.parametrize("sides", [2, 6])
def test_games_that_all_tie_leave_every_bot_level(sides):
    standings = rate({lineup: np.ones((sides, 50, sides)) for lineup in field(sides, 1)})
    assert {(it.mu, it.rank_low, it.rank_high) for _, it in standings.rated} == {(25, 1, 6)}
