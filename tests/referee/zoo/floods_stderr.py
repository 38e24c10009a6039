"""Logs far more than a pipe holds, with escape codes in it."""

import json
import sys

for message in map(json.loads, sys.stdin):
    if message["type"] != "turn" or message["id"] % 20 == 1:
        sys.stderr.write("\x1b[2J flood\n" * 200_000)
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": 0}), flush=True)
