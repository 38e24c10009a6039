"""One numbering of the moves, for every table and all rules. Trained policies depend on it."""

from collections.abc import Sequence
from itertools import combinations, permutations
from typing import Final

from arena.palace.cards import LOWEST, RANKS, TABLE_CARDS, in_order
from arena.palace.moves import COUNTS, MAX_ALIKE, MAX_DRAW, Move
from arena.palace.native import i64
from arena.palace.round import Round

FIRST_FLIP: Final = len(RANKS) * MAX_ALIKE  # the plays come first, by rank and then by count
PICKUP: Final = FIRST_FLIP + TABLE_CARDS
PASS: Final = PICKUP + 1
FIRST_ARRANGEMENT: Final = PASS + 1

# An arrangement is numbered by the places of its cards among the seat's own, sorted. Numbering it
# by their ranks would take five times as many actions. Only `castle_order` has unsorted rows.
_PLACES = range(MAX_DRAW + TABLE_CARDS)
_SORTED_ROWS = list(combinations(_PLACES, TABLE_CARDS))
_ROWS = [*_SORTED_ROWS, *sorted({*permutations(_PLACES, TABLE_CARDS)} - {*_SORTED_ROWS})]
_ARRANGEMENTS: Final = {row: number for number, row in enumerate(_ROWS, FIRST_ARRANGEMENT)}
_PLAY_OFFSET: Final = LOWEST * MAX_ALIKE + 1

ACTION_COUNT: Final = FIRST_ARRANGEMENT + len(_ROWS)


def legal_actions(state: Round) -> list[int]:
    """The number of each move in `state.legal`, in that order."""
    if state.phase == "arrange":
        cards = in_order(state.hands[state.seat] + state.face_up[state.seat])
        return [_arrangement(cards, move["face_up"]) for move in state.legal]
    return [_action(move) for move in state.legal]


def action_mask(actions: list[int]) -> bytearray:
    mask = bytearray(ACTION_COUNT)
    for action in actions:
        mask[action] = 1
    return mask


def _action(move: Move) -> int:
    index: i64 = move._play_index
    if index:
        return index // COUNTS * MAX_ALIKE + index % COUNTS - _PLAY_OFFSET
    if move.action == "pickup":
        return PICKUP
    return FIRST_FLIP + int(move["index"]) if move.action == "flip" else PASS


def _arrangement(cards: bytes, row: Sequence[int]) -> int:
    """Of equal cards, the first are taken first."""
    a, b, c = row
    places = cards.index(a), cards.index(b) + (b == a), cards.index(c) + (c == a) + (c == b)
    return _ARRANGEMENTS[places]
