"""Answers at once, and then thinks for a second."""

import json
import sys
import time

for message in map(json.loads, sys.stdin):
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": 0}), flush=True)
        until = time.process_time() + min(message["id"], 1)
        while time.process_time() < until:
            pass
