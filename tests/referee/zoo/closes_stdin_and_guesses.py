"""Closes its input, and answers what it has not been asked."""

import itertools
import json
import os

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
os.close(0)
for guess in itertools.count(1):
    print(json.dumps({"id": guess, "move": 0}), flush=True)
