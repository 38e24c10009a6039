"""Plain words for rules and moves, shared by the terminal and the web site."""

from arena.narration.sheet import Sheet, rule_sheet
from arena.narration.steps import Step, round_steps, seen_by
from arena.narration.words import need_text, ordinal, places_text, seat_names

__all__ = [
    "Sheet",
    "Step",
    "need_text",
    "ordinal",
    "places_text",
    "round_steps",
    "rule_sheet",
    "seat_names",
    "seen_by",
]
