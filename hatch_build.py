"""Compiles the referee's hot modules with mypyc when a wheel is built.

The same source runs uncompiled, so this step may fail (with no C compiler, say) and the install
goes on without it. ARENA_COMPILE=0 leaves it out; so does an editable install.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HOT_MODULES = [
    "arena/palace/cards.py",
    "arena/palace/choices.py",
    "arena/palace/needs.py",
    "arena/palace/position.py",
    "arena/palace/round.py",
    "arena/referee/account.py",
    "arena/referee/clock.py",
    "arena/referee/game.py",
    "arena/referee/process.py",
    "arena/referee/protocol.py",
    "arena/referee/table.py",
]
SETUP = f"""
from mypyc.build import mypycify
from setuptools import setup

arguments = ["--follow-imports=silent", "--ignore-missing-imports", *{HOT_MODULES}]
extensions = mypycify(arguments, opt_level="2", debug_level="0", group_name="arena._hot")
setup(packages=[], ext_modules=extensions, script_args=["-q", "build_ext", "--inplace"])
"""


class CompileHotModules(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return ["mypy>=1.17,<3", "msgspec", "setuptools"] if _wanted() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable" or not _wanted():
            return
        scratch = Path(self._scratch.name)
        shutil.copytree(Path(self.root, "arena"), scratch / "arena")
        command = [sys.executable, "-c", SETUP]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if done.returncode:
            self.app.display_warning(f"arena will run uncompiled:\n{done.stdout}{done.stderr}")
            return
        for extension in scratch.glob("arena/**/*.so"):
            build_data["force_include"][str(extension)] = str(extension.relative_to(scratch))
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def _wanted() -> bool:
    compiler = os.environ.get("CC", "cc").partition(" ")[0]
    return os.environ.get("ARENA_COMPILE") != "0" and shutil.which(compiler) is not None
