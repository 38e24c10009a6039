"""Gives an illegal move once it is on its face-down cards and ahead of everyone."""

import json
import sys

for message in map(json.loads, sys.stdin):
    move = 0
    if message["type"] == "turn" and message["legal"][0]["action"] == "flip":
        held = [
            p["hand_count"] + len(p["face_up"]) + p["face_down_count"] for p in message["players"]
        ]
        if held.pop(message["seat"]) < min(held):
            move = -1
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": move}), flush=True)
