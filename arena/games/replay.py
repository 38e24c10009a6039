"""Playing a stored game again, and noticing if its record is damaged."""

from collections.abc import Iterator
from typing import Any

from arena.games.state import GameState
from arena.records import FORFEITED, GameRecord, ReplayError, RoundRecord


def replay(
    state: GameState, game: GameRecord, game_id: str
) -> Iterator[tuple[RoundRecord, "RoundReplay"]]:
    """Plays a stored game on a new `state`, round by round. Each comes as dealt, and changes as its
    moves are read. Moves that the caller skips are made all the same.

    Raises ReplayError at a deal or move that cannot be, or a result that the moves do not give.
    """
    forfeits: list[int] = []
    for record in game.rounds:
        if state.places:
            raise ReplayError(game_id, "it has a round after its end")
        if not state.can_deal(record):
            name = f"round {state.round_number + 1}"
            raise ReplayError(game_id, f"the deal of {name} is not one that the rules allow")
        state.deal(record.deck)
        moves = RoundReplay(state, record, game_id)
        yield record, moves
        while moves.advance():
            pass
        forfeits += moves.forfeits
    if not state.places:
        raise ReplayError(game_id, "its rounds stop before it ends")
    _require_same(game_id, "places", game.places, state.places)
    _require_same(game_id, "seats at fault", sorted(f.seat for f in game.faults), sorted(forfeits))


class RoundReplay:
    """Gives each seat and its move, just before the move is made."""

    def __init__(self, state: GameState, record: RoundRecord, game_id: str) -> None:
        self.state, self._record, self._game_id = state, record, game_id
        self._indexes = record.moves
        self._at = -1  # the move that is about to be made
        self.forfeits: list[int] = []

    def __iter__(self) -> "RoundReplay":
        return self

    def __next__(self) -> tuple[int, Any]:
        if not self.advance():
            raise StopIteration
        return self.state.seat, self.move()

    def move(self) -> Any:
        index = self._indexes[self._at]
        return self.state.forfeit_move if index == FORFEITED else self.state.move(index)

    def advance(self) -> bool:
        """Go to the next move. False once the round is over."""
        state, indexes, at = self.state, self._indexes, self._at
        if at == len(indexes):
            return False
        if at < 0:
            state.begin()
        else:
            state.apply(indexes[at])
        self._at = at = at + 1
        if at == len(indexes):
            self._check_ending()
            return False
        index = indexes[at]
        if index == FORFEITED and state.choices:
            self.forfeits.append(state.seat)
        elif not 0 <= index < state.choices:
            problem = "is not legal" if state.choices else "comes after the round has ended"
            name = f"move {at + 1} of round {state.round_number}"
            raise ReplayError(self._game_id, f"{name} {problem}")
        return True

    def _check_ending(self) -> None:
        record, game_id, name = self._record, self._game_id, f"round {self.state.round_number}"
        if self.state.choices:
            raise ReplayError(game_id, f"the moves of {name} stop before it ends")
        derived = self.state.end_round()
        _require_same(game_id, f"places of {name}", record.places, derived.places)
        _require_same(game_id, f"stall of {name}", record.stalled, derived.stalled)
        _require_same(game_id, f"checksum of {name}", record.checksum, derived.checksum)


def _require_same(game_id: str, what: str, stored: object, derived: object) -> None:
    if stored != derived:
        raise ReplayError(game_id, f"the stored {what} should be {derived}, not {stored}")
