"""A real Dask scheduler and workers on 127.0.0.1, each with a folder and a cache of its own."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

START_SECONDS = 120
_ON_LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


class Node:
    """One `dask` command."""

    def __init__(self, folder: Path, arguments: list[str], env: Mapping[str, str]) -> None:
        self.folder, self.cache = folder, folder / "cache"
        (folder / "tmp").mkdir(parents=True)
        own = {"ARENA_CACHE": str(self.cache), "TMPDIR": str(folder / "tmp")}
        with (folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *_ON_LOOPBACK],
                cwd=folder,
                env={**os.environ, **own, **env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def wait_for(self, words: str) -> None:
        deadline = time.monotonic() + START_SECONDS
        while words not in (log := (self.folder / "log").read_text()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Dask did not start:\n{log}")
            time.sleep(0.02)

    def kill(self) -> None:
        """With its nanny's worker, if it has one."""
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


class Loopback:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.nodes: list[Node] = []
        self.address = ""

    def start_scheduler(self, *flags: str, env: Mapping[str, str] = {}) -> Node:
        node = self._start(["scheduler", "--port", "0", "--scheduler-file", "at.json", *flags], env)
        node.wait_for("Registering Worker plugin")
        self.address = json.loads((node.folder / "at.json").read_text())["address"]
        return node

    def start_worker(
        self, *flags: str, threads: int = 1, nanny: bool = False, env: Mapping[str, str] = {}
    ) -> Node:
        """Returns once it has joined."""
        kind = "--nanny" if nanny else "--no-nanny"
        node = self._start(["worker", self.address, "--nthreads", str(threads), kind, *flags], env)
        node.wait_for("Registered to:")
        return node

    def _start(self, arguments: list[str], env: Mapping[str, str]) -> Node:
        self.nodes.append(Node(self.folder / f"{arguments[0]}-{len(self.nodes)}", arguments, env))
        return self.nodes[-1]


@contextmanager
def loopback(folder: Path) -> Iterator[Loopback]:
    cluster = Loopback(folder)
    try:
        yield cluster
    finally:
        for node in cluster.nodes:
            node.kill()
