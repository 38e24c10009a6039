"""Worked examples: setting up, and what a turn allows."""

import pytest

from tests.palace.lockstep import Example, written

ANYTHING = (2, 14, 1)


def test_plays_are_listed_by_rank_then_count_and_pickup_last():
    table = Example("6 K", "2 5 6 9 9 10 Joker").play("6")
    assert table.moves == ["2", "6", "9", "9 9", "10", "Joker", "pickup"]


def test_an_empty_pile_cannot_be_picked_up():
    assert Example("4 5", "6").moves == ["4", "5"]


def test_a_pickup_takes_the_pile_and_ends_the_turn():
    table = Example("9 9 K", "4").play("9 9", "pickup")
    assert (table.hand(1), table.pile, table.need) == ("4 9 9", "", ANYTHING)
    assert table.turn == ("play", 0)


def test_without_voluntary_pickup_a_seat_that_can_play_must():
    assert Example("6 K", "4 9", voluntary_pickup=False).play("6").moves == ["9"]
    assert Example("6 K", "4 5", voluntary_pickup=False).play("6").moves == ["pickup"]


@pytest.mark.parametrize(("draw_to", "hand"), [(3, "5 6 K"), (5, "3 5 6 Q K")])
def test_the_hand_is_refilled_from_the_front_of_the_draw_pile(draw_to, hand):
    table = Example("4 4 4 5 6", "9", draw="K 3 Q A", hand_size=5, draw_to=draw_to)
    assert table.play("4 4 4").hand(0) == hand


def test_hand_face_up_and_face_down_cards_come_in_turn_and_never_mix():
    table = Example("5 | 5 5 | 9 8", "2 2 2 3")
    assert table.moves == ["5"]
    assert table.play("5", "2").moves == ["5", "5 5", "pickup"]
    assert table.play("5 5", "2").moves == ["flip 0", "flip 1", "pickup"]


def test_a_flipped_card_that_does_not_fit_is_picked_up_with_the_pile():
    table = Example("9 K", "| | A 4").play("9", "flip 1")
    assert (table.hand(1), table.turn) == ("4 9", ("play", 0))
    assert table.state.events[1:] == [
        {"action": "flip", "seat": 1, "rank": 4, "fits": False},
        {"action": "pickup", "seat": 1, "cards": [9, 4]},
    ]


@pytest.mark.parametrize(
    ("match_count", "moves"),
    [
        ("off", ["2", "7", "9", "9 9", "pickup"]),
        ("all", ["9 9", "pickup"]),
        ("plain", ["2", "9 9", "pickup"]),
    ],
)
def test_match_count(match_count, moves):
    assert Example("5 5 K", "2 7 9 9", match_count=match_count).play("5 5").moves == moves


def test_descending_play_is_equal_or_lower():
    assert Example("8 K", "4 8 9", descending=True).play("8").moves == ["4", "8", "pickup"]


def test_swap_offers_distinct_triples_and_shows_all_choices_together():
    table = Example("4 4 A | 4 9 9", "3 5 6 | 7 8 J", setup="swap")
    assert table.moves == ["4 4 4", "4 4 9", "4 4 A", "4 9 9", "4 9 A", "9 9 A"]
    table.play("9 9 A")
    assert (written(table.state.face_up[0]), table.actions) == ("4 9 9", [])
    table.play("6 8 J")
    assert (written(table.state.face_up[0]), table.hand(0)) == ("9 9 A", "4 4 4")
    assert table.actions == ["arrange", "arrange"]


def test_choose_starts_with_every_card_in_the_hand():
    table = Example("4 4 A | 4 9 9", "3 5 6 | 7 8 J", setup="choose")
    assert (table.hand(0), table.state.face_up) == ("4 4 4 9 9 A", [b"", b""])


def test_castle_order_offers_ordered_triples():
    table = Example("4 4 4 | 4 9 9", "3 5 6 | 7 8 J", setup="swap", castle_order=True)
    assert table.moves == ["4 4 4", "4 4 9", "4 9 4", "4 9 9", "9 4 4", "9 4 9", "9 9 4"]


