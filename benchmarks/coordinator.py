"""The CPU that one batch costs the organiser's process and the Dask scheduler, and so how many
cores they can feed. Each is one Python process, so the busier of the two sets the limit.

A real scheduler and a worker run on loopback. Two copies of bots/lowest.c, the fastest kind of
bot, play full batches, which are stored. Each process also spends CPU just on keeping in touch.
That is measured while the worker's referees are paused, and is not counted against the batches.

    python -m benchmarks.coordinator
"""

import operator
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from arena.reference_bots import reference_bots_folder
from arena.scheduling.batches import BATCH_DEALS
from arena.store import open_results
from benchmarks.loopback import loopback

WARM_UP_BATCHES = 4
BUSY_SECONDS, IDLE_SECONDS = 15, 5


class Reading(NamedTuple):
    clock: float
    batches: float
    coordinator: float  # seconds of CPU, like the next two
    scheduler: float
    worker: float


def measure() -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name, loopback(Path(name)) as dask:
        folder = Path(name)
        scheduler, worker = dask.start_scheduler(), dask.start_worker(threads=2)
        tournament = _tournament(folder, dask.address)

        def read() -> Reading:
            batches = _stored_batches(folder, tournament)
            cpu = map(_cpu, (tournament, scheduler.process, worker.process))
            return Reading(time.monotonic(), batches, *cpu)

        def change_over(seconds: float) -> Reading:
            before = read()
            time.sleep(seconds)
            return Reading(*map(operator.sub, read(), before))

        try:
            while _stored_batches(folder, tournament) < WARM_UP_BATCHES:
                time.sleep(0.5)
            busy = change_over(BUSY_SECONDS)
            with _referees_paused(worker.process):
                idle = change_over(IDLE_SECONDS)
        finally:
            tournament.kill()
            tournament.wait()
    return _figures(busy, idle)


def _figures(busy: Reading, idle: Reading) -> dict[str, float]:
    figures = {"worker_ms_a_batch": 1000 * busy.worker / busy.batches}
    rates = []
    for role in ("coordinator", "scheduler"):
        upkeep = getattr(idle, role) / idle.clock
        cost = (getattr(busy, role) - upkeep * busy.clock) / busy.batches
        figures |= {f"{role}_ms_a_batch": 1000 * cost, f"{role}_idle_percent": 100 * upkeep}
        rates.append((1 - upkeep) / cost)
    cores = min(rates) * busy.worker / busy.batches
    return figures | {"batches_a_second": min(rates), "cores_fed": cores}


@contextmanager
def _referees_paused(worker: subprocess.Popen[bytes]) -> Iterator[None]:
    referees = psutil.Process(worker.pid).children()
    try:
        for referee in referees:
            referee.suspend()
        time.sleep(0.5)  # for results that are on their way
        yield
    finally:
        for referee in referees:
            referee.resume()


def _tournament(folder: Path, address: str) -> subprocess.Popen[bytes]:
    """One that is too long to finish."""
    (folder / "bots").mkdir()
    for name in ("one", "two"):
        shutil.copyfile(reference_bots_folder() / "lowest.c", folder / "bots" / f"{name}.c")
    flags = "--cluster", address, "--deals", "1000000", "--seed", "coordinator"
    with (folder / "log").open("w") as log:
        return subprocess.Popen(
            [sys.executable, "-m", "arena", "tournament", "bots", *flags],
            cwd=folder,
            env=os.environ | {"ARENA_CACHE": str(folder / "cache")},
            stderr=log,
        )


def _stored_batches(folder: Path, tournament: subprocess.Popen[bytes]) -> float:
    said = (folder / "log").read_text()
    if tournament.poll() is not None:
        raise RuntimeError(f"The tournament stopped:\n{said}")
    if "commitment" not in said:  # the plan is not out, so there is no store yet
        return 0
    with open_results(folder / "results") as results:
        return sum(tally.deals for tally in results.tallies()) / BATCH_DEALS


def _cpu(process: subprocess.Popen[bytes]) -> float:
    """Seconds, with those of its descendants, living and dead."""
    top, seconds = psutil.Process(process.pid), 0.0
    for member in (top, *top.children(recursive=True)):
        try:
            seconds += sum(member.cpu_times()[:4])
        except psutil.NoSuchProcess:
            continue
    return seconds


if __name__ == "__main__":
    for figure, value in measure().items():
        print(f"{figure.replace('_', ' '):<26}{value:>8.1f}")
