"""Tries to write in its own folder, and carries on when that fails."""

import contextlib
import json
import os
import sys

with contextlib.suppress(OSError):
    os.mkdir("notes")
for message in map(json.loads, sys.stdin):
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": 0}), flush=True)
