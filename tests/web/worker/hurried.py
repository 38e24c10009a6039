"""Starts the real worker, but with short checks and matches, and at the usual priority.

At its own low priority it gets almost no time beside other tests.
"""

import os
import sys

from arena.scheduling import worker as processes


def main(*arguments):
    from arena.web.worker.main import main

    os.nice = lambda _: 0
    processes._BOOT = processes._BOOT.replace("from {}", f"import {{}}; from {__name__}")
    main(*arguments)


def serve(*arguments):
    from arena.feedback import trial

    trial.WALL_SECONDS = trial.CPU_SECONDS = 0.05
    if tasks := sys.modules.get("arena.web.worker.tasks"):
        tasks.MATCH_DEALS = 4
    processes.serve(*arguments)
