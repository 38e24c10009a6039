import random

import pytest
from msgspec.structs import replace

from arena.errors import ArenaError
from arena.narration import HIDDEN, places_text, seat_names, steps, tell_game
from arena.narration.story import follow
from arena.palace import Rules
from arena.palace.round import Round
from arena.records import FORFEITED, RoundRecord
from arena.referee.game import play_game
from tests.palace.lockstep import Example
from tests.palace.mixes import pick_move, random_rules

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]


def told(table, viewer=None):
    state = Round(table.rules, table.deal)
    moves = RoundRecord(b"", 0, table.indexes, [], False).replay(state)
    return follow(state, moves, NAMES, viewer)


def lines(table, viewer=None):
    return [step.line for step in told(table, viewer)]


@pytest.mark.parametrize(
    ("power", "sentence"),
    [
        ("reset", "The Q reset the pile. Next: anything."),
        ("burn", "The Q burned the pile of 2 cards."),
        ("invisible", "The Q is invisible. Next: 6 or higher."),
        ("reverse", "The Q reversed the order of play. Next: Q or higher."),
        ("skip", "The Q skipped Cy."),
        ("wait", "The Q made Cy match it or pass."),
        ("invert", "The Q turned play downwards. Next: Q or lower."),
        ("lower", "The Q forces a low card. Next: Q or lower."),
        ("under", "The Q forces a card lower than the one beneath. Next: 5 or lower."),
    ],
)
def test_what_a_power_did(power, sentence):
    table = Example("6 K", "Q K", "K", powers={"Q": power}).play("6", "Q")
    assert lines(table) == ["Ann played 6.", f"Bo played Q. {sentence}"]


def test_four_alike_are_named_as_the_cause_of_a_burn():
    table = Example("8 8 K", "8 8 K", powers={8: "lower"}).play("8 8", "8 8")
    assert lines(table)[1] == "Bo played 8 8. Four alike (8) burned the pile of 4 cards."


def test_flips_going_out_and_the_end():
    assert lines(Example("| J A", "| | 4").play("J", "flip 0", "A")) == [
        "Ann played J from the table.",
        "Bo flipped 4, which did not fit. Bo picked up 2 cards: J 4.",
        "Ann played A from the table. Ann went out. That ended the round.",
    ]


def test_a_skip_is_told_once_nobody_has_jumped_in():
    table = Example("8 8 8 K", "9", "8 4", jump_in=True, powers={8: "skip"}).play("8 8 8", "pass")
    assert lines(table) == ["Ann played 8 8 8.", "Cy did not jump in. The 8 skipped Bo."]
    assert lines(table, 0) == ["Ann played 8 8 8. The 8 skipped Bo."]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        pytest.param(
            lambda: Example("4 9", "9 K", "3 5").play("9", "K", "pickup"),
            lambda: Example("4 9", "9 K", "3 A").play("9", "K", "pickup"),
            id="a forced pickup",
        ),
        pytest.param(
            lambda: Example("4 9", "5 5 K", "5 5", jump_in=True).play("4", "5 5", "pass"),
            lambda: Example("4 9", "5 5 K", "6 7", jump_in=True).play("4", "5 5"),
            id="a declined jump",
        ),
        pytest.param(
            lambda: Example("K K", "2 5 6", draw="2", first=1, play_again=True).play("2", "pass"),
            lambda: Example("K K", "2 5 6", draw="9", first=1, play_again=True).play("2"),
            id="a declined second play",
        ),
        pytest.param(
            lambda: Example(*["3 4 5 | 6 7 8"] * 3, setup="swap").play("6 7 8", "3 4 5"),
            lambda: Example(*["3 4 5 | 6 7 8"] * 3, setup="swap").play("6 7 8", "5 6 8"),
            id="a choice of face-up cards",
        ),
    ],
)
def test_a_seat_cannot_tell_two_rounds_apart_by(one, other):
    assert lines(one()) != lines(other())
    assert told(one(), viewer=0) == told(other(), viewer=0)


class Dice:
    def __init__(self, seed):
        self.rng = random.Random(seed)

    def start_round(self, *_):
        pass

    def end_round(self, state, board):
        self.events, self.scores = state.events, board.scores

    def choose(self, state):
        return FORFEITED if self.rng.random() < 0.005 else pick_move(self.rng, state.legal)


def test_every_mix_is_told_in_full_and_hides_the_right_cards():
    for seed in range(30):
        rules, player = random_rules(random.Random(seed)), Dice(seed)
        rounds, _ = play_game(rules, b"%d" % seed, [player] * rules.seats)
        everything, scores = tell_game(rules, rounds, NAMES)[-1]
        assert (len(everything), scores) == (len(rounds[-1].moves) + 1, player.scores)
        viewer = seed % rules.seats
        seen = steps(rules, rounds[-1], NAMES, viewer)
        for story in everything, seen:
            assert [event for step in story for event in step.events] == player.events
            assert all(step.line.endswith(".") for step in story)
            assert story[-1].state.places == rounds[-1].places
        for scene in (step.state for step in seen):
            others = scene.hands[:viewer] + scene.hands[viewer + 1 :]
            assert set(b"".join(others + scene.face_down)) <= {HIDDEN}
            assert HIDDEN not in scene.hands[viewer]


@pytest.mark.parametrize("damage", [lambda moves: [999, *moves], lambda moves: moves[:-1]])
def test_a_damaged_round_is_refused(damage):
    (played,), _ = play_game(Rules(), b"", [Dice(0)] * 2)
    with pytest.raises(ArenaError, match="arena verify"):
        steps(Rules(), replace(played, moves=damage(played.moves)), NAMES)


def test_names_are_distinct_and_printable():
    assert seat_names(["a", "\x1b[2J", "a"]) == ["a (seat 0)", "\\x1b[2J", "a (seat 2)"]


def test_shared_places():
    assert places_text(NAMES[:3], [3, 1, 1]) == "1st Bo and Cy, 3rd Ann"
