"""The organiser's game or OpenSpiel's, with its settings chosen."""

import json
import re
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from arena.errors import UsageError
from arena.games import Analyst, Presenter, Ruleset
from arena.games.ruleset import MOST_SEATS, OPENSPIEL
from arena.other_games.source import Source
from arena.other_games.state import SEED_BYTES, OtherState
from arena.text import printable


class Terms(msgspec.Struct):
    """What the results store of a game. It is enough for all but a replay, and holds no code."""

    game: str  # a file's name, or openspiel:NAME
    version: str  # the file's SHA-256, or OpenSpiel's version
    settings: dict[str, Any]
    opening: int = 0
    title: str = ""
    chance: bool = True
    usual_moves: int = 1


class OtherGame(Ruleset):
    """Without a `source`, it is read when it is first needed, and only if it has not changed."""

    baseline = opponent = "random"
    generic, most_rounds = True, 1

    def __init__(
        self, terms: Terms, seats: int, file: Path | None = None, source: Source | None = None
    ) -> None:
        self._terms, self._source, self._rules = terms, source, rules_json(terms.settings, seats)
        self.seats = self.sides = seats
        self.title, self.opening, self.chance = printable(terms.title), terms.opening, terms.chance
        self.usual_moves = terms.usual_moves
        self.file = None if terms.game.startswith(OPENSPIEL) else file

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OtherGame) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(self._rules)

    def __repr__(self) -> str:
        return f"<{self._terms.version}: {self.describe()}>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_source": self.source}  # as a worker may not have the file

    @cached_property
    def most_seats(self) -> int:  # type: ignore[override]
        return max(allowed_seats(self.source))

    @property
    def source(self) -> Source:
        if self._source is None:
            self._source = self._find_source()
        return self._source

    def to_dict(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self._terms)

    def for_hello(self) -> tuple[str | None, dict[str, Any]]:
        return re.sub(rf"(?i)^{OPENSPIEL}|\.py$", "", self._terms.game), self._terms.settings

    def settings(self) -> dict[str, str]:
        game, settings = self.as_typed()
        terms = {"--rules": game, "--opening": str(self.opening)}
        return terms | {"the game's version": self._terms.version[:20]} | settings

    def as_typed(self) -> tuple[str, dict[str, str]]:
        settings = self._terms.settings.items()
        typed = {key: v if isinstance(v, str) else json.dumps(v) for key, v in settings}
        return self._terms.game, typed

    def shuffle(self, key: bytes, round_number: int) -> bytes:
        return sha256(b"seed " + key).digest()[:SEED_BYTES]

    def new_game(self) -> OtherState:
        return OtherState(self.source, self._rules, self.seats, self.opening)

    def presenter(self) -> Presenter[OtherState]:
        from arena.other_games.presenter import OtherPresenter

        return OtherPresenter(self)

    def analyst(self) -> Analyst[OtherState]:
        from arena.other_games.analyst import OtherAnalyst

        return OtherAnalyst()

    def _find_source(self) -> Source:
        game, version = self._terms.game, self._terms.version
        if game.startswith(OPENSPIEL):
            source = Source(game)
            remedy = f"Install that one: pip install open_spiel=={version.rpartition(' ')[2]}"
        elif self.file:
            source = Source.read(self.file)
            remedy = "Give --rules the file as it was then. A changed game needs new results."
        else:
            raise UsageError(
                f"These are games of {game}, whose code the results do not hold. "
                f"Name that file with --rules, or in arena.toml, if you trust it."
            )
        if source.version != version:
            raise UsageError(
                f"{source.label} has changed since these games were played: its version was "
                f"{version[:20]}, and is now {source.version[:20]}. {remedy}"
            )
        return source


def rules_json(settings: dict[str, Any], seats: int) -> bytes:
    """What the game's class is given."""
    return msgspec.json.encode({"seats": seats, **settings})


def allowed_seats(source: Source) -> list[int]:
    """The usual number comes first."""
    possible = range(2, MOST_SEATS + 1)
    given = source.option("SEATS", possible)
    listed = given if isinstance(given, list | tuple | range) else [given]
    if not (allowed := [seats for seats in listed if type(seats) is int and seats in possible]):
        problem = f"SEATS is {given!r}, but bots play each other at tables of 2 to {MOST_SEATS}."
        raise source.error("SEATS", problem)
    return allowed
