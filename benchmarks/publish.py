"""Time and size of `arena publish` for a large class: python -m benchmarks.publish

The shipped bots play a short real tournament. Each of many made-up entrants then stands in for one
of them, and is given copies of its recorded batches, so the store is full of real games in seconds.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import combinations
from pathlib import Path

from arena.reference_bots import reference_bots_folder
from arena.store import Entrant, Lineup, Run, StoredBatch, claim_results, open_results
from arena.tournament.batches import spans
from arena.tournament.seeds import form_lineup
from arena.version import VERSION

ARENA = [sys.executable, "-m", "arena"]
MODELS = ("tactician.py", "rank_order.py", "lowest.c")
DEALS = 100
TARGET_SECONDS, TARGET_MB = 15, 30


def record_models(folder: Path) -> Path:
    """Each model plays under two names, so that there are games against its own kind."""
    bots = folder / "bots"
    bots.mkdir()
    for model in MODELS:
        for copy in "ab":
            shutil.copy(reference_bots_folder() / model, bots / f"{copy}-{model}")
    command = [*ARENA, "tournament", "bots", "--deals", str(DEALS), "--seed", "publish" * 4]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "results"


def build_store(recorded: Path, folder: Path, bots: int) -> None:
    with open_results(recorded) as results:
        event = results.event
        by_models: defaultdict[tuple[str, ...], list[list[StoredBatch]]] = defaultdict(list)
        for lineup in results.lineups():
            by_models[tuple(name[2:] for name in lineup.bots)].append([*results.batches_of(lineup)])

    dice = random.Random(0)
    stems = [Path(model).stem for model in MODELS]
    models = {f"entrant_{number:02}": dice.choice(stems) for number in range(bots)}
    versions = {name: dice.randbytes(32).hex() for name in models}
    entrants = [Entrant(n, versions[n], f"Team {n[-2:]}", "ok", None, "python") for n in models]
    pairs = list(combinations(models, 2))
    with claim_results(folder) as store:
        with store.transaction():
            store.found(event)
            store.enter(dict.fromkeys(entrants, ""))
            store.add_run(
                Run("2000-01-01T00:00:00Z", VERSION, DEALS, len(pairs), len(pairs) * DEALS * 2)
            )
        store.begin_playing()
        for pair in pairs:
            lineup, _ = form_lineup(event.seed, {name: versions[name] for name in pair})
            if tuple(models[name] for name in lineup.bots) not in by_models:
                lineup = Lineup(lineup.id, lineup.bots[::-1], lineup.versions[::-1])
            recordings = by_models[tuple(models[name] for name in lineup.bots)]
            for span in spans(DEALS):
                for batch in dice.choice(recordings):
                    if batch.first_deal == span.start:
                        store.add_batch(batch._replace(lineup=lineup))


def measure(results: Path, site: Path) -> None:
    started = time.perf_counter()
    process = subprocess.Popen([*ARENA, "publish", site, "--results", results])
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit("arena publish failed")
    files = [path.stat() for path in site.rglob("*") if path.is_file()]
    size, on_disk = sum(f.st_size for f in files), sum(f.st_blocks * 512 for f in files)
    print(
        f"  time        {seconds:.1f} s (CPU {usage.ru_utime + usage.ru_stime:.1f} s); target {TARGET_SECONDS} s"
    )
    print(
        f"  size        {size / 1e6:.1f} MB ({on_disk / 1e6:.1f} MB on disk); target {TARGET_MB} MB"
    )
    print(f"  front page  {(site / 'index.html').stat().st_size / 1e3:.0f} kB")
    print(f"  peak memory {usage.ru_maxrss / 1024:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=60)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in DIR, and leave it")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        build_store(record_models(folder), folder / "class", arguments.bots)
        for title in ("A new site", "Replacing it"):
            print(title, flush=True)
            measure(folder / "class", folder / "site")


if __name__ == "__main__":
    main()
