"""OpenSpiel's games, each as a class like the one that an organiser writes."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from random import Random
from typing import Any, ClassVar

from arena.errors import UsageError
from arena.games import words
from arena.games.ruleset import MOST_SEATS, OPENSPIEL
from arena.text import unknown

_SEAT_SETTINGS = "players", "numPlayers"
# These allow fewer than OpenSpiel says.
_SEATS = {"chinese_checkers": [2, 3, 4, 6], "pathfinding": [], "snake": [2, 4], "tiny_hanabi": [2]}


class SpielGame:
    """Played as OpenSpiel defines it. If the seats move at once, each is asked in turn, and none
    is told what the others chose. A move has OpenSpiel's `action` and its `name`. A view has the
    `observation` and the `information_state`, where the game gives them. If nothing is hidden, it
    also has the `history` of actions. A higher return is a better place.
    """

    NAME: ClassVar[str]
    PUBLIC_MOVES: ClassVar[bool]
    MOST_MOVES = 100_000

    def __init__(self, rules: dict[str, Any], seed: str) -> None:
        game, self._strings = _load(self.NAME, tuple(rules.items()))
        self.state, self._dice = game.new_initial_state(), Random(seed)
        self._settle_chance()

    @property
    def legal(self) -> list[dict[str, Any]]:
        name = self.state.action_to_string
        return [{"action": action, "name": name(self.seat, action)} for action in self._actions]

    @property
    def places(self) -> list[int]:
        returns = self.state.returns()
        return [1 + sum(other > own for other in returns) for own in returns]

    def apply(self, index: int) -> None:
        self.state.apply_action(self._actions[index])
        self._settle_chance()

    def view(self, seat: int) -> dict[str, Any]:
        view = {name: getattr(self.state, f"{name}_string")(seat) for name in self._strings}
        return view | {"history": self.state.history()} if self.PUBLIC_MOVES else view

    def move_text(self, move: dict[str, Any]) -> str:
        return str(move["name"])

    def draw_text(self, view: dict[str, Any]) -> str:
        if self.PUBLIC_MOVES and hasattr(self.state, "debug_string"):  # a board, not only its FEN
            return str(self.state.debug_string())
        first, last = view[self._strings[0]], view[self._strings[-1]]
        return str(first if self.PUBLIC_MOVES else last if first in last else f"{first}\n{last}")

    def _settle_chance(self) -> None:
        state = self.state
        while state.is_chance_node():
            actions, odds = zip(*state.chance_outcomes(), strict=True)
            state.apply_action(self._dice.choices(actions, odds)[0])
        self.seat, self._actions = state.current_player(), state.legal_actions()


def version() -> str:
    return f"OpenSpiel {_pyspiel().__version__}"


@cache
def game_class(label: str) -> type[SpielGame]:
    name, kinds = label.removeprefix(OPENSPIEL), _kinds()
    if name not in kinds:
        hint = " Give its settings as --rule KEY=VALUE." if "(" in name else ""
        raise UsageError(unknown("OpenSpiel game", name, playable()) + hint)
    if why := _refusal(kind := kinds[name]):
        raise UsageError(f"OpenSpiel's {name} cannot be played: {why}. See `arena rules --list`.")
    # An opening would leave nothing to play of a game in which each seat moves once.
    has_opening = kind.chance_mode.name == "DETERMINISTIC" and kind.information.name != "ONE_SHOT"
    is_open = (kind.dynamics.name, kind.information.name) == ("SEQUENTIAL", "PERFECT_INFORMATION")
    options = {
        "__doc__": SpielGame.__doc__,
        "NAME": name,
        "TITLE": kind.long_name,
        "SEATS": _seats(kind),
        "SETTINGS": _settings(kind),
        "OPENING": 2 if has_opening else 0,
        "PUBLIC_MOVES": is_open,
    }
    return type(name, (SpielGame,), options)


def playable() -> list[str]:
    return [name for name, kind in _kinds().items() if not _refusal(kind)]


def listing() -> Iterator[tuple[str, str]]:
    """Each game with its seats and settings. Then those that are refused, by the reason."""
    refused = defaultdict(list)
    for name, kind in _kinds().items():
        if why := _refusal(kind):
            refused[why].append(name)
            continue
        seats = words.listing(list(map(str, sorted(_seats(kind)))), "or")
        tie = ", which always tie" if kind.utility.name == "IDENTICAL" else ""
        settings = (f"{key}={value!r}" for key, value in _settings(kind).items())
        yield name, f"{seats} seats{tie}. {' '.join(settings)}"
    yield from (
        ("Refused", f"{', '.join(names)}. For each, {why}.") for why, names in refused.items()
    )


def _refusal(kind: Any) -> str | None:
    if not kind.default_loadable:
        return "it is made from another game or from a file"
    if not _seats(kind):
        return "it has only one seat"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it rolls its own dice, so a game cannot be replayed from a seed"
    return None


def _seats(kind: Any) -> list[int]:
    """The usual number comes first."""
    allowed = range(max(kind.min_num_players, 2), min(kind.max_num_players, MOST_SEATS) + 1)
    usual = [kind.parameter_specification.get(key) for key in _SEAT_SETTINGS]
    return sorted(_SEATS.get(kind.short_name, allowed), key=lambda seats: seats not in usual)


def _settings(kind: Any) -> dict[str, Any]:
    """None that names a file: results could not record it, nor should they make arena read one."""
    given = sorted(kind.parameter_specification.items())
    return {key: value for key, value in given if key not in _SEAT_SETTINGS and "file" not in key}


@cache
def _load(name: str, rules: tuple[tuple[str, Any], ...]) -> tuple[Any, list[str]]:
    """The game, and the strings that it can give of a position."""
    settings, kind = dict(rules), _kinds()[name]
    seats = settings.pop("seats")
    if not settings.keys() <= _settings(kind).keys():
        raise ValueError(f"it does not take these settings: {settings}")
    settings |= {key: seats for key in _SEAT_SETTINGS if key in kind.parameter_specification}
    game = _pyspiel().load_game(name, settings)
    if kind.dynamics.name == "SIMULTANEOUS":
        game = _pyspiel().convert_to_turn_based(game)
    strings = "observation", "information_state"
    return game, [one for one in strings if getattr(game.get_type(), f"provides_{one}_string")]


@cache
def _kinds() -> dict[str, Any]:
    return dict(sorted((kind.short_name, kind) for kind in _pyspiel().registered_games()))


def _pyspiel() -> Any:
    try:
        return import_module("pyspiel")
    except ImportError:
        raise UsageError(
            "OpenSpiel is not installed. Install arena with its openspiel extra: in arena's own "
            "folder, pip install '.[openspiel]'."
        ) from None
