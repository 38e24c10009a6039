"""A game with all of its settings chosen."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from arena.errors import UsageError
from arena.games.analyst import Analyst
from arena.games.presenter import Presenter
from arena.games.state import GameState
from arena.text import printable

MOST_SEATS = 6
OPENSPIEL = "openspiel:"  # how the name of one of its games begins


class Ruleset(ABC):
    """It never changes, is equal to another with the same settings, and is pickled for workers."""

    title: str  # the game's name, as in a sentence
    seats: int
    sides: int  # seat `s` is on side `s % sides`
    most_seats: int  # that the other settings allow
    most_rounds: int  # in a game
    usual_moves: int  # choices in a game, of all seats: a guess, until games have been played
    baseline: str  # the shipped bot that a class is graded against, unless another is named
    opponent: str  # and the one that a person plays
    coaches: tuple[str, ...] = ()  # the shipped bots that can review another, strongest first
    generic = False  # its bots get a `view` and `legal`, so those written for Palace cannot play
    chance = True  # without it, bots can play the very same game again
    opening = 0  # moves that are made at random before the bots take over
    file: Path | None = None  # that holds its code

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The settings but for the seats, as the results store them."""

    def for_hello(self) -> tuple[str | None, dict[str, Any]]:
        """Its `game`, if it has that field, and its `rules`."""
        return None, self.to_dict()

    @abstractmethod
    def settings(self) -> dict[str, str]:
        """Every setting, as it is typed after `--rule`."""

    @abstractmethod
    def as_typed(self) -> tuple[str, dict[str, str]]:
        """What to give `--rules`, and the fewest changes for `--rule`."""

    @abstractmethod
    def shuffle(self, key: bytes, round_number: int) -> bytes:
        """The round's deck: all of its chance, which follows from the deal's `key` alone."""

    @abstractmethod
    def new_game(self) -> GameState: ...

    @abstractmethod
    def presenter(self) -> Presenter[Any]: ...

    @abstractmethod
    def analyst(self) -> Analyst[Any]: ...

    def __repr__(self) -> str:
        """The same in every process, as keys of the cache are made of it."""
        return f"<{self.title}: {self.describe()}>"

    @property
    def teams(self) -> bool:
        return self.seats > self.sides

    def describe(self) -> str:
        name, changes = self.as_typed()
        parts = [name, f"{self.seats} seats", *(f"{k}={v}" for k, v in changes.items())]
        return printable(", ".join(parts + [f"opening {self.opening}"] * bool(self.opening)))

    def require_code(self) -> None:
        """Raises now, and not at the first replay, if the game's code is missing or has changed."""
        self.new_game()

    def require_seat(self, seat: int) -> int:
        if seat not in range(self.seats):
            raise UsageError(f"There is no seat {seat}. Choose from 0 to {self.seats - 1}.")
        return seat
