"""From a game's name and settings, as they were typed, to a `Ruleset` that has been tried."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from arena.errors import RuleError
from arena.games.ruleset import OPENSPIEL
from arena.other_games.ruleset import OtherGame, Terms, allowed_seats, rules_json
from arena.other_games.source import Source
from arena.other_games.trial import try_game
from arena.text import unknown
from arena.tomlfile import plain_key

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", list: "a list"}


def choose_game(game: str | Path, given: Mapping[str, Any], opening: int | None) -> OtherGame:
    """`given` has `seats` and each `--rule`. This runs the game's code."""
    if isinstance(game, Path):
        source, origin = Source.read(game), game.name
    else:
        origin = OPENSPIEL + plain_key(game.partition(":")[2])
        source = Source(origin)
    allowed, changes = allowed_seats(source), dict(given)
    if (seats := changes.pop("seats", allowed[0])) not in allowed:
        choices = ", ".join(map(str, sorted(allowed)))
        raise RuleError("seats", f"{origin} cannot have {seats} seats. Choose from: {choices}.")
    settings = _settings(source, changes)
    _count(source, "MOST_MOVES", 1)
    opening = _count(source, "OPENING", 0) if opening is None else opening
    chance, usual_moves = try_game(source, rules_json(settings, seats), seats, opening)
    title = str(source.option("TITLE") or Path(origin).stem.replace("_", " ").capitalize())
    terms = Terms(origin, source.version, settings, opening, title, chance, usual_moves)
    return OtherGame(terms, seats, game if isinstance(game, Path) else None, source)


def _count(source: Source, name: str, least: int) -> int:
    count = source.option(name, least)
    if type(count) is not int or count < least:
        raise source.error(name, f"{name} must be a whole number from {least}, not {count!r}.")
    return count


def _settings(source: Source, changes: Mapping[str, Any]) -> dict[str, Any]:
    """A game that lists none takes any."""
    listed = source.option("SETTINGS")
    if listed is None:
        return {key: _value(key, changes[key], None) for key in sorted(changes)}
    try:
        usual = msgspec.json.decode(json.dumps(listed), type=dict[str, Any])
    except (TypeError, ValueError):
        problem = 'SETTINGS must give each its usual value, as in {"stones": 21}.'
        raise source.error("SETTINGS", problem) from None
    usual.pop("seats", None)
    # OpenSpiel works some out from others, so it is given only the changes.
    names, settings = {plain_key(key): key for key in usual}, dict(usual if source.code else {})
    for typed in sorted(changes):
        if (key := names.get(plain_key(typed))) is None:
            problem = unknown("rule setting", typed, usual)
            raise RuleError(
                plain_key(typed), problem if usual else f"{source.label} has no settings."
            )
        settings[key] = _value(key, changes[typed], usual[key])
    return settings


def _value(key: str, given: Any, usual: Any) -> Any:
    """Typed text is read as JSON, if it is that."""
    if isinstance(usual, str):
        return str(given)
    value = given
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            word = given.strip().lower()
            value = msgspec.json.decode(word if word in ("true", "false") else given)
    try:
        kind: Any = Any if usual is None else type(usual)
        return msgspec.json.decode(json.dumps(value), type=kind)
    except (TypeError, ValueError):
        wanted = _KINDS.get(type(usual), "JSON")
        raise RuleError(plain_key(key), f"{key} must be {wanted}, not {given!r}.") from None
