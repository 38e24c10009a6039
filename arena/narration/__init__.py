"""Plain words for rules and moves, shared by the terminal and the web site."""

from arena.narration.endings import LAST_PROGRESS, points_text, result_text
from arena.narration.games import ToldRound, told_rounds
from arena.narration.sheet import Sheet, rule_sheet
from arena.narration.steps import Step, last_progress, round_steps, seen_by
from arena.narration.words import (
    asked_text,
    need_text,
    ordinal,
    places_text,
    seat_names,
    team_name,
)

__all__ = [
    "LAST_PROGRESS",
    "Sheet",
    "Step",
    "ToldRound",
    "asked_text",
    "last_progress",
    "need_text",
    "ordinal",
    "places_text",
    "points_text",
    "result_text",
    "round_steps",
    "rule_sheet",
    "seat_names",
    "seen_by",
    "team_name",
    "told_rounds",
]
