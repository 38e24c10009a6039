"""Worked examples: special cards and burns."""

import pytest

from tests.palace.lockstep import Example

INVISIBLE_3 = {3: "invisible"}
SKIPPING_8 = {8: "skip"}
WAITING_8 = {8: "wait"}


@pytest.mark.parametrize("descending", [False, True])
def test_any_card_follows_a_2(descending):
    hand = "2 3 4 5 6 7 8 9 10 J Q K A Joker"
    table = Example(f"9 9 {hand}", "2 2 4", descending=descending, match_count="all", decks=2)
    moves = table.play("9 9", "2 2").moves
    assert [move for move in moves if " " not in move] == [*hand.split(), "pickup"]


def test_a_10_burns_the_pile_and_the_same_seat_leads():
    table = Example("A 4", "10 5").play("A", "10")
    assert (table.pile, table.turn, table.moves) == ("", ("play", 1), ["5"])


def test_a_last_card_that_burns_passes_the_lead_on():
    table = Example("10", "5", "6").play("10")
    assert (table.actions, table.turn) == (["play", "out", "burn"], ("play", 1))


@pytest.mark.parametrize(("obeys", "moves"), [(False, ["2", "10"]), (True, ["2"])])
def test_burn_obeys_max(obeys, moves):
    table = Example("7 K", "2 10", powers={7: "lower"}, burn_obeys_max=obeys)
    assert table.play("7").moves == [*moves, "pickup"]


@pytest.mark.parametrize(("four_burns", "pile"), [("completed", ""), ("played", "6 6 6 6")])
def test_four_alike_over_two_plays(four_burns, pile):
    assert Example("6 6 K", "6 6 A", four_burns=four_burns).play("6 6", "6 6").pile == pile


@pytest.mark.parametrize("rank", ["6", "3", "Joker"])
@pytest.mark.parametrize("four_burns", ["completed", "played"])
def test_four_in_one_play_always_burn(rank, four_burns):
    four = " ".join([rank] * 4)
    table = Example(f"{four} K", "A", four_burns=four_burns, decks=2, powers=INVISIBLE_3)
    assert (table.play(four).pile, table.state.direction) == ("", 1)


@pytest.mark.parametrize("between", ["3", "Joker"])
@pytest.mark.parametrize("through", [False, True])
def test_four_through_invisible(between, through):
    table = Example("6 6 6 6 K", "3 Joker", four_through_invisible=through, powers=INVISIBLE_3)
    assert (table.play("6 6", between, "6 6").pile == "") is through


@pytest.mark.parametrize(("blind", "fits"), [("8", False), ("9", True)])
def test_a_blind_card_on_an_invisible_card_is_judged_against_the_card_beneath(blind, fits):
    table = Example("9 K", "3 K", f"| | {blind} A", powers=INVISIBLE_3).play("9", "3", "flip 0")
    assert table.state.events[2]["fits"] is fits


def test_an_invisible_card_keeps_the_count():
    table = Example("9 9 K", "3 K", powers=INVISIBLE_3, match_count="plain")
    assert table.play("9 9", "3").need == (9, 14, 2)


def test_a_joker_keeps_the_need_and_turns_the_direction_once_a_play():
    table = Example("9 K", "Joker Joker 4", "5").play("9", "Joker Joker")
    assert (table.need, table.turn) == ((9, 14, 1), ("play", 0))


def test_a_reversing_jack_must_fit_and_the_direction_outlasts_a_pickup():
    assert Example("Q K", "J", powers={"J": "reverse"}).play("Q").moves == ["pickup"]
    table = Example("J K", "4", "5", powers={"J": "reverse"}).play("J")
    assert (table.need, table.turn) == ((11, 14, 1), ("play", 2))
    assert table.play("pickup").turn == ("play", 1)


def test_8s_skip_one_seat_however_many():
    assert Example("8 8 K", "9", "9", "9", powers=SKIPPING_8).play("8 8").turn == ("play", 2)


def test_a_skip_at_two_seats_gives_another_turn():
    assert Example("8 K", "9", powers=SKIPPING_8).play("8").turn == ("play", 0)


def test_four_8s_burn_and_do_not_skip():
    table = Example("8 8 8 8 K", "9", "9", powers=SKIPPING_8).play("8 8 8 8")
    assert (table.pile, table.turn) == ("", ("play", 0))
    last_cards = Example("8 8 8 8", "9", "9", powers=SKIPPING_8).play("8 8 8 8")
    assert last_cards.turn == ("play", 1)


def test_an_invisible_card_on_an_8_does_not_skip_again():
    table = Example("8 K", "9", "3 K", "9", powers=SKIPPING_8 | INVISIBLE_3).play("8", "3")
    assert (table.turn, table.need) == (("play", 3), (8, 14, 1))


def test_a_last_card_8_still_skips():
    assert Example("8", "9", "9", powers=SKIPPING_8).play("8").turn == ("play", 2)


def test_after_a_wait_card_only_that_rank_or_a_pass_will_do():
    table = Example("8 K", "2 8 9 10", "4 9", powers=WAITING_8).play("8")
    assert (table.turn, table.moves) == (("wait", 1), ["8", "pass"])
    assert (table.play("pass").turn, table.moves) == (("play", 2), ["9", "pickup"])


def test_matching_a_wait_card_passes_the_wait_on():
    assert Example("8 K", "8 9", "9", powers=WAITING_8).play("8", "8").turn == ("wait", 2)


def test_a_waiting_seat_that_flips_another_rank_picks_up():
    table = Example("8 K", "| | 2 A", powers=WAITING_8).play("8")
    assert table.moves == ["flip 0", "flip 1", "pass"]
    assert table.play("flip 0").hand(1) == "2 8"


def test_invert_lasts_until_the_next_one_even_past_a_burn():
    table = Example("7 7 K", "6 9 10", powers={7: "invert"})
    assert table.play("7").need == (2, 7, 1)
    assert table.play("10", "9").need == (2, 9, 1)
    assert table.play("7").need == (7, 14, 1)


def test_lower_binds_one_play():
    table = Example("7 K", "4 7 8", powers={7: "lower"})
    assert table.play("7").moves == ["4", "7", "pickup"]
    assert table.play("4").need == (4, 14, 1)


@pytest.mark.parametrize(
    ("plays", "highest"),
    [("6 7", 5), ("7", 6), ("2 7", 6), ("6 3 7", 5), ("6 Joker 7", 5), ("4 2 7", 6)],
)
def test_under_goes_below_the_card_beneath(plays, highest):
    hand = "2 3 4 6 7 Joker"
    table = Example(hand, hand, powers={7: "under"} | INVISIBLE_3)
    assert table.play(*plays.split()).need == (2, highest, 1)


def test_when_nothing_is_low_enough_only_wild_cards_fit():
    table = Example("2 3 10 K", "7 K", powers={2: "none", 7: "under"}).play("2", "7")
    assert (table.need, table.moves) == ((2, 1, 1), ["10", "pickup"])
