"""A card is its rank, and a row of cards is `bytes`: immutable, so states can share it.

Where their order does not matter, cards are a *tally*: one integer with four bits for each rank,
which say how many there are. Tallies fit in a machine word, and add and subtract in one step. So
the compiled engine can make a move without making an object.
"""

from functools import lru_cache
from types import FunctionType
from typing import Final

from arena.palace.native import i64

LOWEST: Final = 2
ACE: Final = 14
JOKER: Final = 15
RANKS = range(LOWEST, JOKER + 1)
TABLE_CARDS: Final = 3  # face up, and as many face down
FOUR: Final = 4  # this many alike burn the pile
RANK_COUNT: Final = JOKER + 1 - LOWEST
BITS: Final = 4  # for each rank of a tally, from the 2 up
ONE_RANK: Final = (1 << BITS) - 1
_ONE_CARD: Final = (0,) * LOWEST + tuple(1 << BITS * n for n in range(RANK_COUNT))
_ONE_OF_EACH: Final = 0x11_1111_1111_1111
_EVERY_OTHER_RANK: Final = 0x0F_0F0F_0F0F_0F0F

_PICTURES = {11: "jack", 12: "queen", 13: "king", ACE: "ace"}
_BY_NAME = {
    **{str(rank): rank for rank in RANKS},
    **{name: rank for rank, name in _PICTURES.items()},
    **{name[0]: rank for rank, name in _PICTURES.items()},
    "joker": JOKER,
}


def full_deck(decks: int, jokers: bool) -> bytes:
    return (bytes(range(LOWEST, ACE + 1)) * 4 + bytes([JOKER, JOKER] if jokers else [])) * decks


def in_order(cards: bytes) -> bytes:
    return bytes(sorted(cards))


def alike(rank: i64, count: i64) -> i64:
    """The tally of `count` cards of one rank."""
    return count << BITS * (rank - LOWEST)


def tally(cards: bytes) -> i64:
    total: i64 = 0
    for rank in cards:
        total += _ONE_CARD[rank]
    return total


def count_of(rank: i64, cards: i64) -> i64:
    return cards >> BITS * (rank - LOWEST) & ONE_RANK


def count_all(cards: i64) -> i64:
    """With two ranks to each byte, the remainder by 255 is the sum of the bytes."""
    return ((cards & _EVERY_OTHER_RANK) + (cards >> BITS & _EVERY_OTHER_RANK)) % 255


def one_of_each(cards: i64) -> i64:
    """One card of each rank that the tally has."""
    return (cards | cards >> 1 | cards >> 2 | cards >> 3) & _ONE_OF_EACH


def spread(cards: i64) -> list[int]:
    """A tally's cards, lowest first."""
    if IS_COMPILED:
        return _spread(cards)
    return _spread_again(cards & LOW_RANKS) + _spread_again(cards & HIGH_RANKS)


def _spread(cards: i64) -> list[int]:
    ranks: list[int] = []
    rank: i64 = LOWEST
    while cards:
        if cards & ONE_RANK:
            ranks.append(rank)
            cards -= 1
        else:
            cards >>= BITS
            rank += 1
    return ranks


# Plain Python is slow to go through a tally, so it remembers what it found. It does that for each
# half, since whole tallies seldom come again.
IS_COMPILED: Final = not isinstance(_spread, FunctionType)
LOW_RANKS: Final = (1 << BITS * RANK_COUNT // 2) - 1
HIGH_RANKS: Final = LOW_RANKS << BITS * RANK_COUNT // 2
HALVES_KEPT: Final = 16_384
_spread_again: Final = lru_cache(HALVES_KEPT)(_spread)


def rank_label(rank: int) -> str:
    """As printed on the card: 7, 10, J, Q, K, A or Joker."""
    if rank == JOKER:
        return "Joker"
    return _PICTURES[rank][0].upper() if rank in _PICTURES else str(rank)


def parse_rank(text: str) -> int | None:
    """The rank that a person means by `7`, `k`, `King` or `13`."""
    return _BY_NAME.get(text.strip().lower())
