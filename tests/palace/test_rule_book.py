"""docs/rules.md names everything, and its examples are true."""

import re

import pytest

from arena.palace.narration.words import need_text
from arena.palace.settings import POWERS, PRESETS, SETTINGS
from tests.palace.lockstep import Example
from tests.support import ROOT

BOOK = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"^\| `powers\.(\w+)=(\w+)` \| (.+?) \| ([ABC]) \| (.+?) \|$", BOOK, re.M)


def test_every_preset_and_setting_is_explained_and_every_power_has_an_example():
    assert all(f"| `{name}` |" in BOOK for name in [*PRESETS, *SETTINGS, *POWERS])
    assert {example[1] for example in EXAMPLES} == set(POWERS)


@pytest.mark.parametrize(("rank", "power", "plays", "seat", "need"), EXAMPLES)
def test_the_example_of_a_power(rank, power, plays, seat, need):
    table = Example(*["2 3 4 5 6 7 8 9 10 J Q K A"] * 3, powers={rank: power})
    table.play(*re.findall(r"[ABC] plays (\w+)", plays))
    waiting = f"{rank}, or a pass" if table.state.phase == "wait" else None
    assert ("ABC"[table.state.seat], waiting or need_text(table.state.need)) == (seat, need)
