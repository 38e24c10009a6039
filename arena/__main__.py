"""Lets `python -m arena` stand in for the `arena` script."""

import os
import sys

if __name__ == "__main__":
    # -m puts the current folder first, where a hand-in's random.py would pass for the library.
    if not sys.flags.safe_path and sys.path[0] != os.path.dirname(os.path.dirname(__file__)):
        del sys.path[0]
    from arena.cli.main import main

    main()
