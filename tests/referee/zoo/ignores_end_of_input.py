"""Stays when its input ends."""

import json
import sys
import time

for message in map(json.loads, sys.stdin):
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": 0}), flush=True)
time.sleep(300)
