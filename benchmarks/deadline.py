"""How well a run keeps to `--finish-in`, how true its estimates are, and what a late bot costs.

python -m benchmarks.deadline [local] [cluster] [estimate] [latecomer]
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from typing import Any

from arena import api
from arena.store import claim_results, open_results
from arena.store.seeds import form_lineup
from arena.submissions import find_submissions
from benchmarks.loopback import loopback
from benchmarks.measuring import ARENA, BOTS, field, tournament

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


def estimates(scratch: Path) -> None:
    """One bot is a thousand times slower than the others."""
    bots = three_bots(scratch, 0.05)
    for deals in (20, 100):
        estimate(bots, scratch / str(deals), deals)


def estimate(bots: Path, results: Path, deals: int) -> None:
    said: list[tuple[float, float]] = []

    def note(news: api.Progress) -> None:
        if news.text == "Playing" and news.outlook.startswith("ETA"):
            _, number, unit = news.outlook.partition(",")[0].split()
            said.append((time.monotonic(), float(number) * UNITS[unit]))

    began = time.monotonic()
    api.tournament(bots, results=results, deals=deals, on_progress=note)
    ended = time.monotonic()
    ratios = [eta / (ended - at) for at, eta in said if began + 60 < at < ended - 30]
    print(
        f"--deals {deals} took {ended - began:.0f} s. From the first minute to the last 30 s, the "
        f"estimate was {min(ratios):.2f} to {max(ratios):.2f} times the time that was left."
    )


def latecomer(scratch: Path) -> None:
    for deals in (1, 10, 100):
        bots, results = ladder(scratch / str(deals), deals)
        shutil.copy(BOTS / "lowest.c", bots / "late.c")
        started = time.monotonic()
        command = [ARENA, "tournament", str(bots), f"--results={results}", f"--deals={deals}"]
        pipes: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, text=True, **pipes) as run:
            said = {line.split()[0]: time.monotonic() for line in run.stderr or ()}
        taken, playing = time.monotonic() - started, said["Playing:"] - said["Seed"]
        print(
            f"A 201st bot at --deals {deals}: {playing:.1f} s for its games, "
            f"and {taken - playing:.1f} s more"
        )


def ladder(folder: Path, deals: int) -> tuple[Path, Path]:
    """Of 200 bots. To save hours, the games of one pair are copied to all the others."""
    folder.mkdir()
    bots, results = field(folder / "bots", [BOTS / "lowest.c"] * 200), folder / "results"
    api.tournament(sorted(bots.iterdir())[:2], results=folder / "pair", deals=deals)
    with open_results(folder / "pair") as pair:
        config, played, (model, _) = pair.config, list(pair.batches()), pair.entrants
    versions = {bot.name: bot.version for bot in find_submissions(bots, {".c"})}
    with claim_results(results) as store:
        with store.transaction():
            store.create(config)
            store.set_entrants({model._replace(name=n, version=v): "" for n, v in versions.items()})
            store.add_run(deals, 0, 0)
        store.begin_playing()
        for names in combinations(versions, 2):
            lineup, _ = form_lineup(config.seed, {name: versions[name] for name in names})
            for batch in played:
                store.add_batch(batch._replace(lineup=lineup))
    api.tournament(bots, results=results, deals=deals)  # which builds them, and plays nothing
    return bots, results


MEASURES: dict[str, Callable[[Path], None]] = {
    "local": deadlines,
    "cluster": cluster,
    "estimate": estimates,
    "latecomer": latecomer,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or MEASURES:
        with tempfile.TemporaryDirectory() as folder:
            MEASURES[name](Path(folder))
