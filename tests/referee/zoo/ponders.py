"""Answers at once, while a child thinks all the time."""

import json
import os
import sys
import time

if os.fork() == 0:
    while time.process_time() < 60:
        pass
    os._exit(0)
for message in map(json.loads, sys.stdin):
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": 0}), flush=True)
