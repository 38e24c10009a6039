"""Writes a byte-order mark, CRLF, blank lines, spaces and fields of its own."""

import json
import sys

for message in map(json.loads, sys.stdin):
    if "id" in message:
        answer = json.dumps({"why": ["é", {"id": None}], "move": 0, "id": message["id"]})
        print(f"\r\n \n\ufeff {answer}\t\r\n", flush=True)
