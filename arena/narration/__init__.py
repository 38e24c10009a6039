"""Plain words for rules and moves, shared by the terminal and the web site."""

from arena.narration.scene import HIDDEN, Scene
from arena.narration.sheet import Section, Sheet, rule_sheet
from arena.narration.story import Step, ToldRound, steps, tell_game
from arena.narration.words import need_text, ordinal, places_text, seat_names

__all__ = [
    "HIDDEN",
    "Scene",
    "Section",
    "Sheet",
    "Step",
    "ToldRound",
    "need_text",
    "ordinal",
    "places_text",
    "rule_sheet",
    "seat_names",
    "steps",
    "tell_game",
]
