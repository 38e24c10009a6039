import random

import pytest

from arena.games.words import places_text, seat_names
from arena.palace.adapter.ruleset import Palace
from arena.palace.narration.steps import last_progress, round_steps, seen_by, told_rounds
from arena.palace.narration.words import asked_text
from arena.palace.needs import needs_for
from arena.palace.round import dealt_round
from arena.palace.view import HIDDEN
from tests.games.test_course import random_game
from tests.palace.lockstep import Example
from tests.palace.mixes import random_rules

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]


def told(table, viewer=None):
    """The steps after the deal."""
    state = dealt_round(needs_for(table.rules), table.deal)

    def moves():
        state.begin()
        for index in table.indexes:
            yield state.seat, state.legal[index]
            state.apply(index)

    return list(seen_by(round_steps(state, moves(), NAMES[: state.rules.seats]), viewer))[1:]


def game_steps(rules, record, names, viewer=None):
    """A list of steps for each round."""
    return [list(seen_by(told.steps, viewer)) for told in told_rounds(rules, record, "g", names)]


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


@pytest.mark.parametrize(
    ("offered", "not_offered"),
    [
        pytest.param(
            lambda: Example("4 9", "5 5 K", "6 7", "5 5 8", jump_in=True).play("4", "5 5", "5 5"),
            lambda: Example("4 9", "5 5 K", "6 7", "3 3 8", jump_in=True).play("4", "5 5"),
            id="a jump",
        ),
        pytest.param(
            lambda: Example("K K", "4 5 6", draw="4", first=1, play_again=True).play("4", "4"),
            lambda: Example("K K", "4 5 6", draw="9", first=1, play_again=True).play("4"),
            id="a second play",
        ),
    ],
)
def test_a_seat_learns_of_an_offer_only_when_it_is_taken(offered, not_offered):
    assert told(offered())[-2].scene.phase in ("jump", "again")
    assert told(offered(), viewer=0)[:-1] == told(not_offered(), viewer=0)


@pytest.mark.parametrize(
    ("table", "asked"),
    [
        (lambda: Example("6 K", "9").play("6"), "6 or higher"),
        (lambda: Example("8 K", "9", powers={8: "wait"}).play("8"), "another 8, or a pass"),
        (
            lambda: Example("8 8 K", "9", powers={8: "wait"}, match_count="all").play("8 8"),
            "another 8, at least two alike, or a pass",
        ),
        (
            lambda: Example("4 5 6", "K", draw="5", play_again=True).play("5"),
            "another 5, or a pass",
        ),
        (
            lambda: Example("5 5 K", "9", "5 5", jump_in=True).play("5 5"),
            "four alike (5), or a pass",
        ),
    ],
)
def test_what_each_phase_asks_for(table, asked):
    assert asked_text(told(table())[-1].scene) == asked


def test_a_stall_is_counted_from_its_last_progress():
    stalls = 0
    for seed in range(40):
        rules = random_rules(random.Random(seed), stall_limit=2 + seed % 7)
        game, _ = random_game(Palace(rules), seed)
        for played in told_rounds(rules, game, "g", NAMES[: rules.seats]):
            if played.stalled:
                since = played.steps[last_progress(played.steps) :]
                assert sum(s.scene.phase in ("play", "wait") for s in since) == rules.stall_limit
                stalls += 1
    assert stalls > 20


def test_every_mix_is_told_in_full_and_hides_the_right_cards():
    for seed in range(30):
        rules = random_rules(random.Random(seed))
        game, player = random_game(Palace(rules), seed)
        viewer = seed % rules.seats
        everything, seen = (
            game_steps(rules, game, NAMES[: rules.seats], view)[-1] for view in (None, viewer)
        )
        assert len(everything) == len(game.rounds[-1].moves) + 1
        for steps in everything, seen:
            assert [event for step in steps for event in step.events] == player.events
            assert all(step.line.endswith(".") for step in steps)
            assert steps[-1].scene.phase == "over"
        for scene in (step.scene for step in seen):
            others = scene.hands[:viewer] + scene.hands[viewer + 1 :]
            assert set(b"".join(others + scene.face_down)) <= {HIDDEN}
            assert HIDDEN not in scene.hands[viewer]


def test_names_are_distinct_and_printable():
    assert seat_names(["a", "\x1b[2J", "a"]) == ["a (seat 0)", "\\x1b[2J", "a (seat 2)"]


def test_shared_places():
    assert places_text(NAMES[:3], [3, 1, 1]) == "1st Bo and Cy, 3rd Ann"
