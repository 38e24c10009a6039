import json
import sys

for message in map(json.loads, sys.stdin):
    if "id" in message:
        move = -1 if message["id"] == 100 else 0
        print(json.dumps({"id": message["id"], "move": move}), flush=True)
