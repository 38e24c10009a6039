import random

import pytest

from arena.games.course import play_game
from arena.games.words import ordinal, result_text
from arena.palace import make_rules
from arena.palace.adapter.ruleset import Palace
from arena.palace.narration.steps import told_rounds
from arena.records import Fault, GameRecord
from tests.palace.lockstep import Example
from tests.palace.narration.test_steps import NAMES, lines
from tests.publish.site.stores import Dice

STALLED = "The round stalled after 2 turns without progress."


def told_game(rules, quitter=None):
    """The rounds of a game, which seat `quitter` forfeits at its first choice."""
    players = [Dice(random.Random(seat), forfeits=seat == quitter) for seat in range(rules.seats)]
    rounds, ending = play_game(Palace(rules), b"key", players)
    faults = [] if quitter is None else [Fault(quitter, "crash", "exited")]
    return told_rounds(
        rules,
        GameRecord(tuple(range(rules.sides)), ending.places, faults, rounds),
        "g",
        NAMES[: rules.seats],
    )


@pytest.mark.parametrize(
    ("hands", "result", "words"),
    [
        (["3 K", "4 K A"], "tie", "It is a tie for 1st between Ann and Bo."),
        (["3 K", "4 K A"], "fewest_cards", "The fewest cards decided it: Ann had 1, Bo had 2."),
        (["3", "4 K", "5 6"], "tie", "It is a tie for 2nd between Bo and Cy."),
        (
            ["3 K", "4 K", "5 6"],
            "fewest_cards",
            "The fewest cards decided it: Ann had 1, Bo had 1, Cy had 2. "
            "It is a tie for 1st between Ann and Bo.",
        ),
    ],
)
def test_how_a_stall_was_decided(hands, result, words):
    table = Example(*hands, stall_limit=2, stall_result=result).play("3", "4")
    assert lines(table)[-1] == f"Bo played 4. {STALLED} {words}"


@pytest.mark.parametrize("result", ["tie", "fewest_cards"])
def test_a_stall_decides_nothing_in_a_continuous_game(result):
    table = Example("3 K", "4 K A", stall_limit=2, stall_result=result, lose_at=10).play("3", "4")
    assert lines(table)[-1] == f"Bo played 4. {STALLED}"


def test_a_fault_is_told_where_it_happened():
    (played,) = told_game(make_rules(seats=3), quitter=1)
    (fault,) = (step for step in played.steps if "Fault" in step.line)
    assert fault.line == "Fault: Bo exited (crash). Bo forfeited."
    assert fault.scene.phase != "over"


def test_partners_are_named_at_the_deal_and_share_the_result():
    rules = make_rules("teams")
    (played,) = told_game(rules)
    assert played.steps[0].line == (
        "The cards were dealt. Ann and Cy are partners in team A. Bo and Di are partners in team B."
    )
    assert result_text(rules.sides, NAMES[:4], [2, 1, 2, 1]) == "Result: 1st team B, 2nd team A."


def test_each_rounds_points_are_explained():
    scores = [0, 0, 0]
    rounds = told_game(make_rules("continuous", seats=3, stall_limit=10_000))
    for number, played in enumerate(rounds, start=1):
        reasons = {1: "0 for going out 1st", 2: "1 for going out 2nd", 3: "3 for holding cards"}
        gains = ", ".join(f"{NAMES[s]} got {reasons[p]}" for s, p in enumerate(played.places))
        scores = [
            score + int(reasons[p][0]) for score, p in zip(scores, played.places, strict=True)
        ]
        assert played.points == (
            f"Round {number}: {gains}. Points: Ann {scores[0]}, Bo {scores[1]}, Cy {scores[2]}. "
            "The game ends at 10, and the fewest points win."
        )
    assert max(scores) >= 10


def test_a_forfeit_ends_a_continuous_game():
    (played,) = told_game(make_rules("continuous"), quitter=0)
    assert played.points == (
        "Round 1: Ann got 3 for forfeiting, Bo got 3 for holding cards. Points: Ann 3, Bo 3. "
        "A forfeit ends the game, and places that side last."
    )


def test_any_rank_or_place_in_a_queue_has_an_ordinal():
    written = ["1st", "2nd", "3rd", "7th", "11th", "12th", "13th", "21st", "102nd", "113th"]
    assert [ordinal(int(word[:-2])) for word in written] == written
