"""How well a run keeps to `--finish-in`, how true its estimates are, and what a late bot costs.

python -m benchmarks.deadline [local] [cluster] [estimate] [latecomer]
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from arena import api
from benchmarks.loopback import loopback
from benchmarks.measuring import ARENA, BOTS, cost, field, tournament

SLOW_BOT = """
import json, sys, time
for line in sys.stdin:
    message = json.loads(line)
    time.sleep({} * ("legal" in message))
    if "id" in message:
        print(json.dumps({{"id": message["id"], "move": 0}}), flush=True)
"""
UNITS = {"s": 1, "minutes": 60, "hours": 3600}


def three_bots(scratch: Path, seconds_a_move: float) -> Path:
    bots = field(scratch / f"bots-{seconds_a_move}", [BOTS / "rank_order.py", BOTS / "lowest.c"])
    (bots / "slow.py").write_text(SLOW_BOT.format(seconds_a_move))
    return bots


def deadlines(scratch: Path, *flags: str) -> None:
    for seconds_a_move, allowed in ((0, 60), (0.01, 60), (0.05, 180)):
        results = scratch / "results"
        taken = tournament(
            three_bots(scratch, seconds_a_move), results, "--finish-in", allowed, *flags
        )
        deals = api.Results(results).history()["runs"][-1]["deals"]
        print(
            f"--finish-in {allowed}s, one bot at {seconds_a_move} s a move: "
            f"{taken.seconds:.1f} s ({taken.seconds / allowed:.0%}), {deals:,} deals"
        )


def cluster(scratch: Path) -> None:
    with loopback(scratch / "dask") as dask:
        dask.start_scheduler()
        dask.start_worker(threads=2)
        deadlines(scratch, "--cluster", dask.address)


def estimate(scratch: Path) -> None:
    """One bot is a thousand times slower than the others."""
    said: list[tuple[float, float]] = []

    def note(news: api.Progress) -> None:
        if news.text == "Playing" and news.outlook.startswith("ETA"):
            _, number, unit = news.outlook.partition(",")[0].split()
            said.append((time.monotonic(), float(number) * UNITS[unit]))

    began = time.monotonic()
    api.tournament(three_bots(scratch, 0.05), results=scratch / "results", on_progress=note)
    ended = time.monotonic()
    ratios = [eta / (ended - at) for at, eta in said if began + 60 < at < ended - 30]
    print(
        f"A run of {ended - began:.0f} s. From its first minute to its last 30 s, the estimate was "
        f"{min(ratios):.2f} to {max(ratios):.2f} times the time that was left."
    )


def latecomer(scratch: Path) -> None:
    """The ladder has one deal for each pair, so that the new bot's own games hide nothing."""
    bots, results = field(scratch / "bots", [BOTS / "lowest.c"] * 200), scratch / "results"
    tournament(bots, results, "--deals", 1)
    shutil.copy(BOTS / "lowest.c", bots / "late.c")
    again = [ARENA, "tournament", bots, "--results", results, "--deals", 1]
    added, idle = cost(*again).seconds, cost(*again).seconds
    print(f"Adding a bot to 200: {added:.1f} s. A run with nothing to play: {idle:.1f} s.")


MEASURES: dict[str, Callable[[Path], None]] = {
    "local": deadlines,
    "cluster": cluster,
    "estimate": estimate,
    "latecomer": latecomer,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or MEASURES:
        with tempfile.TemporaryDirectory() as folder:
            MEASURES[name](Path(folder))
