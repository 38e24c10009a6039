"""A card is its rank, and a row of cards is `bytes`: immutable, so states can share it."""

from typing import Final

LOWEST: Final = 2
ACE: Final = 14
JOKER: Final = 15
RANKS = range(LOWEST, JOKER + 1)
TABLE_CARDS: Final = 3  # face up, and as many face down
FOUR: Final = 4  # this many alike burn the pile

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


def rank_label(rank: int) -> str:
    """As printed on the card: 7, 10, J, Q, K, A or Joker."""
    if rank == JOKER:
        return "Joker"
    return _PICTURES[rank][0].upper() if rank in _PICTURES else str(rank)


def parse_rank(text: str) -> int | None:
    """The rank that a person means by `7`, `k`, `King` or `13`."""
    return _BY_NAME.get(text.strip().lower())
