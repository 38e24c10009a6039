"""Plays any legal move, each as likely as the next."""

import json
import sys

# The dice are rolled by hand: run directly, `import random` would find this very file.
dice = 0
for line in sys.stdin:
    message = json.loads(line)
    answer = {}
    if message["type"] == "start":
        dice = message["seed"]  # The same deal brings the same seed, so games repeat.
    elif message["type"] == "turn":
        dice = (dice * 6364136223846793005 + 1442695040888963407) % 2**64
        answer["move"] = (dice >> 32) % len(message["legal"])
    if "id" in message:
        print(json.dumps({"id": message["id"], **answer}), flush=True)
