"""Games a second under arena, psyleague and kaggle-environments, one after another on one core.

All three play standard two-seat Palace on `arena.palace`, between two copies of
bots/rank_order.py, and none sends a bot a forced move.

arena: the whole `arena tournament` command with an empty cache, so start-up, builds, the sandbox,
clocks, storing and rating all count.

psyleague: `psyleague run`, which calls a play_game script for each game, as its setup guide says.
The script (rivals_psyleague.py) starts the two bots, with no sandbox and no clock.

kaggle-environments: `evaluate` on a registered environment (rivals_kaggle.py). Its agents are
functions in the same process, with no isolation, which is its default. Its import is not timed.
It is run twice: with the observation as fields, like the library's own ConnectX, and as one JSON
text, which spares the library from copying it field by field at each step.

    pip install -r benchmarks/requirements.txt && python -m benchmarks.performance rivals
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from arena.cores import on_one_core
from arena.store import open_results
from benchmarks.measuring import BOTS, installed_package

HERE = Path(__file__).resolve().parent
BOT = BOTS / "rank_order.py"
NAMES = "one", "two"
ARENA_GAMES, PSYLEAGUE_GAMES, KAGGLE_GAMES = 3000, 80, 60
# psyleague tops up its queue only ten times a second, so one worker would leave the core idle.
PSYLEAGUE_WORKERS = 3


class Played(NamedTuple):
    games: int
    turns: int  # that were sent to a bot
    seconds: float

    @property
    def rate(self) -> float:
        return self.games / self.seconds


def measure() -> dict[str, Played]:
    missing = [name for name in ("psyleague", "kaggle_environments") if not find_spec(name)]
    if missing:
        raise RuntimeError(
            f"Not installed: {', '.join(missing)}. Run: pip install -r benchmarks/requirements.txt"
        )
    runners: dict[str, Callable[[Path], Played]] = {
        "arena": _arena,
        "psyleague": _psyleague,
        "kaggle-environments, observing fields": partial(_kaggle, "fields"),
        "kaggle-environments, observing one text": partial(_kaggle, "text"),
    }
    figures = {}
    for name, play in runners.items():
        with tempfile.TemporaryDirectory() as folder, on_one_core():
            figures[name] = play(Path(folder))
    return figures


def _arena(folder: Path) -> Played:
    (folder / "bots").mkdir()
    for name in NAMES:
        shutil.copyfile(BOT, folder / "bots" / f"{name}.py")
    flags = "--jobs", "1", "--deals", str(ARENA_GAMES // 2), "--seed", "rivals"
    started = time.perf_counter()
    _run(folder, "-m", "arena", "tournament", "bots", *flags, ARENA_CACHE=str(folder / "cache"))
    seconds = time.perf_counter() - started
    with open_results(folder / "results") as results:
        tallies = list(results.tallies())
    if any(any(tally.faulted) for tally in tallies):
        raise RuntimeError("A bot faulted under arena.")
    turns = sum(used.turns for tally in tallies for used in tally.usage)
    return Played(sum(t.deals for t in tallies), turns, seconds)


def _psyleague(folder: Path) -> Played:
    engine = str(installed_package().parent)

    def psyleague(*arguments: str) -> None:
        entry = "from psyleague.psyleague import _main; _main()"
        _run(folder, "-c", entry, *arguments, PYTHONPATH=engine)

    # Outside the virtual environment, like arena's bots: Python starts faster there.
    python = getattr(sys, "_base_executable", sys.executable)
    play_game = shlex.join([python, str(HERE / "rivals_psyleague.py")])
    ours = {
        "n_workers": PSYLEAGUE_WORKERS,
        "cmd_bot_setup": "cp %SRC% %DIR%/%NAME%.py",
        "cmd_play_game": f"{play_game} %DIR%/%P1%.py %DIR%/%P2%.py",
    }
    psyleague("config")
    config = folder / "psyleague.cfg"
    lines = [line for line in config.read_text().splitlines() if line.split(" ")[0] not in ours]
    config.write_text("\n".join([*lines, *(f"{k} = {json.dumps(v)}" for k, v in ours.items())]))
    for name in NAMES:
        psyleague("bot", "add", name, "--src", shlex.quote(str(BOT)))
    started = time.perf_counter()
    psyleague("run", "--silent", "--games", str(PSYLEAGUE_GAMES))
    seconds = time.perf_counter() - started
    games = [json.loads(line) for line in (folder / "psyleague.games").read_text().splitlines()]
    return Played(len(games), sum(game["test_data"]["turns"] for game in games), seconds)


def _kaggle(observation: str, folder: Path) -> Played:
    output = _run(folder, str(HERE / "rivals_kaggle.py"), str(BOT), str(KAGGLE_GAMES), observation)
    return Played(**json.loads(output.splitlines()[-1]))


def _run(folder: Path, *arguments: str, **env: str) -> str:
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout
