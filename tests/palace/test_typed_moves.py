import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.palace import Game
from arena.palace.terminal.typed_moves import Hint, as_typed, parse_move, question
from tests.palace.lockstep import Example, written_move
from tests.palace.mixes import pick_move, random_rules


def on_a_six():
    return Example("6 K", "4 7 7 10 10 J Q K Joker | A").play("6")


def blind():
    return Example("6 K", "| | 3 4 5").play("6")


def arranging(**settings):
    return Example(*["3 10 K | A 4 4"] * 2, **{"setup": "swap"} | settings)


def jumping():
    return Example("5 5 K", "5 5 5 9", jump_in=True).play("5 5")


@pytest.mark.parametrize(
    ("table", "spellings", "move"),
    [
        (on_a_six, ["7", " 7 ", "play 7", "\uff17"], "7"),
        (on_a_six, ["7 7", "77", "7,7", "7, 7", "7x2", "7s", "all 7s", "Two 7s"], "7 7"),
        (on_a_six, ["10 10", "1010"], "10 10"),
        (on_a_six, ["k", "K", "king", "13"], "K"),
        (on_a_six, ["q"], "Q"),
        (on_a_six, ["j", "jack"], "J"),
        (on_a_six, ["joker", "JOKER"], "Joker"),
        (on_a_six, ["pickup", "Pick up", "take", "p"], "pickup"),
        (blind, ["flip 2", "flip2", "2"], "flip 1"),
        (blind, ["flip"], "flip 0"),
        (arranging, ["a k 10", "10,K,A", "ak10"], "10 K A"),
        (arranging, [""], "4 4 A"),
        (jumping, ["5 5", "y", "yes"], "5 5"),
        (jumping, ["pass", "n", "p"], "pass"),
    ],
)
def test_moves_as_people_type_them(table, spellings, move):
    state = table().state
    assert {written_move(state.legal[parse_move(typed, state)]) for typed in spellings} == {move}


@pytest.mark.parametrize(
    ("table", "typed", "hint"),
    [
        (on_a_six, "4", "4 does not fit. The pile needs 6 or higher"),
        (on_a_six, "a", "no A in your hand"),
        (on_a_six, "7 7 7", "only two 7s"),
        (on_a_six, "7 k", "one rank"),
        (on_a_six, "pass", "no other move"),
        (on_a_six, "flip", "come last"),
        (on_a_six, "banana", "not a move"),
        (on_a_six, "", "not a move"),
        (blind, "k", "face-down"),
        (blind, "", "face-down"),
        (arranging, "a k", "three cards"),
        (arranging, "a a k", "only one A"),
        (lambda: arranging(setup="none", castle_order=True), "4 a 4", "kept or reversed"),
        (jumping, "5", "exactly four"),
        (jumping, "9", "Only another 5"),
        (jumping, "pickup", "cannot pick up now"),
        (lambda: Example("4 5", "6"), "pickup", "pile is empty"),
        (lambda: Example("4 5", "6 7", voluntary_pickup=False).play("4"), "take", "must play"),
        (lambda: Example("4 4 5", "6 7 7", match_count="all").play("4 4"), "6", "at least two"),
        (lambda: Example("2 2", "6", no_special_finish=True), "2 2", "cannot go out"),
    ],
)
def test_a_wrong_move_gets_a_hint(table, typed, hint):
    with pytest.raises(Hint, match=hint):
        parse_move(typed, table().state)


def test_every_move_on_offer_can_be_typed_as_shown():
    for seed in range(15):
        rng = random.Random(seed)
        game = Game(random_rules(rng, lose_at=0), seed)
        while not game.over:
            state, index = game._round, pick_move(rng, game.legal)
            move, asked = game.legal[index], question(state)
            typed = written_move(move) if state.phase == "arrange" else as_typed(move)
            assert parse_move(typed, state) == index
            assert typed in asked or state.phase == "arrange"
            game.apply(index)


@given(st.text(max_size=20) | st.text("0123457jqkasx flip", max_size=12))
def test_any_text_is_a_legal_move_or_a_hint(typed):
    for table in on_a_six, blind, arranging, jumping:
        state = table().state
        with suppress(Hint):
            assert parse_move(typed, state) in range(len(state.legal))
