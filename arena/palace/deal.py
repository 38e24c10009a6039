"""Shuffling and dealing. A hash does the shuffle, so that no card reveals another or the seed,
and so that a deal is the same on every machine and Python version."""

import struct
from hashlib import shake_256
from random import Random
from typing import Any, NamedTuple

from arena.palace.cards import TABLE_CARDS, full_deck
from arena.palace.rules import Rules


class Deal(NamedTuple):
    hands: list[bytes]
    face_up: list[bytes]
    face_down: list[bytes]
    draw: bytes  # drawn from the front
    first: int


def shuffled_deck(rules: Rules, key: bytes, round_number: int) -> bytes:
    deck = full_deck(rules.decks, rules.jokers)
    noise = bytearray(shake_256(b"deck %d %b" % (round_number, key)).digest(8 * len(deck)))
    # Each card rides in the low byte of a random 64-bit number, and the numbers are sorted.
    noise[::8] = deck
    layout = f"<{len(deck)}Q"
    return struct.pack(layout, *sorted(struct.unpack(layout, noise)))[::8]


def shuffle(cards: list[int], rng: Any) -> None:
    """For guesses. It is `rng.shuffle`, draw for draw, but far quicker when compiled."""
    if type(rng) is not Random:
        rng.shuffle(cards)
        return
    random_bits = rng.getrandbits
    for last in range(len(cards) - 1, 0, -1):
        other = last + 1
        bits = other.bit_length()
        while other > last:
            other = random_bits(bits)
        cards[last], cards[other] = cards[other], cards[last]


def deal_out(rules: Rules, deck: bytes, first: int) -> Deal:
    """Seat by seat from the top: face-down cards, face-up cards, hand."""
    on_table = 2 * TABLE_CARDS
    share = on_table + rules.hand_size
    starts = range(0, share * rules.seats, share)
    return Deal(
        [deck[at + on_table : at + share] for at in starts],
        [deck[at + TABLE_CARDS : at + on_table] for at in starts],
        [deck[at : at + TABLE_CARDS] for at in starts],
        deck[share * rules.seats :],
        first,
    )
