"""A game for people: in words, in the terminal, in exports and on the site."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from arena.games.replay import RoundReplay
from arena.games.state import GameState, Player
from arena.records import Fault, GameRecord

State = TypeVar("State", bound=GameState)


class Sheet(NamedTuple):
    """The rules in a page of plain sentences."""

    title: str
    sections: dict[str, list[str]]  # the sentences under each heading


class Offer(NamedTuple):
    """A decision, for a person who can see the table."""

    question: str
    choices: list[tuple[str, str]]  # each legal move, and what it would do if that needs saying


class Presenter(ABC, Generic[State]):
    """`names` are by seat. A `viewer` is shown only what that seat knew, and None is shown all."""

    template: str  # the game's parts of the site's pages, in one of the catalogue's folders
    columns: tuple[str, ...]  # of `row`

    @abstractmethod
    def sheet(self) -> Sheet: ...

    @abstractmethod
    def move_text(self, move: Any) -> str:
        """In a few words. The move may come from a transcript that somebody has edited."""

    @abstractmethod
    def decision(self, state: State) -> tuple[str, list[str]]:
        """In words: what the seat that is to move can see, and each of its legal moves."""

    @abstractmethod
    def person(
        self, names: Sequence[str], read_line: Callable[[], str], faults: Callable[[], list[Fault]]
    ) -> Player:
        """Somebody at the terminal. Their `choose` raises EOFError when they leave."""

    @abstractmethod
    def show(
        self, game: GameRecord, game_id: str, names: Sequence[str], viewer: int | None
    ) -> None:
        """Print a stored game move by move."""

    @abstractmethod
    def steps(
        self, game: GameRecord, game_id: str, names: Sequence[str], viewer: int | None
    ) -> list[dict[str, Any]]:
        """The same as JSON, round by round."""

    @abstractmethod
    def frames(self, game: GameRecord, game_id: str, names: Sequence[str]) -> list[dict[str, Any]]:
        """The same for every viewer at once, as the game's scripts on the site read it."""

    @abstractmethod
    def follow(
        self, state: State, seat: int, names: Sequence[str], faults: Callable[[], list[Fault]]
    ) -> Callable[[], dict[str, Any]]:
        """Call it once a round is dealt. The result gives that round so far, as `frames` would,
        but with nothing that `seat` has not seen. Ask it at that seat's turns, and at the end."""

    @abstractmethod
    def offer(self, state: State) -> Offer: ...

    @abstractmethod
    def deal(self, state: State) -> dict[str, Any]:
        """How the round began, for an export."""

    @abstractmethod
    def own_moves(self, moves: RoundReplay) -> list[list[Any]]:
        """Each as `[seat, move]`, in plain JSON values that share nothing with the game."""

    @abstractmethod
    def moves(self, moves: RoundReplay) -> list[Any]:
        """The same, only to be written as JSON. So they may be shared, if they never change."""

    @abstractmethod
    def row(self, state: State, move: Any, index: int) -> tuple[object, ...]:
        """A decision and the move that is about to be made, for a flat table."""
