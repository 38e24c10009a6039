"""The part of `Game` that a search calls at every move, and which is therefore compiled.

The rest stays in plain Python, where a wrong argument can be explained.
"""

import operator
from typing import Any, SupportsIndex

from arena.palace.deal import deal_out, shuffled_deck
from arena.palace.moves import Move
from arena.palace.native import mypyc_attr
from arena.palace.needs import needs_for
from arena.palace.round import Round, dealt_round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard


@mypyc_attr(allow_interpreted_subclasses=True)
class Playout:
    __slots__ = ("_board", "_key", "_round", "_seen")

    _board: Scoreboard
    _key: bytes  # from which later rounds are dealt
    _round: Round
    _seen: list[int]  # by seat, how many events it had been sent by its last free choice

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
        return not self._round.choices

    @property
    def places(self) -> list[int]:
        """By seat, 1 for the winner. Empty until the game is over."""
        return self._board.places.copy()

    @property
    def scores(self) -> list[int]:
        """Points by seat, which stay 0 unless the game is continuous."""
        return self._board.scores.copy()

    def apply(self, index: SupportsIndex) -> None:
        """Make the move `legal[index]`."""
        number = index if isinstance(index, int) else integer("index", index)
        state = self._round
        choices = state.choices
        if not 0 <= number < choices:
            raise IndexError(f"Move {number} is not an index into the {choices} legal moves.")
        if choices > 1:
            self._seen[state.seat] = len(state.events)
        state.apply(number)
        if not state.choices:
            self._board.record(state.places, state.gone_out, state.forfeited)
            if not self._board.places:
                self._deal()

    def _deal(self) -> None:
        board = self._board
        deck = shuffled_deck(board.rules, self._key, board.round_number)
        self._round = dealt_round(needs_for(board.rules), deal_out(board.rules, deck, board.first))
        self._round.begin()
        self._seen = [0] * board.rules.seats

    def __getstate__(self) -> tuple[Any, dict[str, Any]]:
        """As for a plain class with slots. The compiled default would drop a subclass's fields."""
        state: Any = object.__getstate__(self)
        fields, slots = state if isinstance(state, tuple) else (state, {})
        own = {name: getattr(self, name) for name in ("_board", "_key", "_round", "_seen")}
        return fields, slots | own


def integer(name: str, value: SupportsIndex) -> int:
    """A plain int, as the compiled engine and JSON take no other kind, such as NumPy's."""
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}.")
    return operator.index(value)
