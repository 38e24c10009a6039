"""The course of one game: played by whoever sits at the table, or played again from its record."""

import struct
from collections.abc import Iterator, Sequence
from hashlib import shake_256

from arena.games.ruleset import Ruleset
from arena.games.state import GameState, Moves, Player
from arena.records import FORFEITED, GameRecord, ReplayError, RoundRecord


def dice_seeds(key: bytes, round_number: int, seats: int) -> list[int]:
    """A seed for each seat's own randomness, from 0 to 2**31 - 1."""
    noise = shake_256(b"dice %d %b" % (round_number, key)).digest(4 * seats)
    return [number >> 1 for number in struct.unpack(f"<{seats}I", noise)]


def play_game(
    rules: Ruleset, key: bytes, players: Sequence[Player]
) -> tuple[list[RoundRecord], GameState]:
    """The rounds of the game that `key` deals to `players`, given by seat, and how it ended."""
    state, rounds = rules.new_game(), []
    while not state.places:
        state.deal(rules.shuffle(key, state.round_number + 1))
        for seat, seed in enumerate(dice_seeds(key, state.round_number, rules.seats)):
            players[seat].start_round(state, seat, seed)
        _play_round(state, players)
        rounds.append(state.end_round())
        for player in players:
            player.end_round(state)
    state.require_repeatable()
    return rounds, state


def _play_round(state: GameState, players: Sequence[Player]) -> None:
    choosers = [player.choose for player in players]
    state.begin()
    while choices := len(state.legal):
        state.apply(choosers[state.seat](state) if choices > 1 else 0)


def replay(state: GameState, game: GameRecord, game_id: str) -> Iterator[tuple[RoundRecord, Moves]]:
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
        moves = _replay_round(state, record, game_id, forfeits)
        yield record, moves
        for _ in moves:
            pass
    if not state.places:
        raise ReplayError(game_id, "its rounds stop before it ends")
    _require_same(game_id, "places", game.places, state.places)
    _require_same(game_id, "seats at fault", sorted(f.seat for f in game.faults), sorted(forfeits))


def _replay_round(
    state: GameState, record: RoundRecord, game_id: str, forfeits: list[int]
) -> Moves:
    name = f"round {state.round_number}"
    state.begin()
    for number, index in enumerate(record.moves, start=1):
        legal = state.legal
        if 0 <= index < len(legal):
            yield state.seat, legal[index]
        elif index == FORFEITED and legal:
            forfeits.append(state.seat)
            yield state.seat, state.forfeit_move
        else:
            problem = "is not legal" if legal else "comes after the round has ended"
            raise ReplayError(game_id, f"move {number} of {name} {problem}")
        state.apply(index)
    if state.legal:
        raise ReplayError(game_id, f"the moves of {name} stop before it ends")
    derived = state.end_round()
    _require_same(game_id, f"places of {name}", record.places, derived.places)
    _require_same(game_id, f"stall of {name}", record.stalled, derived.stalled)
    _require_same(game_id, f"checksum of {name}", record.checksum, derived.checksum)


def _require_same(game_id: str, what: str, stored: object, derived: object) -> None:
    if stored != derived:
        raise ReplayError(game_id, f"the stored {what} should be {derived}, not {stored}")
