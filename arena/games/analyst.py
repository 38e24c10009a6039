"""What it takes to judge how a bot plays: for a check, a review, `arena similar` and its page."""

from abc import ABC, abstractmethod
from random import Random
from typing import Any, Generic, NamedTuple

from arena.games.presenter import State
from arena.records import GameRecord, Topic


class Feat(NamedTuple):
    """What makes one side's game worth watching."""

    title: str
    note: str
    merit: tuple[int, ...]  # the highest is shown, among a bot's wins and among its losses


class Analyst(ABC, Generic[State]):
    habits: tuple[str, ...]  # what `style` counts

    @abstractmethod
    def decisions(self) -> list[str]:
        """The kinds of decision that can come up. A check tries to meet them all."""

    @abstractmethod
    def decision(self, state: State) -> str:
        """The kind of the one at hand."""

    @abstractmethod
    def stage(self, state: State) -> Topic:
        """How far the game has come."""

    @abstractmethod
    def difference(self, state: State, own: int, better: int) -> Topic | None:
        """How one legal move differs from another. None if they come to the same."""

    @abstractmethod
    def spar(self, state: State, dice: Random, gentle: bool) -> int:
        """A check's own opponent. A gentle one lets even a weak bot see the end of the game."""

    @abstractmethod
    def simple_moves(self, state: State) -> dict[str, Any]:
        """The move of each way to play that many people find by themselves, by its description.

        Empty for a decision that says nothing of a bot's way.
        """

    @abstractmethod
    def style(self, game: GameRecord, game_id: str) -> list[tuple[tuple[int, ...], Feat | None]]:
        """By side: how often it showed each of the `habits`, and its feat."""
