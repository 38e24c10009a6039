"""The public `Game`."""

import copy
import json
import pickle
import random

import numpy as np
import pytest

from arena.palace import Game, Move, Rules, make_rules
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


class Counted(Game):
    __slots__ = ("__dict__", "moves")

    def __init__(self, name):
        super().__init__(seed=name)
        self.name, self.moves = name, 0

    def apply(self, index):
        super().apply(index)
        self.moves += 1


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy])
def test_a_subclass_keeps_its_own_fields(clone):
    game = Counted("mine")
    play_on(game, 0, moves=20)
    twin = clone(game)
    assert (type(twin), twin.name, twin.moves, twin.view()) == (Counted, "mine", 20, game.view())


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


@pytest.mark.parametrize("integer", [np.int64, np.int8, np.uint64, np.array])
def test_numpy_integers_work_like_plain_ones(integer):
    rules = make_rules(seats=integer(3), hand_size=integer(4), powers={np.int8(7): "lower"})
    game, plain = (
        Game(rules, integer(5)),
        Game(make_rules(seats=3, hand_size=4, powers={7: "lower"}), 5),
    )
    for _ in range(30):
        game.apply(integer(0))
        plain.apply(0)
    assert json.dumps(game.view(integer(1))) == json.dumps(plain.view(1))
    assert repr(game.rules) == repr(plain.rules)
    powers = (2, "reset"), (integer(7), "lower"), (10, "burn")
    direct = Rules(integer(3), integer(2), np.True_, integer(4), powers=powers)
    assert repr(direct) == repr(plain.rules)
    assert play_on(Game(direct, 5), 1) == play_on(Game(plain.rules, 5), 1)


@pytest.mark.parametrize("value", [1.0, np.float32(1), "1", [1]], ids=repr)
def test_what_is_no_integer_is_refused_and_changes_nothing(value):
    game = Game()
    with pytest.raises(TypeError, match="index must be an integer"):
        game.apply(value)
    with pytest.raises(TypeError, match="seat must be an integer"):
        game.view(value)
    assert game.view() == Game().view()


@pytest.mark.parametrize("seat", [-3, 2])
def test_only_a_seat_of_the_table_has_a_view(seat):
    with pytest.raises(IndexError, match="0 to 1"):
        Game().view(seat)


def test_a_presets_name_is_not_rules():
    with pytest.raises(TypeError, match="make_rules"):
        Game("pressure")


def test_moves_can_key_a_dict():
    game, rng, visits = Game(seed=3), random.Random(0), {}
    while not game.over:
        assert len({*game.legal}) == len(game.legal)
        visits.update({move: dict(move) for move in game.legal})
        game.apply(pick_move(rng, game.legal))
    assert {move.action for move in visits} == {"arrange", "play", "pickup", "flip"}
    for move, fields in visits.items():
        reordered = Move(dict(reversed(fields.items())))
        assert visits[pickle.loads(pickle.dumps(move))] is visits[reordered] is fields


@pytest.mark.parametrize("seed", range(5))
def test_the_views_at_a_seats_moves_show_each_event_once(seed):
    game, rng, told, forced = Game(seed=seed), random.Random(seed), [[], []], 0
    while not game.over:
        told[game.seat] += game.view()["events"]
        if len(game.legal) > 1:
            assert told[game.seat] == game.history
        forced += len(game.legal) == 1
        game.apply(pick_move(rng, game.legal))
    assert forced


def test_the_largest_stall_limit_fits_the_compiled_engine():
    game = Game(make_rules(stall_limit=10**18 - 1))
    for _ in range(10):
        game.apply(0)
    assert not game.over
