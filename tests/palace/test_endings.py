"""Worked examples: places, forfeits, stalls, teams and points."""

import pytest

from arena.palace.scoring import Scoreboard
from tests.palace.lockstep import Example


def test_seats_are_placed_in_the_order_that_they_go_out():
    assert Example("4 6", "5", "3 5").play("4", "5", "5", "6").state.places == [2, 1, 3]


def test_a_last_card_that_ends_the_round_still_burns_and_nothing_follows():
    table = Example("10", "5").play("10")
    assert (table.actions, table.moves) == (["play", "out", "burn"], [])


def test_a_team_is_out_when_both_partners_are():
    table = Example("4", "5", "6 8", "3 7", teams=True).play("4", "5", "6", "7")
    assert table.turn == ("play", 2)
    assert table.play("8").state.places == [1, 2, 1, 2]


def test_forfeits_take_the_worst_free_place_and_leave_the_pile():
    table = Example("9 K", "4", "5", "A").play("9", "forfeit")
    assert (table.pile, table.need, table.hand(1)) == ("9", (9, 14, 1), "")
    assert table.play("forfeit", "A").state.places == [2, 4, 3, 1]


def test_a_forfeit_takes_the_partner_along():
    table = Example(*["4 5"] * 6, teams=True).play("forfeit", "4", "4")
    assert (table.hand(3), table.turn) == ("", ("play", 4))


def test_no_wait_passes_on_from_a_forfeit():
    assert Example("8 K", "9", "9", powers={8: "wait"}).play("8", "forfeit").turn == ("play", 2)


def test_the_next_seat_leads_if_the_first_forfeited_while_arranging():
    table = Example(*["3 4 5 | 6 7 8"] * 3, setup="swap").play("forfeit", "6 7 8", "6 7 8")
    assert table.turn == ("play", 1)


def test_a_power_still_acts_after_a_forfeit_at_play_again():
    table = Example("8 K K", "9", "9", "9", draw="8", play_again=True, powers={8: "skip"})
    assert (table.play("8", "forfeit").turn, table.need) == (("play", 2), (8, 14, 1))


@pytest.mark.parametrize(("result", "places"), [("tie", [1, 1, 1]), ("fewest_cards", [1, 3, 1])])
def test_a_round_stalls_when_the_limit_is_reached_and_a_turn_is_due(result, places):
    table = Example("4 K", "3 3", "5", stall_limit=2, stall_result=result).play("4")
    assert not table.state.stalled
    assert (table.play("pickup").state.stalled, table.state.places) == (True, places)


def test_stalled_seats_come_between_those_out_and_those_that_forfeited():
    table = Example("4", "5", "6 K", "7 K", stall_limit=3).play("4", "forfeit", "6")
    assert table.state.places == [1, 4, 2, 2]


@pytest.mark.parametrize(
    ("seat", "move", "draw", "quiet"),
    [
        ("4 5", "4", "", 2),
        ("4 5", "4", "K", 1),
        ("10 5", "10", "", 1),
        ("| 4 5", "4", "", 1),
        ("| | 4 5", "flip 0", "", 1),
    ],
)
def test_draws_burns_and_table_cards_are_progress(seat, move, draw, quiet):
    assert Example(seat, "9", draw=draw).play(move).state.quiet == quiet


def scored(table, scores=None):
    board, state = Scoreboard(table.rules), table.state
    board.scores = scores or board.scores
    board.record(state.places, state.gone_out, state.forfeited)
    return board


def test_a_continuous_round_scores_and_the_seat_after_the_loser_leads():
    board = scored(Example("4", "5 K", "6", "7", "8", lose_at=10).play("4", "5", "6", "7", "8"))
    assert (board.scores, board.first, board.places) == ([0, 3, 1, 2, 2], 2, [])


def test_a_continuous_game_ends_at_lose_at_with_ties_shared():
    board = scored(Example("4", "5", "6", lose_at=10).play("4", "5"), [5, 4, 7])
    assert (board.scores, board.places) == ([5, 5, 10], [1, 1, 3])


def test_a_forfeit_ends_a_continuous_game_and_comes_last_whatever_the_points():
    board = scored(Example("4", "5", "6", lose_at=10).play("forfeit", "5"), [0, 6, 2])
    assert (board.scores, board.places) == ([3, 6, 5], [3, 2, 1])
