"""Time and memory of `arena leaderboard` on large stores.

Usage: python -m benchmarks.ratings_speed [BOTS SEATS DEALS]
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
from tabulate import tabulate

from arena.catalogue import typed_rules
from arena.limits import Limits
from arena.records import UsageTotals
from arena.scheduling.batches import spans
from arena.scheduling.lineups import choose_lineups
from arena.store import StoredBatch, TournamentConfig, claim_results
from arena.store.seeds import commitment, form_lineup
from benchmarks.measuring import ARENA, cost
from benchmarks.ratings_fields import entrant, evenly_skilled, modelled, tally

SEED = "benchmark"
BYTES_A_GAME = 150  # filler where the moves would be, which the leaderboard has to step over
REPEATS = 3
# Bots, seats and deals.
CASES = [(30, 2, 1150), (30, 5, 400), (2, 2, 5000), (2, 2, 50_000), (200, 2, 25)]


def fill_store(folder: Path, bots: int, seats: int, deals: int) -> int:
    """Stores simulated outcomes in batches as a tournament would, and returns how many games."""
    skills, dice = evenly_skilled(bots, 8), np.random.default_rng(0)
    lineups = choose_lineups(list(skills), seats, 500, SEED)
    games = len(lineups) * seats * deals
    spending = msgspec.msgpack.encode([UsageTotals(1000, 0.1)] * seats)
    with claim_results(folder) as store:
        with store.transaction():
            store.create(
                TournamentConfig(
                    typed_rules("standard", {"seats": seats}),
                    Limits(),
                    "off",
                    SEED,
                    commitment(SEED),
                )
            )
            store.set_entrants({entrant(name): "" for name in skills})
            store.add_run(deals, len(lineups), games)
        store.begin_playing()
        for span in spans(deals):
            for names in lineups:
                lineup, _ = form_lineup(SEED, {name: name for name in names})
                (rotations,) = modelled(skills, [lineup.bots], len(span), dice).values()
                for rotation, places in enumerate(rotations):
                    played = tally(lineup.bots, rotation, span.start, places)
                    header = (lineup, rotation, span.start, len(span), "off")
                    outcomes = (played.places, played.stalled, played.faulted)
                    moves = os.urandom(BYTES_A_GAME * len(span))
                    store.add_batch(StoredBatch(*header, *outcomes, spending, b"", moves))
    return games


def main() -> None:
    rows = []
    for bots, seats, deals in [tuple(map(int, sys.argv[1:]))] if sys.argv[1:] else CASES:
        with TemporaryDirectory() as folder:
            games = fill_store(Path(folder), bots, seats, deals)
            costs = [cost(ARENA, "leaderboard", "--results", folder) for _ in range(REPEATS)]
            rows.append((bots, seats, games, *min(costs)))
    headers = ["Bots", "Seats", "Games", "Seconds", "Peak MiB"]
    print(tabulate(rows, headers, "github", intfmt=",", floatfmt=".2f"))


if __name__ == "__main__":
    main()
