"""A built bot, ready to start any number of times."""

from dataclasses import dataclass
from pathlib import Path

from arena.limits import Limits
from arena.sandbox import Process, Sandbox
from arena.submissions.launch import Launch
from arena.submissions.reasons import without_paths


@dataclass(frozen=True)
class Program:
    folder: Path
    launch: Launch

    def start(self, sandbox: Sandbox, limits: Limits) -> Process:
        return sandbox.start(*self.launch.prepare(self.folder, limits, writable=False))

    def without_paths(self, text: str) -> str:
        """What the bot wrote, such as a traceback, without this machine's folders in it."""
        return without_paths(text, self.folder, self.launch.readable)
