"""What a seat knows, as a row of small whole numbers. Trained policies depend on its layout.

The training environments call `observe` on the real round. A bot's `Memory` calls it on the round
that it rebuilds from its messages, where hidden cards are blank. Tests hold the two to be equal,
so nothing hidden can get in.
"""

from typing import Final, NamedTuple

from arena.palace.cards import (
    ACE,
    BITS,
    IS_COMPILED,
    JOKER,
    LOWEST,
    ONE_RANK,
    RANK_COUNT,
    TABLE_CARDS,
    full_deck,
)
from arena.palace.counting import CardCount
from arena.palace.moves import MAX_ALIKE, MAX_SEATS
from arena.palace.native import i64
from arena.palace.round import Round

MOST: Final = 255  # numbers with no limit of their own stop here
_ALL_CARDS = len(full_deck(2, jokers=True))
_PHASES: Final = {"arrange": 0, "play": 1, "wait": 2, "again": 3, "jump": 4}
_TOP_RANKS: Final = 6
_DIGITS: Final = bytes.maketrans(b"012345678", bytes(range(MAX_ALIKE + 1)))


class Field(NamedTuple):
    name: str
    size: int
    high: int


TABLE_FIELDS = (
    Field("phase", len(_PHASES), 1),
    Field("hand", RANK_COUNT, MAX_ALIKE),
    Field("pile", RANK_COUNT, MAX_ALIKE),
    Field("gone", RANK_COUNT, MAX_ALIKE),
    Field("unseen", RANK_COUNT, MAX_ALIKE),
    Field("top_card", RANK_COUNT, 1),
    Field("top_ranks", _TOP_RANKS, JOKER),
    Field("top_run", 1, 3),
    Field("pile_count", 1, _ALL_CARDS),
    Field("draw_count", 1, _ALL_CARDS),
    Field("need_min", 1, ACE),
    Field("need_max", 1, ACE),
    Field("need_count", 1, 3),
    Field("descending", 1, 1),
    Field("reversed", 1, 1),
    Field("quiet", 1, MOST),
)
SEAT_FIELDS = (
    Field("playing", 1, 1),
    Field("own_side", 1, 1),
    Field("first", 1, 1),
    Field("played_last", 1, 1),
    Field("score", 1, MOST),
    Field("hand_count", 1, _ALL_CARDS),
    Field("face_down_count", 1, TABLE_CARDS),
    Field("face_up_row", TABLE_CARDS, JOKER),
    Field("face_up", RANK_COUNT, MAX_ALIKE),
    Field("known_hand", RANK_COUNT, MAX_ALIKE),
)
FIELDS = TABLE_FIELDS + tuple(
    field._replace(name=f"seat{place}.{field.name}")
    for place in range(MAX_SEATS)
    for field in SEAT_FIELDS
)
OBSERVATION_SIZE: Final = sum(field.size for field in FIELDS)


def observe(
    state: Round, seat: i64, count: CardCount, scores: list[int], row: bytearray, at: i64
) -> None:
    """Writes over the zeros of `row` from `at` on, in the order of `FIELDS`.

    `count` has noted all the events of the round so far.
    """
    if seat == state.seat and state.choices:
        row[at + _PHASES[state.phase]] = 1
    at += len(_PHASES)
    hand, pile = state.held[seat].cards, state.piled
    _write_counts(hand, row, at)
    _write_counts(pile, row, at + RANK_COUNT)
    _write_counts(count.gone, row, at + 2 * RANK_COUNT)
    _write_counts(count.unseen(seat, hand, pile), row, at + 3 * RANK_COUNT)
    at = _write_top(state.pile, row, at + 4 * RANK_COUNT)
    row[at] = len(state.pile)
    row[at + 1] = len(state.draw)
    row[at + 2] = state.need.min
    row[at + 3] = state.need.max
    row[at + 4] = state.need.count
    row[at + 5] = state.descending
    row[at + 6] = state.direction < 0
    row[at + 7] = min(state.quiet, MOST)
    at += 8
    seats, sides = state.needs.rules.seats, state.needs.rules.sides
    for place in range(seats):
        other = (seat + place * state.direction) % seats
        known, face_up = count.seats[other], state.face_up[other]
        row[at] = state.playing[other]
        row[at + 1] = place % sides == 0
        row[at + 2] = other == state.first
        row[at + 3] = other == count.player
        row[at + 4] = min(scores[other], MOST)
        row[at + 5] = state.held[other].size
        row[at + 6] = len(state.face_down[other])
        at += 7
        for index in range(i64(len(face_up))):
            row[at + index] = face_up[index]
        at += TABLE_CARDS
        _write_counts(known.face_up, row, at)
        _write_counts(known.in_hand, row, at + RANK_COUNT)
        at += 2 * RANK_COUNT


def _write_counts(cards: i64, row: bytearray, at: i64) -> None:
    if cards and not IS_COMPILED:  # each rank is one hexadecimal digit
        row[at : at + RANK_COUNT] = (b"%014x" % cards)[::-1].translate(_DIGITS)
    elif cards:
        for place in range(at, at + RANK_COUNT):  # always as many, so the processor guesses right
            row[place] = cards & ONE_RANK
            cards >>= BITS


def _write_top(pile: list[int], row: bytearray, at: i64) -> i64:
    """`top_card`, `top_ranks` and `top_run`. Returns where they end."""
    ranks = at + RANK_COUNT
    if len(pile):
        top = pile[-1]
        row[at + top - LOWEST] = 1
        run = 0
        for depth in range(min(len(pile), _TOP_RANKS)):
            row[ranks + depth] = card = pile[-1 - depth]
            if card == top and run == depth:
                run += 1
        row[ranks + _TOP_RANKS] = min(run, 3)
    return ranks + _TOP_RANKS + 1
