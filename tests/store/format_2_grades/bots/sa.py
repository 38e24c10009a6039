# The baseline's twin, for the second assignment.
import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": 0}), flush=True)
