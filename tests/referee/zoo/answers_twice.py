"""Repeats its answer to every turn."""

import json
import sys

for message in map(json.loads, sys.stdin):
    if "id" in message:
        for _ in range(2 if message["id"] else 1):
            print(json.dumps({"id": message["id"], "move": 0}), flush=True)
