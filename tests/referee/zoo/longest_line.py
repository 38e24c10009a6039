"""Pads each answer to exactly 64 KiB."""

import json
import sys

for message in map(json.loads, sys.stdin):
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": 0}).ljust(65536), flush=True)
