"""The course of one game: its rounds, played by whoever sits at the table."""

import struct
from collections.abc import Sequence
from hashlib import shake_256

from arena.games.ruleset import Ruleset
from arena.games.state import GameState, Player
from arena.records import RoundRecord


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
    while state.choices:
        state.apply(choosers[state.seat](state) if state.choices > 1 else 0)
