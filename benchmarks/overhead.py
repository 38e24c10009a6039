"""What a turn and the start of a batch cost in a whole tournament."""

import os
import select
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from arena.cores import on_one_core
from arena.store import open_results
from benchmarks.measuring import ARENA, BOTS, Rows, builds, field, tournament

GAMES = 2000
LARGE_FIELD = 30
MORE_DEALS = 5
FLOOR_TURNS = 200_000
LINE = b'{"type":"turn","id":7,"padding":"'.ljust(447, b"x") + b'"}\n'


def floor(program: Path, line: bytes = LINE) -> float:
    """Seconds a turn for a bare loop that writes, polls and reads, to two bots in turn."""
    with ExitStack() as running:
        ends = []
        for _ in range(2):
            bot = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            running.enter_context(bot)
            assert bot.stdin
            assert bot.stdout
            poller = select.poll()
            poller.register(bot.stdout, select.POLLIN)
            ends.append((bot.stdin.fileno(), poller.poll, bot.stdout.fileno()))
        write, read = os.write, os.read
        started = time.perf_counter()
        for stdin, poll, stdout in ends * (FLOOR_TURNS // 2):
            write(stdin, line)
            poll(1000)
            read(stdout, 256)
        return (time.perf_counter() - started) / FLOOR_TURNS


def overhead(scratch: Path, repeats: int = 5) -> Rows:
    bots, results = field(scratch / "bots", [BOTS / "lowest.c"] * 2), scratch / "results"
    subprocess.run(["cc", "-O2", "-o", scratch / "lowest", BOTS / "lowest.c"], check=True)
    for build, env in builds(scratch).items():
        tournament(bots, results, "--deals", 1, env=env)  # builds the bots
        turns, floors = [], []
        with on_one_core():
            for _ in range(repeats):
                floors.append(floor(scratch / "lowest"))
                spent = tournament(bots, results, "--deals", GAMES // 2, "--jobs", 1, env=env)
                with open_results(results) as stored:
                    usage = (used for tally in stored.tallies() for used in tally.usage)
                    turns.append(spent.seconds / sum(used.turns for used in usage))
        ratios = sorted(turn / least for turn, least in zip(turns, floors, strict=True))
        yield (
            f"Time a turn over the floor, {build}",
            f"{median(ratios):.2f} times ({ratios[0]:.2f} to {ratios[-1]:.2f}); "
            f"{median(turns) * 1e6:.1f} µs against {median(floors) * 1e6:.1f}",
        )


def batch_start(scratch: Path, repeats: int = 5) -> Rows:
    """Set ARENA_RELEASE to the `arena` command of another install to compare with that too."""
    bots = field(scratch / "bots", [BOTS / "lowest.c"] * LARGE_FIELD)
    pair = field(scratch / "pair", [BOTS / "lowest.c"] * 2)
    batches = LARGE_FIELD * (LARGE_FIELD - 1)
    commands = {"as installed": ARENA}
    if release := os.environ.get("ARENA_RELEASE"):
        commands["ARENA_RELEASE"] = release

    def seconds(command: str, deals: int, folder: Path = bots) -> float:
        flags = "--deals", deals, "--jobs", 1
        return tournament(folder, scratch / "results", *flags, command=command).seconds

    starts: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for command in commands.values():
        seconds(command, 1)  # builds the bots
    with on_one_core():
        for name, command in [*commands.items()] * repeats:  # in turn, as the machine's pace drifts
            one, more = seconds(command, 1), seconds(command, 1 + MORE_DEALS)
            # What a run of no deals would take, by a straight line through the two.
            no_deals = one - (more - one) / MORE_DEALS
            starts[name].append((no_deals - seconds(command, 1, pair), no_deals))
    for name, figures in starts.items():
        own, whole = (median(column) / batches * 1e3 for column in zip(*figures, strict=True))
        figure = f"{own:.1f} ms; {whole:.1f} with its share of the command's start-up"
        yield f"Starting a batch, {name}", figure
