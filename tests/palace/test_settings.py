import random

import pytest

from arena.palace import Rules, make_rules
from tests.palace.mixes import random_rules


def test_the_presets():
    assert make_rules() == Rules()
    assert make_rules("pressure") == Rules(jokers=False, match_count="all", four_burns="played")
    assert make_rules("karma") == make_rules("pressure")
    assert make_rules("three-handed") == Rules(seats=3, decks=2)
    assert make_rules("teams") == Rules(seats=4, decks=2, teams=True)
    assert make_rules("continuous") == Rules(lose_at=10)


def test_pressure_takes_a_second_deck_only_at_six_seats():
    assert make_rules("pressure", seats=5).decks == 1
    assert make_rules("pressure", seats=6, teams=True).decks == 2


def test_powers_are_added_and_removed_rank_by_rank():
    rules = make_rules(powers={"j": "reverse", 7: "Lower", "10": "none"})
    assert rules.to_dict()["powers"] == {"2": "reset", "7": "lower", "11": "reverse"}


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"seats": 5, "decks": 1, "hand_size": 6}, "decks"),
        ({"top_card_after_burn": True}, "top_card_after_burn"),
        ({"jump_in": True, "four_burns": "played"}, "jump_in"),
        ({"draw_to": 4}, "draw_to"),
        ({"teams": True, "seats": 3}, "teams"),
        ({"seats": 6}, "seats"),
        ({"stall_limit": 0}, "stall_limit"),
        ({"powers": {15: "skip"}}, "powers.15"),
        ({"powers": {7: "mirror"}}, "powers.7"),
        ({"jumpin": True}, "jump_in"),
        *(({"seats": bad}, "seats") for bad in ("three", 3.0, True, [3], 10**30)),
        *(({"preset": bad}, "preset") for bad in (None, 3, ["pressure"])),
        ({"hand_size": 4.0}, "hand_size"),
        ({"jokers": None}, "jokers"),
        ({"powers": [7]}, "powers"),
    ],
)
def test_a_mix_that_cannot_work_is_refused_by_name(settings, named):
    with pytest.raises(ValueError, match=named):
        make_rules(**settings)


def test_the_preset_and_seats_may_be_keywords_and_text():
    assert (
        make_rules(preset="pressure", seats="3") == make_rules("pressure", 3) != make_rules(seats=3)
    )


def test_rules_survive_the_hello_message():
    for seed in range(100):
        rules = random_rules(random.Random(seed))
        assert Rules.from_dict(rules.to_dict(), rules.seats) == rules
