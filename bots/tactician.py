"""Plays as good human players advise. Each piece of advice adds to a move's score."""

import json
import sys
from collections import Counter
from typing import Any

Json = dict[str, Any]

ACE, JOKER = 14, 15
WILD_WORTH = {"invisible": 15, "reset": 16, "burn": 17}
FAIR = 9  # A card that is worth less than this is a burden.


class CardCount:
    """What has left the game, and who was seen to pick up what."""

    def __init__(self, rules: Json, seats: int) -> None:
        self.in_play = Counter(dict.fromkeys(range(2, ACE + 1), 4 * rules["decks"]))
        self.in_play[JOKER] = 2 * rules["decks"] * rules["jokers"]
        self.held: list[Counter[int]] = [Counter() for _ in range(seats)]

    def watch(self, event: Json) -> None:
        if event["action"] == "burn":
            self.in_play.subtract(event["cards"])
        elif event["action"] == "pickup":
            self.held[event["seat"]].update(event["cards"])
        elif event["action"] == "play" and event["from"] == "hand":
            self.held[event["seat"]] -= Counter({event["rank"]: event["count"]})

    def unseen(self, turn: Json) -> Counter[int]:
        seen = turn["hand"] + turn["pile"]
        for seat, player in enumerate(turn["players"]):
            seen += player["face_up"]
            if seat != turn["seat"]:
                seen += self.held[seat].elements()
        return self.in_play - Counter(seen)


class Tactician:
    """Scores the moves of one turn."""

    def __init__(self, turn: Json, rules: Json, count: CardCount) -> None:
        self.turn, self.rules, self.count = turn, rules, count
        self.drawing = turn["draw_count"] > 0
        self.worth = {rank: rank for rank in range(2, JOKER + 1)}
        if turn["descending"]:
            self.worth |= {rank: ACE + 2 - rank for rank in range(2, ACE + 1)}
        for rank, power in rules["powers"].items():
            if power in WILD_WORTH:
                self.worth[int(rank)] = WILD_WORTH[power]

    def score(self, move: Json) -> float:
        if move["action"] == "arrange":  # Weak cards are safer in the hand than face up.
            return sum(self.worth[rank] for rank in move["face_up"])
        if move["action"] == "play":
            rank, copies = move["rank"], move["count"]
            return self.thrift(rank, copies) + self.attack(rank, copies) + self.shield(rank, copies)
        if move["action"] == "pickup" and self.drawing and self.turn["quiet"] < 20:
            # A harmless pile is not worth a 2 or a 10: take it, and keep them.
            return -12 - 1.8 * self.burden(self.turn["hand"])
        return 0 if move["action"] == "flip" else -100

    def burden(self, hand: list[int]) -> int:
        """The harm in picking up the pile: low ranks that this hand does not hold already."""
        return sum(max(FAIR - self.worth[rank], 0) for rank in set(self.turn["pile"]) - set(hand))

    def thrift(self, rank: int, copies: int) -> float:
        """Spend cheap cards first. While drawing, shed low cards together and high ones singly."""
        worth = self.worth[rank]
        spare_copy = 0.5 * (FAIR + 0.5 - worth) if self.drawing else 0.2 * (ACE + 0.5 - worth)
        return -worth + (copies - 1) * spare_copy

    def attack(self, rank: int, copies: int) -> float:
        """Make the next player pick up, above all once it is down to its table cards."""
        if self.worth[rank] > ACE:
            return 0
        seat = self.next_seat()
        player = self.turn["players"][seat]
        if player["hand_count"]:
            known = list(self.count.held[seat].elements())
            unknown = player["hand_count"] - len(known)
        else:
            known, unknown = player["face_up"], 0 if player["face_up"] else 1

        # A pickup hands over the card played too, and early on there is time to shed the rest.
        gain = 0.9 * (FAIR - self.worth[rank])
        gain += -5 if self.drawing else 1.5 * self.burden(known) - 2.5
        gain += 0 if player["hand_count"] else 12
        return gain * self.chance_to_block(rank, copies, known, unknown)

    def chance_to_block(self, rank: int, copies: int, known: list[int], unknown: int) -> float:
        """Goes by the wild and high cards still unseen. Multiples may have to be matched."""
        needed = 1 if self.rules["match_count"] == "off" else copies
        answers = [card for card, worth in self.worth.items() if worth >= self.worth[rank]]
        if any(known.count(card) >= needed for card in answers):
            return 0
        if needed > 1:
            return 0.9  # Hidden cards seldom come in sets.
        unseen = self.count.unseen(self.turn)
        return (1 - sum(unseen[card] for card in answers) / max(unseen.total(), 1)) ** unknown

    def shield(self, rank: int, copies: int) -> float:
        """Keep a good card in hand in front of a weak face-up card, and shed that when it fits."""
        hand, face_up = self.turn["hand"], self.turn["players"][self.turn["seat"]]["face_up"]
        if self.drawing or all(self.worth[card] >= FAIR for card in face_up):
            return 0
        if not hand:
            return 3 if self.worth[rank] < FAIR else 0
        # A burn leaves no pile to beat, so the weak card can be led.
        exposed = copies == len(hand) and not self.burns(rank, copies)
        return -2 if exposed and self.worth[rank] > FAIR else 0

    def burns(self, rank: int, copies: int) -> bool:
        pile = self.turn["pile"] if self.rules["four_burns"] == "completed" else []
        four_alike = (pile + [rank] * copies)[-4:] == [rank] * 4
        return four_alike or self.worth[rank] == WILD_WORTH["burn"]

    def next_seat(self) -> int:
        players, me, direction = self.turn["players"], self.turn["seat"], self.turn["direction"]
        seats: list[int] = [(me + step * direction) % len(players) for step in range(1, 7)]
        return next(s for s in seats if players[s]["hand_count"] or players[s]["face_down_count"])


def main() -> None:
    for line in sys.stdin:
        message = json.loads(line)
        answer = {}
        if message["type"] == "hello":
            rules = message["rules"]
        elif message["type"] == "start":
            count = CardCount(rules, len(message["players"]))
        elif message["type"] == "turn":
            for event in message["events"]:
                count.watch(event)
            scores = list(map(Tactician(message, rules, count).score, message["legal"]))
            answer["move"] = scores.index(max(scores))
        if "id" in message:
            print(json.dumps({"id": message["id"], **answer}), flush=True)


if __name__ == "__main__":
    main()
