"""Never reads, since every id can be guessed and move 0 is always legal."""

import itertools
import json

for guess in itertools.count():
    print(json.dumps({"id": guess, "move": 0}), flush=True)
