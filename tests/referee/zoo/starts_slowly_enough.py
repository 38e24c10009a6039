"""Takes longer to start than a move may, but not too long."""

import json
import sys
import time

while time.process_time() < 0.4:
    pass
for message in map(json.loads, sys.stdin):
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": 0}), flush=True)
