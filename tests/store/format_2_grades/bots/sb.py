import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "turn":
        sys.exit(1)
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": 0}), flush=True)
