"""Writes each answer one byte at a time."""

import json
import os
import sys

for message in map(json.loads, sys.stdin):
    if "id" in message:
        for letter in json.dumps({"id": message["id"], "move": 0}) + "\n":
            os.write(1, letter.encode())
