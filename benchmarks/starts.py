"""The CPU time of jobs that start many small bots, against another install of arena. Needs Linux.

Usage: python -m benchmarks.starts OTHER_ARENA [league] [grade] [builds] [--bots N] [--seed N]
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
# Each job's command, and its usual number of bots.
JOBS = {
    "league": (["tournament", "--deals", "4"], 12),
    "grade": (["grade"], 6),
    "builds": (["grade", "--deals", "1", "--finish-in", "0.001s"], 300),
}


def write_class(folder: Path, bots: int, seed: int) -> None:
    """A third each read stdin themselves, use `arena.bot`, and began as the starter."""
    dice = Random(seed)
    for number in range(bots):
        (own := folder / f"student{number}").mkdir(parents=True)
        helper = ["", "arena.bot", "protocol"][number % 3]
        text = (WITH_HELPER if helper else PLAIN).format(
            helper=helper, salt=dice.getrandbits(30), noise=f"random.random() * {dice.randint(1, 9)}"
        )
        (own / "main.py").write_text(text)
        if helper == "protocol":
            shutil.copy(CHECKOUT / "arena/bot/protocol.py", own)


def cpu_seconds(*command: object, cache: Path) -> float:
    """Of its whole tree of processes, each of which is waited for by its parent."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    env = os.environ | {"ARENA_CACHE": str(cache)}
    subprocess.run(list(map(str, command)), env=env, cwd=cache.parent, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
