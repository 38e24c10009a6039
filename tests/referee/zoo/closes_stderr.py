"""Has no log."""

import json
import os
import sys

os.close(2)
for message in map(json.loads, sys.stdin):
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": 0}), flush=True)
