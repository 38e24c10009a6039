"""What it costs to read results, against another install of arena. Needs Linux and a C compiler.

Usage: python -m benchmarks.reading OTHER_ARENA
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.standings import compute_standings
from arena.standings.history import keep_standings
from arena.store import claim_results
from benchmarks.measuring import ARENA, BOTS, field, tournament
from benchmarks.publish import build_store, record_models
from benchmarks.starts import run

GAMES = "from arena import api\nfor game in api.Results().games(): pass"
STORES = ("rank_order.py", 1000), ("lowest.c", 6000)  # short games, and long ones
# Bots and deals that give about 20,000 games and 270,000: in long batches, and in short ones.
SIZES = ((21, 50), (31, 300)), ((82, 3), (300, 3))


def least(folder: Path, *command: str) -> tuple[float, float]:
    """Seconds of CPU and on the clock, in the best of three runs."""
    runs = []
    for _ in range(3):
        began = time.perf_counter()
        runs.append((run(folder, *command)[0], time.perf_counter() - began))
    return min(runs)


def whole_store(folder: Path, other: str) -> None:
    for number, (bot, deals) in enumerate(STORES):
        (event := folder / str(number)).mkdir()
        tournament(field(event / "bots", [BOTS / bot] * 5), event / "results", "--deals", deals)
        for job in "verify", "export", "Results.games()":
            figures = []
            for arena in other, ARENA:
                python = str(Path(arena).with_name("python"))
                command = [arena, job] if job.isalpha() else [python, "-c", GAMES]
                taken = least(event, "sh", "-c", '"$@" > /dev/null', "sh", *command)
                figures.append("{:.2f} s of CPU and {:.2f} s in all".format(*taken))
            print(f"{job}, {20 * deals:,} games of {bot}: {figures[1]}, against {figures[0]}")


def glances(folder: Path, other: str) -> None:
    recorded = record_models(folder)
    for sizes in SIZES:
        costs: dict[tuple[str, str], list[float]] = {}
        for bots, deals in sizes:
            (event := folder / f"{bots}x{deals}").mkdir()
            build_store(recorded, event / "results", bots, deals)
            with claim_results(event / "results") as store:
                keep_standings(store, store.runs[-1], compute_standings(store))
                game = next(store.games()).id
            for command in ["replay", game], ["games"], ["history"]:
                for arena in ARENA, other:
                    seconds, _ = least(event, arena, *command)
                    costs.setdefault((command[0], arena), []).append(seconds)
        for (job, arena), (small, large) in costs.items():
            print(f"{job} of {sizes}, {arena}: {small:.2f} s, then {large / small:.2f} times that")


if __name__ == "__main__":
    for measure in whole_store, glances:
        with TemporaryDirectory() as scratch:
            measure(Path(scratch), str(Path(sys.argv[1]).absolute()))
