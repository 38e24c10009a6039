"""Plays as good human players advise: each piece of advice adds to a move's score."""

import json
import sys
from collections import Counter
from math import comb
from typing import Any

Json = dict[str, Any]

ACE, JOKER = 14, 15
WILD_WORTH = {"invisible": 15, "reset": 16, "burn": 17}
FAIR_CARD = 11  # Cards worth less are a burden; cards worth more are worth having.


class Tactician:
    def __init__(self, rules: Json) -> None:
        self.rules = rules
        self.powers = {int(rank): power for rank, power in rules["powers"].items()}
        self.powers[JOKER] = "invisible"
        self.deck = Counter(dict.fromkeys(range(2, ACE + 1), 4 * rules["decks"]))
        self.deck[JOKER] = 2 * rules["decks"] * rules["jokers"]
        self.burned: Counter[int] = Counter()
        self.held: list[Counter[int]] = []  # By seat: cards seen to go into that hand.

    def start(self, message: Json) -> None:
        self.burned = Counter()
        self.held = [Counter() for _ in message["players"]]

    def watch(self, event: Json) -> None:
        """Count cards: remember what has left the game, and who picked up what."""
        if event["action"] == "burn":
            self.burned.update(event["cards"])
        elif event["action"] == "pickup":
            self.held[event["seat"]].update(event["cards"])
        elif event["action"] == "play" and event["from"] == "hand":
            self.held[event["seat"]] -= Counter({event["rank"]: event["count"]})

    def choose(self, turn: Json) -> int:
        self.turn = turn
        self.unseen = self.deck - self.burned - Counter(turn["hand"] + turn["pile"])
        for seat, player in enumerate(turn["players"]):
            self.unseen -= Counter(player["face_up"])
            if seat != turn["seat"]:
                self.unseen -= self.held[seat]
        scores = [self.score(move) for move in turn["legal"]]
        return scores.index(max(scores))

    def is_wild(self, rank: int) -> bool:
        return self.powers.get(rank) in WILD_WORTH

    def worth(self, rank: int) -> int:
        if self.is_wild(rank):
            return WILD_WORTH[self.powers[rank]]
        return ACE + 2 - rank if self.turn["descending"] else rank

    def score(self, move: Json) -> float:
        if move["action"] == "arrange":
            return sum(map(self.worth, move["face_up"]))
        if move["action"] == "play":
            return self.score_play(move["rank"], move["count"])
        if move["action"] == "pickup":
            return -100
        return 0 if move["action"] == "flip" else -100

    def score_play(self, rank: int, count: int) -> float:
        worth = self.worth(rank)
        score = -worth + (count - 1) * (
            FAIR_CARD + 0.5 - worth if self.turn["draw_count"] else 15 - worth
        )
        if not self.is_wild(rank):
            score += self.chance_to_block(rank, count) * min(len(self.turn["pile"]) + count, 6)
        return score

    def chance_to_block(self, rank: int, count: int) -> float:
        turn, players = self.turn, self.turn["players"]
        seat = turn["seat"]
        for _ in players:
            seat = (seat + turn["direction"]) % len(players)
            if players[seat]["hand_count"] or players[seat]["face_down_count"]:
                break
        player = players[seat]
        if player["hand_count"]:
            known, hidden = self.held[seat], player["hand_count"] - self.held[seat].total()
        else:
            known, hidden = Counter(player["face_up"]), 0 if player["face_up"] else 1
        if any(self.worth(card) >= self.worth(rank) for card in known):
            return 0
        low = sum(n for card, n in self.unseen.items() if self.worth(card) < self.worth(rank))
        return comb(low, max(hidden, 0)) / max(comb(self.unseen.total(), max(hidden, 0)), 1)


def main() -> None:
    for line in sys.stdin:
        message = json.loads(line)
        answer = {}
        if message["type"] == "hello":
            bot = Tactician(message["rules"])
        elif message["type"] == "start":
            bot.start(message)
        elif message["type"] == "turn":
            for event in message["events"]:
                bot.watch(event)
            answer["move"] = bot.choose(message)
        if "id" in message:
            print(json.dumps({"id": message["id"], **answer}), flush=True)


if __name__ == "__main__":
    main()
