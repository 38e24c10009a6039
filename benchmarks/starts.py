"""The CPU time of jobs that start many small bots, against another install of arena. Needs Linux.

Usage: python -m benchmarks.starts OTHER_ARENA [league] [grade] [builds] [--bots N] [--like FILE]
"""

import os
import resource
import shutil
import subprocess
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click

from arena.store import open_results
from benchmarks.measuring import ARENA, CHECKOUT

PLAIN = """\
import json, random, sys
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        random.seed(message["seed"] + {salt})
    if "id" in message:
        legal = message.get("legal", [{{}}])
        move = min(range(len(legal)), key=lambda i: legal[i].get("rank", 20) + {noise})
        print(json.dumps({{"id": message["id"], "move": move}}), flush=True)
"""
WITH_HELPER = """\
from {helper} import run

def choose(turn):  # {salt}
    random = turn.rng
    plays = [move for move in turn.legal if move.action == "play"]
    if not plays:
        return turn.legal[0]
    return min(plays, key=lambda move: move.rank - move.count / 4 + {noise})

if __name__ == "__main__":
    run(choose)
"""
# No command stops after the builds.
BUILD = """\
from arena.settings import load_settings
from arena.workflows.progress import Reporter
from arena.workflows.setup import Setup, folder_bots
settings = load_settings({"bots": "bots"})
assert all(bot.program for bot in Setup(settings, folder_bots(settings), Reporter()).prepare())
"""
USUAL_BOTS = {"league": 12, "grade": 6, "builds": 300}


def write_class(folder: Path, bots: int, seed: int, like: Path | None) -> None:
    """A third each read stdin themselves, use `arena.bot`, and began as the starter."""
    dice = Random(seed)
    for number in range(bots):
        (own := folder / f"student{number}").mkdir(parents=True)
        if like:
            (own / "main.py").write_text(f"{like.read_text()}# {number}\n")
            continue
        helper = ["", "arena.bot", "protocol"][number % 3]
        text = (WITH_HELPER if helper else PLAIN).format(
            helper=helper,
            salt=dice.getrandbits(30),
            noise=f"random.random() * {dice.randint(1, 9)}",
        )
        (own / "main.py").write_text(text)
        if helper == "protocol":
            shutil.copy(CHECKOUT / "arena/bot/protocol.py", own)


def run(folder: Path, *command: str) -> tuple[float, bytes]:
    """Its output, after the CPU seconds of its whole tree of processes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    env = os.environ | {"ARENA_CACHE": str(folder / "cache")}
    done = subprocess.run(command, env=env, cwd=folder, capture_output=True)
    if done.returncode:
        raise click.ClickException(f"{command} failed:\n{done.stderr.decode()}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout


def measure(job: str, arena: str, folder: Path) -> tuple[float, bytes]:
    """The CPU seconds, and the games. Only `builds` counts the builds."""
    seconds, _ = run(folder, str(Path(arena).with_name("python")), "-c", BUILD)
    if job == "builds":
        return seconds, b""
    command = ["grade"] if job == "grade" else ["tournament", "--deals", "4"]
    seconds, _ = run(folder, arena, *command, "bots", "--seed", "benchmark")
    return seconds, run(folder, arena, "export", "--stage", job)[1]


def thinking(results: Path, stage: str) -> float:
    """The CPU seconds of the students' bots, start-up aside."""
    with open_results(results) as stored:
        tallies = stored.in_stage(stage).tallies()
        used = (pair for tally in tallies for pair in zip(tally.bots, tally.usage, strict=True))
        return sum(usage.cpu for name, usage in used if name.startswith("student"))


@click.command()
@click.argument("other", type=click.Path(exists=True, resolve_path=True))
@click.argument("jobs", nargs=-1, type=click.Choice(list(USUAL_BOTS)))
@click.option("--bots", type=int)
@click.option("--seed", default=0, help="Chooses the class.")
@click.option("--like", type=Path, help="Make the class of copies of this Python bot.")
def main(other: str, jobs: tuple[str, ...], bots: int | None, seed: int, like: Path | None) -> None:
    for job in jobs or USUAL_BOTS:
        with TemporaryDirectory() as scratch:
            theirs, ours = Path(scratch, "other"), Path(scratch, "this")
            for folder in theirs, ours:
                write_class(folder / "bots", count := bots or USUAL_BOTS[job], seed, like)
            before, old_games = measure(job, other, theirs)
            now, games = measure(job, ARENA, ours)
            line = f"{job}, {count} bots: {now:.1f} s against {before:.1f} s"
            line += f", {before / now:.1f} times less"
            if games:
                line += f"; {thinking(ours / 'results', job) / now:.0%} is the students' own"
                line += "; the same games" if games == old_games else "; OTHER GAMES"
            print(line)


if __name__ == "__main__":
    main()
