"""How well `arena tune` finds a planted optimum: `python -m benchmarks.tuning [RUNS] [REAL_RUNS]`.

First the command's own search runs on modelled games, then the whole command on a real bot.
"""

import json
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tabulate import tabulate

from arena.scheduling.tuning import MEASURING_GAMES, Candidate, Record, first_candidates, search
from arena.standings.paired import interval
from benchmarks.measuring import ARENA, BOTS

Floats = NDArray[np.float64]
RANGE = 101  # the values of 0:1
SHARED = 0.3  # of a candidate's games go by the luck of the deal, which all have in common
FALL = 0.2  # of the score, over the whole span of one variable
CASES = {
    "5 values": ((5,), 2),
    "5 x 5 values": ((5, 5), 2),
    "a range": ((RANGE,), 2),
    "3 values, a range": ((3, RANGE), 2),
    "the same, sharp peak": ((3, RANGE), 1),
    "2 ranges": ((RANGE, RANGE), 2),
    "2 ranges, sharp peak": ((RANGE, RANGE), 1),
    "4 ranges": ((RANGE,) * 4, 2),
}

PLANTED = """
import os, random
def away(name):
    return abs(float(os.environ[name]) - float(os.environ["TOP_" + name]))
careless, dice = 0.1 * away("DEPTH") + 0.3 * away("GREED"), random.Random()
for line in sys.stdin:
    message, move = json.loads(line), 0
    if message["type"] == "hello":
        rules = message["rules"]
    elif message["type"] == "start":
        dice.seed(message["seed"])
    elif message["type"] == "turn":
        legal, luck, other = message["legal"], dice.random(), dice.random()
        move = int(other * len(legal)) if luck < careless else legal.index(choose(message, rules))
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": move}), flush=True)
"""


class Hill(NamedTuple):
    """The score falls with the distance from `top`, to the given power."""

    sizes: Sequence[int]
    top: Sequence[int]
    power: int

    def score(self, candidates: Sequence[Candidate]) -> Floats:
        away = np.abs(np.subtract(candidates, self.top)) / np.subtract(self.sizes, 1)
        return np.asarray(0.6 - FALL * (away**self.power).sum(axis=1)).clip(0.05)

    def loss(self, candidate: Candidate) -> float:
        return 0.6 - float(self.score([candidate])[0])


class Model:
    """Games at a table of two."""

    def __init__(self, hill: Hill, dice: np.random.Generator) -> None:
        self.records: dict[Candidate, Record] = defaultdict(Record)
        self._hill, self._dice, self._luck = hill, dice, dice.random((10_000, 2))

    def play(self, playing: Sequence[Candidate], games: int, _: float) -> dict[Candidate, Record]:
        for one, chance in zip(playing, self._hill.score(playing), strict=True):
            record = self.records[one]
            luck = self._luck[len(record.scores) : games // 2]
            is_shared, own = self._dice.random((2, *luck.shape))
            record.scores += (np.where(is_shared < SHARED, luck, own) < chance).mean(1).tolist()
            record.courses += own[:, 0].view(np.int64).tolist()
        return self.records


def grid_games(hills: Sequence[Hill], wanted: float, dice: np.random.Generator) -> float:
    """The fewest with which a full grid, of any fineness, is as often within a point of the top."""
    fewest, sizes = np.inf, hills[0].sizes
    for steps in (4, 5, 6, 8, 11, 16, 21, 31):
        axes = [np.unique(np.linspace(0, size - 1, min(size, steps)).round()) for size in sizes]
        if len(grid := list(product(*axes))) > 5000:
            break
        truth = np.array([hill.score(grid) for hill in hills])
        # Luck that two candidates share does not tell them apart.
        noise = dice.normal(size=truth.shape) * np.sqrt(truth * (1 - truth) * (1 - SHARED**2))
        for games in 50 * 1.15 ** np.arange(60):
            picked = (truth + noise / np.sqrt(games)).argmax(axis=1)
            if (truth[np.arange(len(hills)), picked] >= 0.59 - 1e-9).mean() >= wanted:
                fewest = min(fewest, games * len(grid))
                break
    return fewest


def modelled(name: str, runs: int) -> tuple[object, ...]:
    (sizes, power), dice = CASES[name], np.random.default_rng(1)
    hills = [Hill(sizes, dice.integers(sizes).tolist(), power) for _ in range(runs)]
    losses, games, covered = [], [], []
    for hill in hills:
        model = Model(hill, dice)
        best = search(sizes, first_candidates(sizes, dice), model.play, dice)[0]
        fresh = Model(hill, dice).play([best], MEASURING_GAMES, 1)[best]
        _, low, high = interval(np.array(fresh.scores))
        losses.append(hill.loss(best))
        games.append(2 * sum(len(record.scores) for record in model.records.values()))
        covered.append(low <= hill.score([best])[0] <= high)
    one, two = (fmean(loss <= points + 1e-9 for loss in losses) for points in (0.01, 0.02))
    grid = grid_games(hills, one, dice)
    shares = (f"{share:.0%}" for share in (fmean(games) / grid, fmean(covered)))
    return name, f"{one:.0%}", f"{two:.0%}", f"{fmean(games):,.0f}", f"{grid:,.0f}", *shares


def real(runs: int, folder: Path) -> None:
    """The bot is rank_order at its optimum, where it scores exactly 50% against that."""
    shipped = (BOTS / "rank_order.py").read_text().partition("def main()")[0]
    (bot := folder / "planted.py").write_text(shipped + PLANTED)
    dice = np.random.default_rng(1)

    def tune(variant: str, seed: object, *values: str) -> Any:
        sets = (word for value in values for word in ("--set", value))
        flags = "--seed", str(seed), "--finish-in", "1h", "--format", "json"
        command = [ARENA, "tune", variant, *sets, *flags]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    for run in range(runs):
        top = f"TOP_DEPTH={dice.integers(1, 4)} TOP_GREED={dice.random():.3f}"
        found = tune(f"{top} {shlex.quote(str(bot))}", run, "DEPTH=1,2,3", "GREED=0:1")
        score = "{games:,} games, {score:.1%} ({low:.1%} to {high:.1%})".format(**found)
        print(top, found["best"], score, flush=True)


def main(runs: int = 1000, real_runs: int = 4) -> None:
    headers = "Settings", "Within 1", "Within 2", "Games", "Grid's games", "Share", "Covered"
    rows = [modelled(name, runs) for name in CASES if runs]
    print(tabulate(rows, headers), flush=True)
    with TemporaryDirectory() as folder:
        real(real_runs, Path(folder))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
