"""Sheds its cards from the lowest rank up, and spends a wild card only when it must."""

import json
import sys
from typing import Any

Json = dict[str, Any]

QUEEN, JOKER = 12, 15
WILD_WORTH = {"invisible": 16, "reset": 17, "burn": 18}


def worth(rank: int, rules: Json) -> int:
    """An ordinary card is worth its rank. Above the ace come the joker, the 2 and the 10."""
    return WILD_WORTH.get(rules["powers"].get(str(rank)), rank)


def completes_four(play: Json, pile: list[int], rules: Json) -> bool:
    missing: int = 4 - play["count"]
    if missing <= 0:
        return True
    return rules["four_burns"] == "completed" and pile[-missing:] == [play["rank"]] * missing


def choose(turn: Json, rules: Json) -> Json:
    legal: list[Json] = turn["legal"]
    if turn["phase"] == "arrange":
        return max(legal, key=lambda move: sum(worth(rank, rules) for rank in move["face_up"]))

    plays = [move for move in legal if move["action"] == "play"]
    if not plays:
        return legal[0]  # A flip, if there is one: "pickup" and "pass" are listed last.

    rank = min((play["rank"] for play in plays), key=lambda rank: worth(rank, rules))
    copies = [play for play in plays if play["rank"] == rank]
    fewest, most = copies[0], copies[-1]
    if worth(rank, rules) >= JOKER:
        return fewest
    if rank >= QUEEN and turn["draw_count"] and not completes_four(most, turn["pile"], rules):
        return fewest
    return most


def main() -> None:
    rules: Json = {}
    for line in sys.stdin:
        message = json.loads(line)
        answer = {}
        if message["type"] == "hello":
            rules = message["rules"]
        elif message["type"] == "turn":
            answer["move"] = message["legal"].index(choose(message, rules))
        if "id" in message:
            print(json.dumps({"id": message["id"], **answer}), flush=True)


if __name__ == "__main__":
    main()
