"""A whole game, for people who search or train in Python."""

import operator
from typing import Any, SupportsIndex

from arena.palace.deal import deal_out, shuffled_deck
from arena.palace.moves import Move
from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard
from arena.palace.view import plain, seat_view


class Game:
    """`seat` picks an index into `legal` and calls `apply`, until the game is `over`.

    Every decision is offered, forced ones too. The same rules and seed give the same deals.
    """

    __slots__ = ("_board", "_key", "_round", "_seen")

    def __init__(self, rules: Rules | None = None, seed: int | str = 0) -> None:
        if not isinstance(rules, Rules | None):
            raise TypeError(f"rules must come from make_rules, and cannot be {rules!r}.")
        self._key = str(seed).encode()
        self._board = Scoreboard(rules or Rules())
        self._deal()

    @property
    def rules(self) -> Rules:
        return self._round.rules

    @property
    def seat(self) -> int:
        """The seat that is to move."""
        return self._round.seat

    @property
    def phase(self) -> str:
        """`arrange`, `play`, `wait`, `again` or `jump`; in the end, `over`."""
        return self._round.phase

    @property
    def legal(self) -> tuple[Move, ...]:
        """In the order of a `turn` message. Empty once the game is over."""
        return tuple(self._round.legal)

    @property
    def over(self) -> bool:
        return not self._round.legal

    @property
    def places(self) -> list[int]:
        """By seat, 1 for the winner. Empty until the game is over."""
        return self._board.places[:]

    @property
    def scores(self) -> list[int]:
        """Points by seat, which stay 0 unless the game is continuous."""
        return self._board.scores[:]

    @property
    def history(self) -> list[dict[str, Any]]:
        """Every event of this round so far, each once. All seats have seen them."""
        return [plain(event) for event in self._round.events]

    def apply(self, index: SupportsIndex) -> None:
        """Make the move `legal[index]`."""
        if type(index) is not int:
            index = _integer("index", index)
        state = self._round
        choices = len(state.legal)
        if not 0 <= index < choices:
            raise IndexError(f"Move {index} is not an index into the {choices} legal moves.")
        if choices > 1:
            self._seen[state.seat] = len(state.events)
        state.apply(index)
        if not state.legal:
            self._board.record(state.places, state.gone_out, state.forfeited)
            if not self._board.places:
                self._deal()

    def view(self, seat: SupportsIndex | None = None) -> dict[str, Any]:
        """What `seat` (by default the one to move) sees: a `turn` message less `type` and `id`.

        `events` runs from that seat's last free choice in this round. At its forced move there are
        none, as a bot is sent none: so the seat to move is shown each event once.
        """
        seat = self._round.seat if seat is None else _integer("seat", seat)
        if not -self.rules.seats <= seat < self.rules.seats:
            raise IndexError(f"There is no seat {seat}. Choose from 0 to {self.rules.seats - 1}.")
        state = self._round
        is_forced = seat == state.seat and len(state.legal) == 1
        return seat_view(state, seat, len(state.events) if is_forced else self._seen[seat])

    def copy(self) -> "Game":
        return resume_game(self._round.copy(), self._board.copy(), self._key, self._seen[:])

    def _deal(self) -> None:
        board = self._board
        deck = shuffled_deck(board.rules, self._key, board.round_number)
        self._round = Round(board.rules, deal_out(board.rules, deck, board.first))
        self._round.begin()
        self._seen = [0] * board.rules.seats


def _integer(name: str, value: SupportsIndex) -> int:
    """A plain int, as the compiled engine and JSON take no other kind, such as NumPy's."""
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}.")
    return operator.index(value)


def resume_game(state: Round, board: Scoreboard, key: bytes, seen: list[int] | None = None) -> Game:
    """A game that goes on from `state`. Any later rounds are dealt from `key`.

    `seen` says how many of the events each seat had been sent by its last free choice.
    """
    game = Game.__new__(Game)
    game._round, game._board, game._key = state, board, key
    game._seen = seen or [0] * state.rules.seats
    return game
