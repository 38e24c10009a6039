"""Moves a CPU second that a Python bot simulates in the sandbox, here and under another arena.

The time is the bot's own for whole decisions: guesses, copies, moves and its choice of them. Both
arenas must lead it to the same results. Each figure is the median of runs that take turns.

    python -m benchmarks.playouts OTHER/bin/arena
"""

import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tabulate import tabulate

from benchmarks.measuring import ARENA

RUNS = 3
TABLES = [
    "--seats=2",
    "--seats=4",
    "--rules=pressure --seats=2",
    "--rules=teams --rule=jump_in=true --rule=play_again=true --rule=powers.8=wait",
]
# How the bot picks a move in a playout, and how many moves that may last.
STYLES = {
    "random": ("rng.randrange(len(game.legal))", 400),
    "random, no pickup by choice": ("keen(game.legal, rng)", 400),
    "the same, 12 moves deep": ("keen(game.legal, rng)", 12),
    "the cheapest by a function": ("cheapest(game.legal)", 400),
}
BOT = """
import time
from arena.bot import run

moves = seconds = checksum = 0

def keen(legal, rng):
    return rng.randrange(len(legal) - (legal[-1].action == "pickup") or 1)

def cost(move):
    return (move.rank or 30, -move.count)

def cheapest(legal):
    costs = [cost(move) for move in legal]
    return costs.index(min(costs))

def choose(turn):
    global moves, seconds, checksum
    started, rng, work = time.process_time(), turn.rng, 0
    while work < 3000:
        guess = turn.guess()
        for first in range(min(len(guess.legal), 3)):
            game = guess.copy()
            game.apply(first)
            for length in range(1, %d):
                if game.over:
                    break
                game.apply(%s)
            work += length
            checksum = hash((checksum, length, game.seat, *game.places))
    moves, seconds = moves + work, seconds + time.process_time() - started
    print("so far", moves, seconds, checksum)
    return cheapest(turn.legal)

run(choose)
"""


def measure(arena: str, bot: Path, table: str) -> tuple[float, str]:
    """Moves a second, and a checksum of the playouts."""
    command = [arena, "check", str(bot), "--log", "--games=1", "--seed=playouts", *table.split()]
    log = subprocess.check_output(command, cwd=bot.parent, stderr=subprocess.STDOUT, text=True)
    reports = re.findall(r"so far (\d+) (\S+) (\S+)", log)
    moves, seconds, checksum = max(reports, key=lambda report: int(report[0]))
    return int(moves) / float(seconds), checksum


def main(other: str) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        bot = Path(scratch, "searcher.py")
        for style, (pick, depth) in STYLES.items():
            bot.write_text(BOT % (depth, pick), encoding="utf-8")
            for table in TABLES:
                runs = [measure(arena, bot, table) for arena in (ARENA, other) * RUNS]
                if len({checksum for _, checksum in runs}) > 1:
                    sys.exit(f"The playouts differ: {style}, {table}.")
                here, there = (statistics.median(rate for rate, _ in runs[n::2]) for n in (0, 1))
                rows.append((style, table[:30], here, there, here / there))
    headers = ["playout", "table", "here", "the other", "ratio"]
    print(tabulate(rows, headers, floatfmt=["", "", ",.0f", ",.0f", ".2f"]))


if __name__ == "__main__":
    main(sys.argv[1])
