"""Gives an illegal move in about half its games, as its seed decides."""

import json
import sys

move = 0
for message in map(json.loads, sys.stdin):
    if message["type"] == "start":
        move = -(message["seed"] % 2)
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": move}), flush=True)
