"""The games that arena has. Everything else gets its `Ruleset` here, and names no game."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from arena.errors import RuleError, UsageError
from arena.games import Ruleset
from arena.games.ruleset import OPENSPIEL
from arena.palace.adapter.ruleset import Palace
from arena.palace.rules import Rules, resolve_rules
from arena.palace.settings import PRESETS

DEFAULT_NAME = "standard"
DEFAULT_RULES: Ruleset = Palace(Rules())
# Each game's template, styles and scripts.
PAGE_FOLDERS = [Path(__file__).parent / name / "site" for name in ("palace", "other_games")]
_OTHER_GAMES = "--rules also takes a game's file, such as nim.py, or openspiel:NAME."


def is_generic(name: str | Path) -> bool:
    """Whether this value of `--rules` is a game other than Palace. A file comes as a Path."""
    return isinstance(name, Path) or name.strip().lower().startswith(OPENSPIEL)


def typed_rules(
    name: str | Path, settings: Mapping[str, object], opening: int | None = None
) -> Ruleset:
    """From `--rules`, `seats` with each `--rule`, and `--opening`. Raises RuleError.

    A game's file is run, and the game is tried. That raises GameError if it is broken.
    """
    if is_generic(name):
        from arena.other_games.choosing import choose_game

        return choose_game(name, settings, opening)
    if opening:
        raise RuleError("opening", "Palace has its deal, and no opening. Leave out opening.")
    try:
        return Palace(resolve_rules(name, settings))
    except RuleError as error:
        if error.setting != "rules":
            raise
        raise RuleError("rules", f"{error} {_OTHER_GAMES}") from None


def stored_rules(settings: Mapping[str, Any], seats: int, file: Path | None = None) -> Ruleset:
    """The inverse of `Ruleset.to_dict`. The game's `file` is run only if it has the stored hash."""
    if "game" not in settings:
        return Palace(Rules.from_dict(settings, seats))
    from arena.other_games.ruleset import OtherGame, Terms

    return OtherGame(msgspec.convert(settings, Terms), seats, file)


def greeted_rules(game: str | None, settings: Mapping[str, Any], seats: int) -> Ruleset:
    """From a `hello`: enough to send a bot its lines again, but not to play."""
    terms = {"game": game, "version": "", "settings": settings}
    return stored_rules(settings if game is None else terms, seats)


def given_rules(value: object) -> Ruleset | None:
    """From what a Python caller passed as `rules`, unless that is only a name."""
    return Palace(value) if isinstance(value, Rules) else None


def settled_by(name: str | Path) -> list[str]:
    """The settings that this value of `--rules` stands for."""
    preset = PRESETS.get(str(name).strip().lower())
    return [*preset.changes, *(["seats"] if preset.seats else [])] if preset else []


def named_games() -> dict[str, str]:
    """What `--rules` takes besides a file, each with a few words."""
    from arena.other_games import openspiel

    games = {name: f"Palace, {name}: {preset.meaning}" for name, preset in PRESETS.items()}
    with suppress(UsageError):  # the extra is not installed
        games |= {OPENSPIEL + name: f"OpenSpiel: {name}" for name in openspiel.playable()}
    return games


def catalogue_text() -> str:
    """What `--rules` and `--rule` take."""
    from arena.games.words import paragraphs, wrapped
    from arena.other_games import openspiel
    from arena.palace.narration.settings_list import settings_text

    try:
        games = [wrapped(text, f"  {name}: ", "      ") for name, text in openspiel.listing()]
    except UsageError as missing:
        games = [wrapped(str(missing), "  ")]
    others = ["Other games", wrapped(f"{_OTHER_GAMES} These are OpenSpiel's:", "  ")]
    return paragraphs([[settings_text()], others, games])
