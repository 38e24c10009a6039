"""What a seat knows, as a row of small whole numbers. Trained policies depend on its layout.

The training environments call `observe` on the real round. A bot's `Memory` calls it on the round
that it rebuilds from its messages, where hidden cards are blank. Tests hold the two to be equal,
so nothing hidden can get in.
"""

from collections.abc import Sequence
from struct import Struct
from typing import Final, NamedTuple

from arena.palace.cards import ACE, JOKER, TABLE_CARDS, full_deck
from arena.palace.counting import RANK_COUNT, CardCount, by_rank, tally
from arena.palace.moves import MAX_ALIKE, MAX_SEATS
from arena.palace.round import Round

MOST: Final = 255  # numbers with no limit of their own stop here
_ALL_CARDS = len(full_deck(2, jokers=True))
_PHASES = ("arrange", "play", "wait", "again", "jump")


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
    Field("top_ranks", 6, JOKER),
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


def _layout(fields: Sequence[Field]) -> Struct:
    """A field of several numbers is given as bytes, which are cut or filled with zeros to fit."""
    return Struct("".join("B" if field.size == 1 else f"{field.size}s" for field in fields))


_pack_table: Final = _layout(TABLE_FIELDS).pack
_pack_seat: Final = _layout(SEAT_FIELDS).pack
_PHASE_FLAGS: Final = {phase: bytes(at) + b"\1" for at, phase in enumerate(_PHASES)}
_RANK_FLAGS: Final = [by_rank(tally(bytes([rank]))) for rank in range(JOKER + 1)]


def observe(state: Round, seat: int, count: CardCount, scores: list[int]) -> bytes:
    """`count` has noted all the events of the round so far. The order here is that of `FIELDS`."""
    hands, pile, need = state.hands, state.pile, state.need
    in_hand, in_pile = tally(hands[seat]), tally(pile)
    row = _pack_table(
        _PHASE_FLAGS[state.phase] if seat == state.seat and state.legal else b"",
        by_rank(in_hand),
        by_rank(in_pile),
        by_rank(count.gone),
        by_rank(count.unseen(seat, in_hand, in_pile)),
        _RANK_FLAGS[pile[-1]] if pile else b"",
        pile[::-1],
        min(len(pile) - len(pile.rstrip(pile[-1:])), 3),
        len(pile),
        len(state.draw),
        need.min,
        need.max,
        need.count,
        state.descending,
        state.direction < 0,
        min(state.quiet, MOST),
    )
    seats, sides = len(hands), state.rules.sides
    for place in range(seats):
        other = (seat + place * state.direction) % seats
        row += _pack_seat(
            state.playing[other],
            place % sides == 0,
            other == state.first,
            other == count.player,
            min(scores[other], MOST),
            len(hands[other]),
            len(state.face_down[other]),
            state.face_up[other],
            by_rank(count.face_up[other]),
            by_rank(count.in_hand[other]),
        )
    return row.ljust(OBSERVATION_SIZE, b"\0")
