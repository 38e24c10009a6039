"""The games that arena has. Everything else gets its `Ruleset` here, and names no game."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena.games import Ruleset
from arena.palace.adapter.ruleset import Palace
from arena.palace.rules import Rules, resolve_rules
from arena.palace.settings import PRESETS

DEFAULT_NAME = "standard"
DEFAULT_RULES: Ruleset = Palace(Rules())
PAGE_FOLDERS = [Path(__file__).parent / "palace" / "site"]  # each game's template, styles, scripts


def typed_rules(name: object, settings: Mapping[str, object]) -> Ruleset:
    """From `--rules`, and `seats` with each `--rule`. Raises RuleError."""
    return Palace(resolve_rules(name, settings))


def stored_rules(settings: Mapping[str, Any], seats: int) -> Ruleset:
    """The inverse of `Ruleset.to_dict`."""
    return Palace(Rules.from_dict(settings, seats))


def given_rules(value: object) -> Ruleset | None:
    """From what a Python caller passed as `rules`, unless that is only a name."""
    return Palace(value) if isinstance(value, Rules) else None


def settled_by(name: str) -> list[str]:
    """The settings that this value of `--rules` stands for."""
    preset = PRESETS.get(name.strip().lower())
    return [*preset.changes, *(["seats"] if preset.seats else [])] if preset else []


def catalogue_text() -> str:
    """What `--rules` and `--rule` take."""
    from arena.palace.narration.settings_list import settings_text

    return settings_text()
