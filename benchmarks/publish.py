"""Time and size of `arena publish` for a class and a large course: python -m benchmarks.publish

The shipped bots play a short real tournament. Each of many made-up entrants then stands in for one
of them, and is given copies of its recorded games, so the store is full of real games in seconds.

With the path of another install's arena, it compares the CPU time of publishing again instead.
"""

import random
import shutil
import sqlite3
import sys
from collections import defaultdict
from contextlib import closing
from itertools import combinations, count
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from tabulate import tabulate

from arena.scheduling.batches import FIRST_BATCH_DEALS, spans
from arena.store import Entrant, Lineup, Results, StoredBatch, claim_results, open_results
from arena.store.schema import FILE_NAME, insert
from arena.store.seeds import form_lineup
from benchmarks.measuring import ARENA, BOTS, cost, tournament
from benchmarks.starts import run

MODELS = ("tactician.py", "rank_order.py", "lowest.c")
RECORDED_DEALS = 100
FIELDS = ((60, 100), (700, 1))  # bots and deals


def record_models(folder: Path) -> Path:
    """Each model plays under two names, so that there are games against its own kind."""
    bots = folder / "bots"
    bots.mkdir()
    for model in MODELS:
        for copy in "ab":
            shutil.copy(BOTS / model, bots / f"{copy}-{model}")
    tournament(bots, folder / "results", "--deals", RECORDED_DEALS)
    return folder / "results"


def recordings(results: Results, length: int) -> dict[tuple[str, ...], list[list[StoredBatch]]]:
    """For each pair of models, runs of `length` deals: a batch for each rotation."""
    runs = defaultdict(list)
    for lineup in results.lineups():
        batches = [batch for batch in results.batches_of(lineup) if batch.first_deal == 0]
        played = [(batch, batch.records(), batch.spending()) for batch in batches]
        for start in range(0, FIRST_BATCH_DEALS - length + 1, length):
            cut = slice(start, start + length)
            runs[tuple(name[2:] for name in lineup.bots)].append(
                [
                    StoredBatch.pack(lineup, b.rotation, 0, b.sandbox, records[cut], usage, [])
                    for b, records, usage in played
                ]
            )
    return runs


def build_store(recorded: Path, folder: Path, bots: int, deals: int) -> int:
    """Returns the number of games."""
    with open_results(recorded) as results:
        config, runs = results.config, recordings(results, min(deals, FIRST_BATCH_DEALS))

    dice = random.Random(0)
    stems = [Path(model).stem for model in MODELS]
    models = {f"cs101_hw3_team{number:03}": dice.choice(stems) for number in range(bots)}
    versions = {name: dice.randbytes(32).hex() for name in models}
    entrants = [Entrant(n, versions[n], f"Team {n[-3:]}", "ok", None, "python") for n in models]
    pairs = list(combinations(models, 2))
    games = len(pairs) * deals * 2
    with claim_results(folder) as store, store.transaction():
        store.create(config)
        store.set_entrants(dict.fromkeys(entrants, ""))
        added = store.add_run(deals, len(pairs), games)

    # In one transaction: `add_batch` takes one for each batch, which would be minutes in all.
    with closing(sqlite3.connect(folder / FILE_NAME)) as database, database:
        ids = count(1)
        for pair in pairs:
            lineup, _ = form_lineup(config.seed, {name: versions[name] for name in pair})
            if tuple(models[name] for name in lineup.bots) not in runs:
                lineup = Lineup(lineup.id, lineup.bots[::-1], lineup.versions[::-1])
            names = (msgspec.json.encode(column).decode() for column in lineup[1:])
            insert(database, "lineups", lineup.id, added.stage, *names)
            for span in spans(deals):
                for batch in dice.choice(runs[tuple(models[name] for name in lineup.bots)]):
                    row = batch._replace(first_deal=span.start)[1:-1]
                    insert(database, "batches", next(ids), added.id, lineup.id, *row)
    return games


def measure(results: Path, site: Path) -> dict[str, float]:
    taken = cost(ARENA, "publish", site, "--results", results)
    return {
        "Seconds": taken.seconds,
        "Site, MB": sum(path.stat().st_size for path in site.rglob("*") if path.is_file()) / 1e6,
        "head-to-head.csv, MB": (site / "head-to-head.csv").stat().st_size / 1e6,
        "Front page, kB": (site / "index.html").stat().st_size / 1e3,
        "Peak memory, MiB": taken.mib,
        "Replays": len(list(site.glob("replays/*"))),
    }


def publish_again(arena: str, results: Path) -> dict[str, float]:
    """The CPU seconds of each step. A bot that is let back in stands for a late one."""
    with TemporaryDirectory() as scratch:
        shutil.copytree(results, Path(scratch, "results"))

        def seconds(*words: str) -> float:
            return run(Path(scratch), arena, *words)[0]

        seconds("exclude", "cs101_hw3_team007", "--reason", "late")
        taken = {step: seconds("publish", "site") for step in ("first", "nothing new")}
        seconds("exclude", "cs101_hw3_team007", "--undo")
        return taken | {"a late bot": seconds("publish", "site")}


def main() -> None:
    rows: list[dict[str, object]] = []
    with TemporaryDirectory() as scratch:
        recorded = record_models(Path(scratch))
        for bots, deals in FIELDS:
            results, site = Path(scratch, f"results{bots}"), Path(scratch, f"site{bots}")
            games = build_store(recorded, results, bots, deals)
            row = {"Bots": bots, "Games": games}
            if len(sys.argv) == 1:
                rows.append({**row, **measure(results, site)})
                continue
            before, now = (publish_again(arena, results) for arena in (sys.argv[1], ARENA))
            for step in now:
                taken = {"Other, s": before[step], "This, s": now[step]}
                rows.append({**row, "Step": step, **taken, "Times less": before[step] / now[step]})
    print(tabulate(rows, "keys", "github", floatfmt=".1f", intfmt=","))


if __name__ == "__main__":
    main()
