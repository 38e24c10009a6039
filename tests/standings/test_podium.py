"""The final's decisions, on modelled games."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.scheduling.final_rounds import rounds, seat_pairs
from arena.standings import compute_standings
from arena.standings.podium import (
    FinalConfig,
    Finalist,
    Place,
    Verdict,
    choose_finalists,
    final_for,
    judge,
    latest_final,
)
from arena.store import open_results
from benchmarks.final import Case, Games, is_wrong, leaders, league_and_final, normal
from benchmarks.ratings_fields import entrant, modelled, rate, tally
from tests.publish.site.stores import add_final, make_results
from tests.support import slow


def config_of(ratings, top, error=2.0, margin=0.02):
    return FinalConfig(top, margin, tuple(Finalist(n, n, mu, error) for n, mu in ratings.items()))


def play(config, skills, sides=2):
    games, played = Games(skills, np.random.default_rng(1)), []
    for planned in rounds(config, sides, lambda: games.tallies):
        games.play(planned.lineups, planned.deals)
        played.append(planned)
    return judge(config, games.tallies), played, games


def ranges(verdict):
    return [(bot.name, bot.rank_low, bot.rank_high) for bot in verdict.ranking]


@pytest.mark.parametrize("sides", [2, 3, 4, 6])
def test_the_games_overturn_a_league_that_was_unsure(sides):
    skills = {"a": 24, "b": 27, "c": 30, "d": 20, "e": 19, "f": 18}
    verdict, played, _ = play(config_of(dict.fromkeys(skills, 25.0), top=3), skills, sides)
    assert ranges(verdict)[:3] == [("c", 1, 1), ("b", 2, 2), ("a", 3, 3)]
    assert {len(set(lineup)) for planned in played for lineup in planned.lineups} == {sides}


def test_the_games_go_to_the_pair_that_is_close():
    skills = {"a": 33, "b": 26, "c": 26, "d": 18}
    verdict, played, _ = play(config_of(skills, top=2), skills)
    first, second, third, last = verdict.ranking
    assert (second.rank_low, second.rank_high, second.level_with) == (2, 3, (third.name,))
    assert played[-1].lineups == [("b", "c")]
    assert max(first.games, last.games) < second.games / 10


def test_no_game_is_played_for_what_the_league_has_shown():
    verdict, played, _ = play(config_of({"a": 30, "b": 27, "c": 24}, 3, error=0.1), {})
    assert (played, ranges(verdict)) == ([], [("a", 1, 1), ("b", 2, 2), ("c", 3, 3)])


def test_bots_that_split_every_deal_are_soon_level_but_not_at_once():
    def open_after(deals):
        games = [tally(("a", "b"), turn, 0, [[1 + turn, 2 - turn]] * deals) for turn in (0, 1)]
        return judge(config_of({"a": 26.0, "b": 25.0}, top=1), games).open_pairs

    assert open_after(20)
    assert not open_after(150)


def test_later_games_do_not_change_the_choice_of_an_earlier_round():
    skills = {"a": 27, "b": 26, "c": 25, "d": 24}
    config = config_of(skills, top=2)
    _, played, games = play(config, skills)
    a_batch_a_deal = [
        tally(whole.bots, whole.rotation, deal, [list(whole.places[2 * deal : 2 * deal + 2])])
        for whole in games.tallies
        for deal in range(whole.deals)
    ]
    assert len(played) > 5
    assert list(rounds(config, 2, lambda: a_batch_a_deal)) == played


def test_finalists_are_those_in_contention_and_enough_to_fill_a_table():
    skills = {"a": 35, "b": 28, "c": 28, "d": 20, "e": 15}
    league = rate(modelled(skills, combinations(skills, 2), 150, np.random.default_rng(1)))

    def finalists(sides, top):
        config = choose_finalists(league, map(entrant, skills), sides, top, 0.02)
        return "".join(sorted(bot.name for bot in config.finalists))

    assert [finalists(2, 2), finalists(4, 1), finalists(2, 9)] == ["abc", "abcd", "abcde"]


@given(st.sets(st.sampled_from(list(combinations("abcdefgh", 2)))), st.integers(2, 6))
def test_every_open_pair_shares_a_full_table(pairs, sides):
    lineups = seat_pairs(sorted(pairs), "abcdefgh", sides)
    assert pairs <= {pair for lineup in lineups for pair in combinations(lineup, 2)}
    assert all(len(set(lineup)) == sides for lineup in lineups)
    assert len(set(lineups)) == len(lineups) <= len(pairs)


@pytest.mark.parametrize(
    ("second", "level_with", "wrong"),
    [(24, (), False), (26, (), True), (25, (), True), (25.2, ("b",), False), (24, ("b",), True)],
)
def test_the_simulation_knows_a_wrong_podium(second, level_with, wrong):
    verdict = Verdict((Place("a", 1, 1, 1, 25.0, 0, level_with),), [], 0)
    assert is_wrong(verdict, {"a": 25, "b": second}, top=1) == wrong


@pytest.mark.not_quick
@pytest.mark.parametrize("case", [slow(Case("", normal, sides=4)), Case("", leaders(2, 0), top=1)])
def test_a_podium_of_sixty_bots_is_seldom_wrong(case):
    outcomes = [league_and_final(case, run) for run in range(20)]
    assert sum(outcome.wrong for outcome in outcomes) <= 1
    assert np.mean([outcome.games for outcome in outcomes]) < 20_000


def test_a_reference_bot_may_fill_a_table_but_takes_no_place():
    skills = {"tactician": 32, "a": 22, "b": 27}
    finalists = config_of(dict.fromkeys(skills, 25.0), 1).finalists
    config = FinalConfig(1, 0.02, finalists, ("tactician",))
    verdict, _, _ = play(config, skills, sides=3)
    assert ranges(verdict) == [("b", 1, 1), ("a", 2, 2)]


@pytest.mark.parametrize(
    ("owners", "finalists"), [((), 4), (["ada", "careless"], 2), (["ada", "random"], 3)]
)
def test_shipped_bots_are_no_finalists_once_authors_have_handed_in(tmp_path, owners, finalists):
    make_results(tmp_path, ["ada", "careless", "tactician", "random"], owners=owners)
    with open_results(tmp_path) as league:
        config = final_for(league, compute_standings(league), 4, 0.02)
    assert (len(config.finalists), config.unplaced) == (finalists, ())


def test_a_stored_final_loses_its_reference_bots(tmp_path):
    names = ["ada", "tactician", "random"]
    add_final(make_results(tmp_path, names))
    make_results(tmp_path, names, owners=["ada"])
    with open_results(tmp_path) as league:
        assert ranges(latest_final(league)) == [("ada", 1, 1)]
        config = final_for(league, compute_standings(league), 3, 0.02)
    assert (len(config.finalists), len(config.unplaced)) == (2, 1)
