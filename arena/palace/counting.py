"""Counting cards from the events that the whole table sees."""

from collections.abc import Sequence
from typing import Final

from arena.palace.cards import alike, count_of, full_deck, tally
from arena.palace.moves import Event
from arena.palace.native import i64
from arena.palace.needs import needs_for
from arena.palace.rules import Rules

NOBODY: Final = -1


def _without(cards: i64, rank: i64, count: i64) -> i64:
    """Less `count` cards of a rank, or as many as there are."""
    return cards - alike(rank, min(count, count_of(rank, cards)))


class SeatCount:
    """Tallies of one seat's cards. Compiled code reads them far sooner here than from lists."""

    def __init__(self) -> None:
        self.face_up: i64 = 0
        self.in_hand: i64 = 0  # at least these


class CardCount:
    """What the events of one round prove about where the cards are. All seats know the same."""

    def __init__(self, rules: Rules, dealt_face_up: Sequence[bytes]) -> None:
        self._rules = rules
        self._deck: i64 = tally(full_deck(1, rules.jokers)) * rules.decks
        self._power = needs_for(rules).power
        self._open_rank = 0  # of a play that `player` may add to
        self._seats_out: list[int] = []
        self.seats = [SeatCount() for _ in dealt_face_up]
        for seat, row in enumerate(dealt_face_up):
            self.seats[seat].face_up = tally(row)
        self.gone: i64 = 0  # a tally of those seen to leave the game
        self.gone_out: list[int] = []  # sides, in order
        self.forfeited: list[int] = []
        self.player = NOBODY  # the latest seat to lay or flip a card
        self.last_count = 0  # of cards that it laid

    def __getnewargs__(self) -> tuple[Rules, list[bytes]]:
        """For pickle, as a compiled class cannot be made without its arguments."""
        return self._rules, []

    def note(self, events: list[Event], start: i64) -> None:
        for at in range(start, len(events)):
            event = events[at]
            action: str = event["action"]
            if action == "play":
                self._note_play(event["seat"], event["rank"], event["count"], event["from"])
            elif action != "draw":
                self._note_other(action, event.get("seat", 0), event)
                self._open_rank = 0

    def unseen(self, seat: i64, hand: i64, pile: i64) -> i64:
        """The cards that `seat` cannot place, those that left unseen with a forfeit included."""
        cards = self._deck - hand - pile - self.gone + self.seats[seat].in_hand
        for known in self.seats:
            cards -= known.face_up + known.in_hand
        return cards

    def _note_play(self, seat: int, rank: int, count: int, source: str) -> None:
        known = self.seats[seat]
        if source == "face_up":
            known.face_up = _without(known.face_up, rank, count)
        # A second play is of cards that were just drawn.
        elif seat != self.player or rank != self._open_rank:
            known.in_hand = _without(known.in_hand, rank, count)
        self.player = seat
        self.last_count = count
        # After a skip the same seat may be playing a new turn, which looks just the same.
        self._open_rank = 0 if self._power[rank] == "skip" else rank

    def _note_other(self, action: str, seat: int, event: Event) -> None:
        known = self.seats[seat]
        if action == "pickup":
            known.in_hand += tally(bytes(event["cards"]))
        elif action == "burn":
            self.gone += tally(bytes(event["cards"]))
        elif action == "flip":
            self.player = seat
        elif action == "arrange":
            known.in_hand = known.face_up
            for rank in event["face_up"]:
                known.in_hand = _without(known.in_hand, rank, 1)
            known.face_up = tally(bytes(event["face_up"]))
        elif action == "out":
            self._seats_out.append(seat)
            if all(partner in self._seats_out for partner in self._side_of(seat)):
                self.gone_out.append(seat % self._rules.sides)
        elif action == "forfeit":
            self.forfeited.append(seat % self._rules.sides)
            for leaver in self._side_of(seat):
                self.gone += self.seats[leaver].in_hand + self.seats[leaver].face_up
                self.seats[leaver] = SeatCount()

    def _side_of(self, seat: int) -> range:
        return range(seat % self._rules.sides, self._rules.seats, self._rules.sides)
