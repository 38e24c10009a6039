"""Counting cards from the events that the whole table sees.

A tally says how many cards there are of each rank. It is one integer with a byte for each rank, so
tallies add and subtract in one step. That matters to a training environment, which counts the
whole deck at every move.
"""

from collections.abc import Iterable, Sequence
from typing import Final

from arena.palace.cards import JOKER, LOWEST, RANKS, full_deck
from arena.palace.moves import Event
from arena.palace.rules import Rules

RANK_COUNT: Final = len(RANKS)
NOBODY: Final = -1
_ONE_CARD: Final = [1 << 8 * (rank - LOWEST) if rank in RANKS else 0 for rank in range(JOKER + 1)]


def tally(cards: bytes) -> int:
    total = 0
    for card in cards:
        total += _ONE_CARD[card]
    return total


def by_rank(cards: int) -> bytes:
    """A tally's counts, from the 2 to the joker."""
    return cards.to_bytes(RANK_COUNT, "little")


def spread(cards: int) -> bytes:
    """A tally's cards, lowest first."""
    return b"".join([bytes([rank]) * n for rank, n in enumerate(by_rank(cards), LOWEST) if n])


def _without(cards: int, rank: int, count: int) -> int:
    """Less `count` cards of a rank, or as many as there are."""
    return cards - min(count, by_rank(cards)[rank - LOWEST]) * _ONE_CARD[rank]


class CardCount:
    """What the events of one round prove about where the cards are. It is the same for all seats.

    `face_up`, `in_hand` and `gone` are tallies.
    """

    def __init__(self, rules: Rules, dealt_face_up: Sequence[bytes]) -> None:
        self._rules = rules
        self._deck = tally(full_deck(1, rules.jokers)) * rules.decks
        self._skips = [rank for rank, power in rules.powers if power == "skip"]
        self._open_play: tuple[int, int] | None = None  # a seat and rank that may be added to
        self._seats_out: list[int] = []
        self.face_up = [tally(row) for row in dealt_face_up]
        self.in_hand = [0] * rules.seats  # at least these
        self.gone = 0  # seen to leave the game
        self.gone_out: list[int] = []  # sides, in order
        self.forfeited: list[int] = []
        self.player = NOBODY  # the latest seat to lay or flip a card
        self.last_count = 0  # of cards that it laid

    def __getnewargs__(self) -> tuple[Rules, list[bytes]]:
        """For pickle, as a compiled class cannot be made without its arguments."""
        return self._rules, []

    def note(self, events: Iterable[Event]) -> None:
        for event in events:
            action: str = event["action"]
            if action == "play":
                self._note_play(event["seat"], event["rank"], event["count"], event["from"])
            elif action != "draw":
                self._note_other(action, event.get("seat", 0), event)
                self._open_play = None

    def unseen(self, seat: int, hand: int, pile: int) -> int:
        """The cards that `seat` cannot place, those that left unseen with a forfeit included."""
        in_other_hands = sum(self.in_hand) - self.in_hand[seat]
        return self._deck - hand - pile - self.gone - sum(self.face_up) - in_other_hands

    def _note_play(self, seat: int, rank: int, count: int, source: str) -> None:
        if source == "face_up":
            self.face_up[seat] = _without(self.face_up[seat], rank, count)
        # A second play is of cards that were just drawn.
        elif self.in_hand[seat] and self._open_play != (seat, rank):
            self.in_hand[seat] = _without(self.in_hand[seat], rank, count)
        self.player = seat
        self.last_count = count
        # After a skip the same seat may be playing a new turn, which looks just the same.
        self._open_play = None if rank in self._skips else (seat, rank)

    def _note_other(self, action: str, seat: int, event: Event) -> None:
        if action == "pickup":
            self.in_hand[seat] += tally(bytes(event["cards"]))
        elif action == "burn":
            self.gone += tally(bytes(event["cards"]))
        elif action == "flip":
            self.player = seat
        elif action == "arrange":
            self.in_hand[seat] = self.face_up[seat]
            for rank in event["face_up"]:
                self.in_hand[seat] = _without(self.in_hand[seat], rank, 1)
            self.face_up[seat] = tally(bytes(event["face_up"]))
        elif action == "out":
            self._seats_out.append(seat)
            if all(partner in self._seats_out for partner in self._side_of(seat)):
                self.gone_out.append(seat % self._rules.sides)
        elif action == "forfeit":
            self.forfeited.append(seat % self._rules.sides)
            for leaver in self._side_of(seat):
                self.gone += self.in_hand[leaver] + self.face_up[leaver]
                self.in_hand[leaver] = self.face_up[leaver] = 0

    def _side_of(self, seat: int) -> range:
        return range(seat % self._rules.sides, self._rules.seats, self._rules.sides)
