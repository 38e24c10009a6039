"""Lets `python -m arena` stand in for the `arena` script."""

from arena.cli.main import main

if __name__ == "__main__":
    main()
