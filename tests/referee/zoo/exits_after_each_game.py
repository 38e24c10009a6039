"""Takes the end of a game for the end of its work."""

import json
import sys

for message in map(json.loads, sys.stdin):
    if message["type"] == "end":
        break
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": 0}), flush=True)
