"""A whole game, for people who search or train in Python."""

from typing import Any, SupportsIndex

from arena.palace.playout import Playout, integer
from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard
from arena.palace.view import plain, seat_view


class Game(Playout):
    """`seat` picks an index into `legal` and calls `apply`, until the game is `over`.

    Every decision is offered, forced ones too. The same rules and seed give the same deals.
    """

    __slots__ = ()

    def __init__(self, rules: Rules | None = None, seed: int | str = 0) -> None:
        if not isinstance(rules, Rules | None):
            raise TypeError(f"rules must come from make_rules, and cannot be {rules!r}.")
        self._key = str(seed).encode()
        self._board = Scoreboard(rules or Rules())
        self._deal()

    @property
    def history(self) -> list[dict[str, Any]]:
        """Every event of this round so far, each once. All seats have seen them."""
        return [plain(event) for event in self._round.events]

    def view(self, seat: SupportsIndex | None = None) -> dict[str, Any]:
        """What `seat` (by default the one to move) sees: a `turn` message less `type` and `id`.

        `events` runs from that seat's last free choice in this round. At its forced move there are
        none, as a bot is sent none: so the seat to move is shown each event once.
        """
        seat = self._round.seat if seat is None else integer("seat", seat)
        if not -self.rules.seats <= seat < self.rules.seats:
            raise IndexError(f"There is no seat {seat}. Choose from 0 to {self.rules.seats - 1}.")
        state = self._round
        is_forced = seat == state.seat and state.choices == 1
        return seat_view(state, seat, len(state.events) if is_forced else self._seen[seat])

    def copy(self) -> "Game":
        return resume_game(self._round.copy(), self._board.copy(), self._key, self._seen[:])


def resume_game(state: Round, board: Scoreboard, key: bytes, seen: list[int] | None = None) -> Game:
    """A game that goes on from `state`. Any later rounds are dealt from `key`.

    `seen` says how many of the events each seat had been sent by its last free choice.
    """
    game = Game.__new__(Game)
    game._round, game._board, game._key = state, board, key
    game._seen = seen or [0] * state.rules.seats
    return game
