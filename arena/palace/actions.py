"""One numbering of the moves, for every table and all rules. Trained policies depend on it."""

from collections.abc import Sequence
from itertools import combinations, permutations
from typing import Final

from arena.palace.cards import LOWEST, RANKS, TABLE_CARDS, spread, tally
from arena.palace.moves import COUNTS, MAX_ALIKE, MAX_DRAW, PLAYS, Move
from arena.palace.position import list_plays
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
_PLAYS: Final = tuple((play.rank - LOWEST) * MAX_ALIKE + play.count - 1 for play in PLAYS)

ACTION_COUNT: Final = FIRST_ARRANGEMENT + len(_ROWS)


def legal_actions(state: Round) -> list[int]:
    """The number of each move in `state.legal`, in that order."""
    if state.phase == "arrange":
        cards = bytes(spread(state.held[state.seat].cards + tally(state.face_up[state.seat])))
        return [_arrangement(cards, move["face_up"]) for move in state.legal]
    actions: list[int] = list_plays(_PLAYS, state.plays, state.asked.smallest)
    for move in state.other_moves:
        actions.append(_action(move))
    return actions


def action_mask(actions: list[int]) -> bytearray:
    mask = bytearray(ACTION_COUNT)
    for action in actions:
        mask[action] = 1
    return mask


def _action(move: Move) -> int:
    action = move.action
    if action == "pickup":
        return PICKUP
    if action == "play":
        return _PLAYS[move.rank * COUNTS + move.count]
    return FIRST_FLIP + int(move["index"]) if action == "flip" else PASS


def _arrangement(cards: bytes, row: Sequence[int]) -> int:
    """Of equal cards, the first are taken first."""
    a, b, c = row
    places = cards.index(a), cards.index(b) + (b == a), cards.index(c) + (c == a) + (c == b)
    return _ARRANGEMENTS[places]
