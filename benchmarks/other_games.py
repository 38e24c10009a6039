"""What a turn of the organiser's own game costs, and connect four beside kaggle-environments."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from arena.cores import on_one_core
from arena.store import open_results
from benchmarks.measuring import Rows, field, tournament
from benchmarks.overhead import floor

TURNS = 200_000
LINE = b'{"type":"turn","id":700,"seat":0,"view":{"left":50},"legal":[0,1]}\n'
COUNTDOWN = """\
class Game:
    def __init__(self, rules, seed):
        self.left, self.seat, self.legal, self.places = rules["turns"], 0, [0, 1], [1, 2]

    def apply(self, index):
        self.left, self.seat = self.left - 1, 1 - self.seat
        if not self.left:
            self.legal = []

    def view(self, seat):
        return {"left": self.left}
"""
FIRST_MOVE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
    char line[4096], *id;
    while (fgets(line, sizeof line, stdin))
        if ((id = strstr(line, "\"id\":"))) {
            printf("{\"id\":%d,\"move\":0}\n", atoi(id + 5));
            fflush(stdout);
        }
}
"""
# One bot for both runners: it drops a disc at random, and more often near the middle.
CHOOSE = """\
import json, sys
from random import Random

dice = Random(0)

def choose(columns):
    return dice.choices(columns, [4 - abs(column - 3) for column in columns])[0]
"""
FOR_ARENA = """
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        dice.seed(message["seed"])
    elif "id" in message:
        columns = [move["action"] for move in message.get("legal", ())]
        move = columns.index(choose(columns)) if columns else 0
        print(json.dumps({"id": message["id"], "move": move}), flush=True)
"""
FOR_KAGGLE = """
import kaggle_environments, time

def agent(observation):
    return choose([column for column in range(7) if not observation.board[column]])

started = time.perf_counter()
rewards = kaggle_environments.evaluate("connectx", [agent, agent], num_episodes=int(sys.argv[1]))
assert all(None not in pair for pair in rewards)
print(len(rewards) / (time.perf_counter() - started))
"""
ARENA_GAMES, KAGGLE_GAMES = 10_000, 300


def own_game(scratch: Path, repeats: int = 5) -> Rows:
    game, source, results = scratch / "countdown.py", scratch / "first.c", scratch / "results"
    game.write_text(COUNTDOWN)
    source.write_text(FIRST_MOVE)
    subprocess.run(["cc", "-O2", "-o", scratch / "first", source], check=True)
    bots = field(scratch / "bots", [source] * 2)
    for turns in 100, 10:
        flags = "--rules", game, "--rule", f"turns={turns}", "--jobs", 1
        tournament(bots, results, *flags, "--deals", 1)  # builds the bots, and tries the game
        pairs = []
        with on_one_core():
            for _ in range(repeats):
                spent = tournament(bots, results, *flags, "--deals", TURNS // turns // 2)
                pairs.append((spent.seconds / TURNS, floor(scratch / "first", LINE)))
        _require_no_faults(results)
        ratio = median(turn / least for turn, least in pairs)
        turn, least = (median(column) * 1e6 for column in zip(*pairs, strict=True))
        yield (
            f"Time a turn over the floor, in a game of {turns} turns",
            f"{ratio:.2f} times; {turn:.1f} µs against {least:.1f}",
        )


def connect_four(scratch: Path) -> Rows:
    """Arena's time is that of the whole command, with an empty cache. Kaggle's is only its play."""
    (scratch / "bot.py").write_text(CHOOSE + FOR_ARENA)
    bots, results = field(scratch / "bots", [scratch / "bot.py"] * 2), scratch / "results"
    flags = "--rules", "openspiel:connect_four", "--opening", 0, "--deals", ARENA_GAMES // 2
    with on_one_core():
        started = time.perf_counter()
        tournament(bots, results, *flags, "--jobs", 1)
        ours = ARENA_GAMES / (time.perf_counter() - started)
        command = [sys.executable, "-c", CHOOSE + FOR_KAGGLE, str(KAGGLE_GAMES)]
        theirs = float(subprocess.check_output(command, stderr=subprocess.DEVNULL).split()[-1])
    _require_no_faults(results)
    yield (
        "Games of connect four a second",
        f"{ours:,.0f}, against {theirs:.1f} of ConnectX: {ours / theirs:.1f} times",
    )


def _require_no_faults(folder: Path) -> None:
    with open_results(folder) as results:
        if any(any(tally.faulted) for tally in results.tallies()):
            raise RuntimeError("A bot faulted.")
