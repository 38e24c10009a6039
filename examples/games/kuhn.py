"""Kuhn poker has three cards: 1, 2 and 3. Each player is dealt one, and stakes a chip.

In turn they pass, or bet one more chip. Passing after a bet gives up the hand. If both pass or
both bet, the higher card wins it.

They take turns to begin a hand. Whoever has more chips after the last hand wins.
"""

from random import Random
from typing import Any


class Game:
    TITLE = "Kuhn poker"
    SEATS = 2
    SETTINGS = {"hands": 10}
    PUBLIC_MOVES = True  # only the cards are secret

    def __init__(self, rules: dict[str, Any], seed: str) -> None:
        self.dice, self.hands_left, self.chips = Random(seed), rules["hands"], [0, 0]
        self.legal = ["pass", "bet"]
        self.deal()

    def deal(self) -> None:
        self.cards, self.seat = self.dice.sample([1, 2, 3], 2), self.hands_left % 2
        self.said: list[str] = []

    def apply(self, index: int) -> None:
        self.said.append(self.legal[index])
        self.seat = 1 - self.seat
        if len(self.said) < 2 or self.said == ["pass", "bet"]:
            return
        gave_up = self.said[-2:] == ["bet", "pass"]
        winner = self.seat if gave_up else self.cards.index(max(self.cards))
        stake = 2 if self.said[-1] == "bet" else 1
        self.chips[winner] += stake
        self.chips[1 - winner] -= stake
        self.hands_left -= 1
        if self.hands_left > 0:
            self.deal()
        else:
            self.legal, self.places = [], [2 if own < 0 else 1 for own in self.chips]

    def view(self, seat: int) -> dict[str, Any]:
        own = {"card": self.cards[seat], "chips": self.chips[seat]}
        return own | {"said": self.said, "hands_left": self.hands_left}
