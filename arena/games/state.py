"""One game under way, and whoever may sit at it."""

from abc import abstractmethod
from typing import Any, Protocol

from arena.records import RoundRecord


class GameState:
    """A game never calls a player. It waits at a decision, so anything can drive it:

        while not state.places:
            state.deal(rules.shuffle(key, state.round_number + 1))
            state.begin()
            while state.choices:
                state.apply(choose(state))
            state.end_round()

    Most games have one round. The fields are plain ones, since every turn reads them.
    """

    def __init__(self, forfeit_move: Any) -> None:
        self.forfeit_move = forfeit_move  # stands for a forfeit among the moves of a replay
        self.round_number = 0  # from 1, once dealt
        self.seat = 0  # the one that is to move
        self.choices = 0  # how many legal moves it has; none once the round is over
        self.places: list[int] = []  # by seat, 1 for the best; none until the game is over
        self.moves: list[int] = []  # of this round, as they are stored
        self.told: list[int] = []  # by seat, how many events had passed at its last free choice

    @property
    @abstractmethod
    def legal(self) -> list[Any]:
        """Those moves, as JSON values. A game may list them only when it is asked."""

    def move(self, index: int) -> Any:
        return self.legal[index]

    def events_so_far(self) -> int:
        """Of this round, in a game whose messages tell what has happened since the last one."""
        return 0

    @abstractmethod
    def can_deal(self, record: RoundRecord) -> bool:
        """Whether the rules allow the next round to start as this stored one did."""

    @abstractmethod
    def deal(self, deck: bytes) -> None:
        """Set up the next round."""

    @abstractmethod
    def begin(self) -> None:
        """Go from the deal to the first decision."""

    @abstractmethod
    def apply(self, index: int) -> None:
        """Make the move `legal[index]`. With FORFEITED, the seat's side leaves the game."""

    @abstractmethod
    def end_round(self) -> RoundRecord:
        """Take in the result of a round that is over."""

    def require_repeatable(self) -> None:
        """Raises GameError if the game that is over would not go the same way again."""

    @abstractmethod
    def start_line(self, seat: int, seed: int) -> bytes:
        """This and the next two are protocol.md's messages, each with its newline."""

    @abstractmethod
    def turn_line(self, message_id: int) -> bytes: ...

    @abstractmethod
    def end_line(self, seat: int) -> bytes: ...

    @abstractmethod
    def turn_message(self, message_id: int) -> dict[str, Any]:
        """What `turn_line` says. It may share its parts with the game, so read it and let it go."""

    @abstractmethod
    def for_scripts(self, key: bytes) -> Any:
        """A copy as `arena.api` hands it out. Any later rounds are dealt from `key`."""


class Player(Protocol):
    def start_round(self, state: GameState, seat: int, seed: int) -> None:
        """`seed` is for the player's own dice."""

    def choose(self, state: GameState) -> int:
        """An index into `state.legal`, or FORFEITED. Not called when there is only one move."""

    def end_round(self, state: GameState) -> None: ...
