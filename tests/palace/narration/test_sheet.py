from dataclasses import replace

import pytest

from arena.palace import make_rules
from arena.palace.narration.sheet import rule_sheet
from arena.palace.settings import POWERS
from tests.palace.mixes import VALUES


@pytest.mark.parametrize("setting", [name for name in VALUES if name != "seats"])
def test_each_value_of_a_setting_reads_differently(setting):
    base = make_rules(seats=4)
    sheets = [rule_sheet(replace(base, **{setting: value})).sections for value in VALUES[setting]]
    assert len(set(map(repr, sheets))) == len(VALUES[setting])


def test_each_power_is_listed_under_its_rank():
    powers = dict(zip(range(6, 15), POWERS, strict=True))
    special = rule_sheet(make_rules(powers=powers)).sections["Special cards"]
    assert "J: The next seat must play the same rank, or pass." in special
    assert sum(":" in sentence for sentence in special) == 1 + len(POWERS) + 1  # a 2 and a joker


def test_a_game_with_no_special_card_has_no_such_section():
    rules = make_rules(jokers=False, powers={2: "none", 10: "none"})
    assert "Special cards" not in rule_sheet(rules).sections


def test_the_title_names_the_preset():
    assert rule_sheet(make_rules("karma")).title == "Palace for two players: pressure rules"
    assert rule_sheet(make_rules(jump_in=True)).title == "Palace for two players: house rules"
