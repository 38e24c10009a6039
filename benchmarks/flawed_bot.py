"""A bot that plays by rank order, but for the one flaw that the variable FLAW names."""

import json
import os
import sys
from typing import Any

Json = dict[str, Any]

FLAW = os.environ.get("FLAW")
WORTH = {15: 15, 2: 16, 10: 17}  # the joker, and the ranks with a power under the standard rules


def worth(rank: int) -> int:
    return WORTH.get(rank, rank)


def arrangement(legal: list[Json]) -> Json:
    ranked = sorted(legal, key=lambda move: -sum(map(worth, move["face_up"])))
    return ranked[{"worst_up": -1, "middling_up": len(ranked) // 2}.get(FLAW or "", 0)]


def choose(turn: Json) -> Json:
    legal: list[Json] = turn["legal"]
    if turn["phase"] == "arrange":
        return arrangement(legal)
    ranks = sorted({move["rank"] for move in legal if move["action"] == "play"}, key=worth)
    if not ranks:
        return legal[0]
    plain, rank = [one for one in ranks if one not in WORTH], ranks[0]
    if FLAW == "spends_powers" and ranks[-1] in WORTH:
        rank = ranks[len(plain)]
    elif FLAW == "highest" and plain:
        rank = plain[-1]
    elif FLAW == "second_lowest" and plain[1:]:
        rank = plain[1]
    if FLAW == "hoards_powers" and not plain and turn["pile"]:
        return legal[-1]
    if FLAW == "grabs_piles" and 0 < len(turn["pile"]) <= 2 and turn["draw_count"]:
        return legal[-1]
    copies = [move for move in legal if move.get("rank") == rank]
    is_precious = rank in WORTH or (rank >= 12 and turn["draw_count"])
    return copies[0 if is_precious or FLAW == "one_at_a_time" else -1]


for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        move = message["legal"].index(choose(message)) if "legal" in message else 0
        print(json.dumps({"id": message["id"], "move": move}), flush=True)
