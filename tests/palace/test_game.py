"""The public `Game`."""

import copy
import pickle
import random

import pytest

from arena.palace import Game, make_rules
from tests.palace.mixes import pick_move, random_rules


def play_on(game, seed, moves=10**6):
    """Every view along the way, and the result."""
    rng, views = random.Random(seed), []
    while not game.over and len(views) < moves:
        views.append(game.view())
        game.apply(pick_move(rng, game.legal))
    return views, game.places, game.scores


def scribble_on(value):
    if isinstance(value, dict | list):
        for inner in list(value.values() if isinstance(value, dict) else value):
            scribble_on(inner)
        value.clear()


def test_two_games_never_share_state():
    for seed in range(8):
        rules = random_rules(random.Random(seed))
        alone = play_on(Game(rules, seed), 1)
        game, other = Game(rules, seed), Game(rules, seed)
        scribble_on(list(play_on(other, 2)))
        assert play_on(game, 1) == alone


def test_a_copy_goes_its_own_way():
    for seed in range(12):
        game = Game(random_rules(random.Random(seed)), seed)
        play_on(game, 0, moves=3 * seed)
        twin = game.copy()
        scribble_on(list(play_on(game.copy(), 2)))
        assert play_on(game, 1) == play_on(twin, 1)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))])
def test_a_game_can_be_sent_to_another_process(clone):
    game = Game(make_rules(seats=3), 5)
    play_on(game, 0, moves=20)
    assert play_on(clone(game), 1) == play_on(game, 1)


def test_the_shared_moves_cannot_be_changed():
    with pytest.raises(TypeError, match="cannot be changed"):
        Game().legal[0]["action"] = "pass"


def test_the_seed_fixes_the_deal():
    assert Game(seed=1).view() == Game(seed=1).view() != Game(seed=2).view()


@pytest.mark.parametrize("index", [-1, 99])
def test_an_illegal_index_changes_nothing(index):
    game = Game()
    before = game.view()
    with pytest.raises(IndexError, match="legal moves"):
        game.apply(index)
    assert game.view() == before


def test_a_continuous_game_deals_until_a_side_has_lost():
    _, places, scores = play_on(Game(make_rules("continuous", lose_at=5, stall_limit=20)), 0)
    assert max(scores) >= 5
    assert places[scores.index(min(scores))] == 1
