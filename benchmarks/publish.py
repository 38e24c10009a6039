"""Time and size of `arena publish` for a large class: python -m benchmarks.publish

The shipped bots play a short real tournament. Each of many made-up entrants then stands in for one
of them, and is given copies of its recorded batches, so the store is full of real games in seconds.
"""

import random
import shutil
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

from tabulate import tabulate

from arena.store import Entrant, Lineup, StoredBatch, claim_results, open_results
from arena.store.seeds import form_lineup
from arena.tournament.batches import spans
from benchmarks.measuring import ARENA, BOTS, cost, tournament

MODELS = ("tactician.py", "rank_order.py", "lowest.c")
ENTRANTS = 60
DEALS = 100


def record_models(folder: Path) -> Path:
    """Each model plays under two names, so that there are games against its own kind."""
    bots = folder / "bots"
    bots.mkdir()
    for model in MODELS:
        for copy in "ab":
            shutil.copy(BOTS / model, bots / f"{copy}-{model}")
    tournament(bots, folder / "results", "--deals", DEALS)
    return folder / "results"


def build_store(recorded: Path, folder: Path) -> int:
    """Returns the number of games."""
    with open_results(recorded) as results:
        event = results.config
        by_models: defaultdict[tuple[str, ...], list[list[StoredBatch]]] = defaultdict(list)
        for lineup in results.lineups():
            by_models[tuple(name[2:] for name in lineup.bots)].append([*results.batches_of(lineup)])

    dice = random.Random(0)
    stems = [Path(model).stem for model in MODELS]
    models = {f"entrant_{number:02}": dice.choice(stems) for number in range(ENTRANTS)}
    versions = {name: dice.randbytes(32).hex() for name in models}
    entrants = [Entrant(n, versions[n], f"Team {n[-2:]}", "ok", None, "python") for n in models]
    pairs = list(combinations(models, 2))
    with claim_results(folder) as store:
        with store.transaction():
            store.create(event)
            store.set_entrants(dict.fromkeys(entrants, ""))
            store.add_run(DEALS, len(pairs), len(pairs) * DEALS * 2)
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
        return store.stored_games


def measure(results: Path, site: Path) -> tuple[float, ...]:
    taken = cost(ARENA, "publish", site, "--results", results)
    files = [path.stat() for path in site.rglob("*") if path.is_file()]
    size, on_disk = sum(f.st_size for f in files), sum(f.st_blocks * 512 for f in files)
    front_page = (site / "index.html").stat().st_size
    return taken.seconds, size / 1e6, on_disk / 1e6, front_page / 1e3, taken.mib


def main() -> None:
    with TemporaryDirectory() as scratch:
        results, site = Path(scratch, "class"), Path(scratch, "site")
        games = build_store(record_models(Path(scratch)), results)
        rows = [(title, *measure(results, site)) for title in ("A new site", "Replacing it")]
        replays = len(list(site.glob("replays/*")))
    print(f"{ENTRANTS} bots, {games:,} games, {replays:,} replays. Target: under 15 s and 30 MB.")
    headers = ["", "Seconds", "Site, MB", "On disk, MB", "Front page, kB", "Peak memory, MiB"]
    print(tabulate(rows, headers, "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
