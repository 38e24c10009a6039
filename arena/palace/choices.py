"""Lists of legal moves, from the cards that a seat holds."""

from itertools import combinations, permutations

from arena.palace.cards import TABLE_CARDS, in_order
from arena.palace.moves import PLAYS, Move, arrange_move
from arena.palace.rules import Rules


def fitting_plays(cards: bytes, fewest: list[int]) -> list[Move]:
    """Every play of the sorted `cards` that fits, by rank and then by count."""
    plays = []
    previous = 0
    count = 0
    for rank in cards:
        count = count + 1 if rank == previous else 1
        previous = rank
        if count >= fewest[rank]:
            plays.append(PLAYS[rank][count])
    return plays


def reachable_face_up(rules: Rules, row: bytes) -> bytes:
    if not rules.castle_order:
        return row
    return row[: len(row) - len(row.lstrip(row[:1]))]


def arrangements(rules: Rules, hand: bytes, face_up: bytes) -> list[Move]:
    if rules.setup == "none":
        rows = {tuple(face_up), tuple(face_up[::-1])}
    elif rules.castle_order:
        rows = set(permutations(hand + face_up, TABLE_CARDS))
    else:
        rows = set(combinations(in_order(hand + face_up), TABLE_CARDS))
    return list(map(arrange_move, sorted(rows)))
