import json
import sys

for message in map(json.loads, sys.stdin):
    if "id" in message:
        move = min(1, len(message.get("legal", [])) - 2)
        print(json.dumps({"id": message["id"], "move": move}), flush=True)