def test_castle_order_without_setup_may_only_reverse_the_row():
    table = Example("3 | K 5 9", "3 | 7 8 7", castle_order=True)
    assert table.moves == ["9 5 K", "K 5 9"]
    assert table.play("K 5 9").moves == ["7 8 7"]


def test_castle_order_reaches_the_leading_run_and_the_first_face_down_card():
    table = Example("| 7 8 7 | A K Q", "2 2 2 3 | 4 4 4", castle_order=True)
    assert table.play("7 8 7", "4 4 4").moves == ["7"]
    assert table.play("7", "2", "8", "2", "7", "2").moves == ["flip 0", "pickup"]


@pytest.mark.parametrize(
    ("card", "settings", "need"),
    [
        ("8", {"top_card": "beat"}, (8, 14, 1)),
        ("8", {"top_card": "beat", "descending": True}, (2, 8, 1)),
        ("8", {"top_card": "under"}, (2, 7, 1)),
        ("8", {"top_card": "beat", "powers": {8: "skip"}}, (8, 14, 1)),
        ("10", {"top_card": "under"}, ANYTHING),
        ("Joker", {"top_card": "beat"}, ANYTHING),
    ],
)
def test_the_top_card_sets_the_need_and_uses_no_power(card, settings, need):
    table = Example("4", "5", draw=card, **settings)
    assert (table.pile, table.need, table.turn) == (card, need, ("play", 0))
    assert table.state.direction == 1


def test_a_top_card_after_a_burn_is_turned_after_the_draw():
    table = Example("4 5 10", "5", draw="6 3 Q", top_card="beat", top_card_after_burn=True)
    table.play("10")
    assert table.actions == ["top_card", "play", "draw", "burn", "top_card"]
    assert (table.pile, table.moves) == ("Q", ["pickup"])


def test_play_again_offers_only_what_was_just_drawn():
    table = Example("6 6 6", "9", draw="6 K 6 4", play_again=True, decks=2).play("6")
    assert (table.turn, table.moves) == (("again", 0), ["6", "pass"])
    assert table.play("pass").turn == ("play", 1)
    assert table.actions == ["play", "draw"]


def test_cards_played_again_add_to_the_count():
    table = Example("6 8 9", "9", draw="6 4", play_again=True, match_count="all")
    assert table.play("6", "6").need == (6, 14, 2)


def test_playing_again_can_make_four_in_one_play():
    table = Example("6 6 9", "9", draw="6 6", play_again=True, preset="pressure")
    assert table.play("6 6", "6 6").actions[-1] == "burn"


def test_a_jump_is_offered_in_the_direction_of_play_and_the_jumper_leads():
    table = Example("5 5 K", "5 9", "5 5 5 A", "5 5 Q", jump_in=True).play("5 5")
    assert (table.turn, table.moves) == (("jump", 2), ["5 5", "pass"])
    assert table.play("pass").turn == ("jump", 3)
    assert table.play("5 5").turn == ("play", 3)
    assert table.actions == ["play", "play", "burn"]


def test_a_jump_ends_a_pending_skip():
    table = Example("8 8 8 K", "9", "8 4", jump_in=True, powers={8: "skip"})
    assert table.play("8 8 8", "8").turn == ("play", 2)


def test_nobody_jumps_on_their_own_play_or_with_face_down_cards():
    table = Example("5 5 5 5", "| | 5", "9", jump_in=True)
    assert table.play("5 5 5").turn == ("play", 1)


def test_no_special_finish_bars_only_the_last_card():
    assert Example("2 2", "9", no_special_finish=True).moves == ["2"]
    assert Example("2", "9", no_special_finish=True, draw="4").moves == ["2"]


def test_a_seat_with_no_move_and_no_pile_passes():
    table = Example("10", "9 9", no_special_finish=True)
    assert table.moves == ["pass"]
    assert (table.play("pass").turn, table.actions) == (("play", 1), ["pass"])


def test_a_special_last_face_down_card_fails():
    assert Example("| | 2", "9", no_special_finish=True).play("flip 0").hand(0) == "2"


def test_no_special_finish_bars_a_jump():
    table = Example("2 2 2 K", "9", "2", jump_in=True, no_special_finish=True)
    assert table.play("2 2 2").turn == ("play", 1)
