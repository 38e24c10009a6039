"""The main figures of docs/performance.md. Needs Linux, two idle cores and a C compiler.

Usage: python -m benchmarks.performance [NAME ...]
"""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
from tabulate import tabulate

from arena.store import open_results
from benchmarks import other_games, ratings_speed, rivals
from benchmarks.measuring import ARENA, BOTS, CHECKOUT, Rows, builds, cost, field, tournament
from benchmarks.overhead import batch_start, overhead

TRIVIAL = BOTS / "lowest.c"
SLOW_BOT = """\
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        sum(range(10_000))
        print(json.dumps({"id": message["id"], "move": 0}), flush=True)
"""


def engine(scratch: Path) -> Rows:
    for build, env in builds(scratch).items():
        if build == "editable":  # its engine is the plain one too
            continue
        script = [sys.executable, str(CHECKOUT / "benchmarks" / "engine.py")]
        for mix, figure in json.loads(
            subprocess.check_output(script, env=os.environ | env)
        ).items():
            yield f"Engine, {mix}, {build}", f"{figure:.1f} µs a move"


def against_rivals(_: Path) -> Rows:
    try:
        figures = rivals.measure()
    except RuntimeError as error:
        yield "Games a second against other runners", f"not measured: {error}"
        return
    ours = figures.pop("arena")
    for name, theirs in figures.items():
        figure = (
            f"{ours.rate / theirs.rate:.0f} times; {ours.rate:.0f} against {theirs.rate:.1f}, at "
            f"{ours.turns / ours.games:.0f} and {theirs.turns / theirs.games:.0f} turns a game"
        )
        yield f"Games a second against {name}", figure


def scaling(scratch: Path) -> Rows:
    (scratch / "slow.py").write_text(SLOW_BOT)
    cases = {
        "four bots": ([TRIVIAL] * 4, 500),
        "two bots": ([TRIVIAL] * 2, 3000),
        "one slow bot of four": ([TRIVIAL] * 3 + [scratch / "slow.py"], 100),
    }
    for name, (sources, deals) in cases.items():
        bots = field(scratch / name, sources)
        tournament(bots, scratch / "warm", "--deals", 1)
        runs = sorted((_speed_ups(bots, deals) for _ in range(3)), key=lambda r: r[0] / r[1])
        ours, best = runs[1]
        figure = f"{ours / best:.0%}; {ours:.2f} times against {best:.2f}"
        yield f"Two jobs' share of two separate runs' speed-up, {name}", figure


def _speed_ups(bots: Path, deals: int) -> tuple[float, float]:
    """Of two jobs, and of two separate runs at once, over one job."""
    cores = sorted(os.sched_getaffinity(0))[:2]

    def play(*on: int) -> float:
        results = bots.with_name(f"results{on[0]}")
        return tournament(bots, results, "--deals", deals, "--jobs", len(on), cores=on).seconds

    alone, together = play(cores[0]), play(*cores)
    with ThreadPoolExecutor() as threads:
        separate = max(threads.map(play, cores))
    return alone / together, 2 * alone / separate


def growth(scratch: Path) -> Rows:
    bots = field(scratch / "bots", [TRIVIAL] * 2)
    tournament(bots, scratch / "warm", "--deals", 1)
    small, large = (tournament(bots, scratch / f"{n}", "--deals", n // 2) for n in (10**4, 10**5))
    against = "100,000 games against 10,000"
    figure = f"{large.mib / small.mib:.2f} times; {large.mib:.0f} MiB against {small.mib:.0f}"
    yield f"Peak memory, {against}", figure
    yield f"Time, {against}", f"{large.seconds / small.seconds:.1f} times"
    small, large = (cost(ARENA, "export", "--results", scratch / f"{n}") for n in (10**4, 10**5))
    figure = f"{large.mib / small.mib:.2f} times; {large.mib:.0f} MiB against {small.mib:.0f}"
    yield f"Peak memory of `export`, {against}", figure


def store(scratch: Path) -> Rows:
    spent = tournament(BOTS, scratch / "results")
    with open_results(scratch / "results") as results:
        games = results.stored_games
    size = (scratch / "results" / "arena.sqlite").stat().st_size
    yield "Store, for the shipped bots", f"{size / games:.0f} bytes a game"
    yield "`arena tournament bots/`, first builds included", f"{spent.seconds:.0f} s"


def leaderboard(scratch: Path) -> Rows:
    games = ratings_speed.fill_store(scratch, bots=30, seats=2, deals=1150)
    seconds = median(cost(ARENA, "leaderboard", "--results", scratch).seconds for _ in range(3))
    yield f"`arena leaderboard` on {games:,} games of 30 bots", f"{seconds:.1f} s"


def start_up(_: Path) -> Rows:
    pairs = [(cost(ARENA, "--help"), cost(sys.executable, "-c", "pass")) for _ in range(31)]
    ours, bare = (median(run.seconds for run in runs) * 1000 for runs in zip(*pairs, strict=True))
    figure = f"{ours / bare:.1f} times; {ours:.0f} ms against {bare:.0f}"
    yield "`arena --help` over `python -c pass`", figure


def planning(scratch: Path) -> Rows:
    for count, seats in ((1000, 2), (200, 5)):
        bots, results = field(scratch / f"{count}", [TRIVIAL] * count), scratch / f"results{count}"
        command = [ARENA, "tournament", str(bots), "--results", str(results), f"--seats={seats}"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
            assert run.stderr
            try:
                next(line for line in run.stderr if line.startswith("Building") and "done" in line)
                built = time.perf_counter()
                next(line for line in run.stderr if line.startswith("Seed"))
                while not _any_game_stored(results):
                    time.sleep(0.02)
                seconds = time.perf_counter() - built
                status = Path(f"/proc/{run.pid}/status").read_text()
            finally:
                run.send_signal(signal.SIGINT)
                run.communicate()
        mib = int(status.partition("VmHWM:")[2].split()[0]) / 1024
        measure = f"From the builds to the first stored batch, {count:,} bots at {seats} seats"
        yield measure, f"{seconds:.1f} s, in {mib:.0f} MiB"


def _any_game_stored(folder: Path) -> bool:
    with open_results(folder) as results:
        return results.stored_games > 0


MEASURES: dict[str, Callable[[Path], Rows]] = {
    "overhead": overhead,
    "batches": batch_start,
    "engine": engine,
    "rivals": against_rivals,
    "own-game": other_games.own_game,
    "connect-four": other_games.connect_four,
    "scaling": scaling,
    "growth": growth,
    "store": store,
    "leaderboard": leaderboard,
    "help": start_up,
    "planning": planning,
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(MEASURES)))
@click.option("--repeats", type=click.IntRange(1), help="Pairs of runs for overhead and batches.")
def main(names: tuple[str, ...], repeats: int | None) -> None:
    if repeats:
        MEASURES["overhead"] = partial(overhead, repeats=repeats)
        MEASURES["batches"] = partial(batch_start, repeats=repeats)
    rows = []
    for name in names or MEASURES:
        with TemporaryDirectory() as scratch, TemporaryDirectory() as cache:
            os.environ["ARENA_CACHE"] = cache
            for row in MEASURES[name](Path(scratch)):
                click.echo(": ".join(row), err=True)
                rows.append(row)
    click.echo(tabulate(rows, ["Measure", "Result"], "github"))


if __name__ == "__main__":
    main()
