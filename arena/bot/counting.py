"""Card counting: what the events of one round prove about where the cards are."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from arena.palace.cards import full_deck
from arena.palace.moves import Event
from arena.palace.rules import Rules


class CardCount:
    def __init__(self, rules: Rules, start: Mapping[str, Any]) -> None:
        self._rules = rules
        self._face_up = [Counter(player["face_up"]) for player in start["players"]]
        self._gone: Counter[int] = Counter()  # seen to leave the game
        self._open_play: tuple[int, int] | None = None  # a seat and rank that may be added to
        self.in_hand: list[Counter[int]] = [Counter() for _ in range(rules.seats)]  # at least
        self.gone_out: list[int] = []  # sides, in order
        self.forfeited: list[int] = []
        self._seats_out: list[int] = []
        self.player = 0  # the seat that laid the top card
        self.last_count = 0  # of cards that it laid

    def note(self, event: Event) -> None:
        seat = event.get("seat", 0)
        side = seat % self._rules.sides
        match event["action"]:
            case "arrange":
                row: Counter[int] = Counter(event["face_up"])
                self.in_hand[seat] = self._face_up[seat] - row
                self._face_up[seat] = row
            case "play":
                self._note_play(seat, event)
                return
            case "flip":
                self.player = seat
            case "pickup":
                self.in_hand[seat].update(event["cards"])
            case "burn":
                self._gone.update(event["cards"])
            case "out":
                self._seats_out.append(seat)
                if all(partner in self._seats_out for partner in self._seats_of(side)):
                    self.gone_out.append(side)
            case "forfeit":
                self.forfeited.append(side)
                for leaver in self._seats_of(side):
                    self._gone += self.in_hand[leaver] + self._face_up[leaver]
                    self.in_hand[leaver], self._face_up[leaver] = Counter(), Counter()
            case "draw":
                return
        self._open_play = None

    def unseen(self, seat: int, hand: bytes, pile: bytes) -> list[int]:
        """The cards that `seat` cannot place, those that left unseen with a forfeit included."""
        cards = Counter(full_deck(self._rules.decks, self._rules.jokers))
        cards -= Counter(hand + pile) + self._gone
        for other in range(self._rules.seats):
            cards -= self._face_up[other]
            if other != seat:
                cards -= self.in_hand[other]
        return list(cards.elements())

    def _note_play(self, seat: int, event: Event) -> None:
        rank, count = event["rank"], event["count"]
        if event["from"] == "face_up":
            self._face_up[seat] -= Counter({rank: count})
        elif self._open_play != (seat, rank):  # a second play is of cards that were just drawn
            self.in_hand[seat] -= Counter({rank: count})
        self.player, self.last_count = seat, count
        # After a skip the same seat may be playing a new turn, which looks just the same.
        skips = (rank, "skip") in self._rules.powers
        self._open_play = None if skips else (seat, rank)

    def _seats_of(self, side: int) -> range:
        return range(side, self._rules.seats, self._rules.sides)
