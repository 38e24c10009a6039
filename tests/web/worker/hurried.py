"""Starts the real worker, but with short checks, matches and reviews, and at the usual priority.

At its own low priority the league gets almost no time beside other tests.
"""

import os
import sys

from arena.scheduling import worker as processes

TASKS = "arena.web.worker.tasks"


def main(*arguments):
    """Its own workers are forked, and so have neither its limits nor its names for them."""
    from tests import warm_workers

    warm_workers.environment = dict  # only Django changes it, which they do not use
    with warm_workers.warm_workers(f"{TASKS}, arena.sandbox.linux.backends"):
        cold_main(*arguments)


def cold_main(*arguments):
    from arena.web.worker.main import main

    os.nice = lambda _: 0
    processes._BOOT = processes._BOOT.replace("from {}", f"import {{}}; from {__name__}")
    main(*arguments)


def serve(*arguments):
    from arena.feedback import trial

    trial.WALL_SECONDS = trial.CPU_SECONDS = 0.05
    if tasks := sys.modules.get(TASKS):
        tasks.MATCH_DEALS, tasks.REVIEW_DEALS = 4, 2
        shipped = tasks.shipped_bots()
        tasks.shipped_bots = lambda: shipped | {"champion": shipped["tactician"]}
    processes.serve(*arguments)
