"""Compiles the referee's hot code at install time.

Arena runs without any of it, so each step may fail (with no C compiler, say) and the install goes
on. ARENA_COMPILE=0 leaves both out, and so does Windows.

What mypyc compiles must keep to these rules:

- Annotations are checked at run time.
- A class cannot be subclassed or patched from plain Python, unless palace/native.py marks it.
- A class that takes arguments needs `__getnewargs__` to be pickled.
- The modules of ENGINE may import nothing from outside the kit that Python bots get.
- A function that is added to the path of every turn goes into EVERY_TURN.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Python bots get these too. They are compiled a second time for that, into a library that holds
# nothing else. Two libraries that call each other would slow the referee down.
ENGINE = [
    "arena/palace/actions.py",
    "arena/palace/cards.py",
    "arena/palace/counting.py",
    "arena/palace/deal.py",
    "arena/palace/needs.py",
    "arena/palace/observation.py",
    "arena/palace/playout.py",
    "arena/palace/position.py",
    "arena/palace/round.py",
    "arena/palace/scoring.py",
]
FOR_BOTS = "arena/builds/python_kit/compiled"
HOT_MODULES = [
    *ENGINE,
    "arena/games/course.py",
    "arena/games/replay.py",
    "arena/games/state.py",
    "arena/other_games/state.py",
    "arena/palace/adapter/state.py",
    "arena/palace/narration/lines.py",
    "arena/palace/narration/steps.py",
    "arena/palace/narration/words.py",
    "arena/palace/training/episode.py",
    "arena/palace/training/tables.py",
    "arena/referee/clock.py",
    "arena/referee/process.py",
    "arena/referee/protocol.py",
    "arena/referee/shipped.py",
    "arena/referee/streams.py",
    "arena/referee/table.py",
]
# What every turn runs, of ours and of mypyc's. Side by side in memory these take few pages, each of
# which the processor must find again after the bot has run. A name that is not found does no harm.
EVERY_TURN = (
    r"CPyDef_\w+___(?:_play_round|choose|turn|turn_line|ask|_next_measurement|exchange|apply|_lay|_settle"
    r"|_play|_use_power|_pass_turn_on|_next|_begin_turn|_offer_turn|list_plays|_pick_up)"
    r"|CPyPy_\w+___choose|CPyArg_ParseStackAndKeywordsOneArg|CPyTagged_StealAsObject"
    r"|CPy(?:List|Bytes|Dict|Str)_(?:Get|[GS]etItem|GetWithNone|GetSlice|Concat|Endswith|Equal\w*)"
)
# Tight loops, which spend most of their time on calls to mypyc's helpers unless those are inlined.
INLINING = r"CPyDef_\w+___(?:observe|note|list_plays)"
# What only an error or a huge number leads to. Inlined, it would be most of those loops' code.
ON_ERRORS = r"CPy_(?:AddTraceback|TypeError\w*|AttributeError|DecRef)|CPyTagged_(?:FromInt64|\w+_)"
C_MODULES = """
import sys
from setuptools import Extension

paths = ["arena/palace/adapter/_turn_line"]
if sys.platform == "linux":
    paths += ["arena/referee/_exchange", "arena/sandbox/linux/keeper/_spawn"]
extensions = [Extension(path.replace("/", "."), [f"{path}.c"]) for path in paths]
"""
MYPYC = rf"""
import re, sys
from pathlib import Path
from mypyc.build import include_dir, mypycify

# Without pyproject.toml, whose plugin for Django is not there when a wheel is built.
arguments = ["--config-file=", "--strict", "--follow-imports=silent", "--ignore-missing-imports"]
arguments += sys.argv[1:]
extensions = mypycify(arguments, opt_level="2", debug_level="0", group_name="arena._hot")
if sys.platform == "linux":
    for extension in extensions:  # so that mypyc's small helpers are inlined
        extension.extra_compile_args += ["-fno-semantic-interposition", "-fno-plt", "-Wno-error"]
    hot = "__attribute__((hot)) "
    start = r"(?m)^(?=(?!static)\w[^(\n]*\b(?:%s)\()"  # of a function with such a name
    wanted = start % r"{EVERY_TURN}"
    header = Path(include_dir(), "CPy.h").read_text()
    helpers = [hot + line for line in re.findall(wanted + ".*;$", header)]
    for line in re.findall(start % r"{ON_ERRORS}" + ".*;$", header):
        helpers.append("__attribute__((cold, noinline)) " + line)
    for source in Path("build").rglob("__native*.c"):
        lines = ['#include "CPy.h"', *helpers]
        flat = "__attribute__((hot, flatten)) "
        text = re.sub(wanted, hot, re.sub(start % r"{INLINING}", flat, source.read_text()))
        source.write_text("\n".join([*lines, text]))
"""
BUILD = """
from setuptools import setup

setup(packages=[], ext_modules=extensions, script_args=["-q", "build_ext", "--inplace"])
"""


class CompileHotCode(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return ["mypy>=1.17,<3", "msgspec", "setuptools"] if _wanted() else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if not _wanted():
            return
        editable = version == "editable"
        builds: list[tuple[str, list[str], str]] = [(C_MODULES, [], "")]
        if not editable:  # where compiled modules would hide every edit to their source
            builds += [(MYPYC, HOT_MODULES, ""), (MYPYC, ENGINE, FOR_BOTS)]
        with ThreadPoolExecutor() as pool:
            built = [pool.submit(self._build, *build) for build in builds]
        for extension, place in (item for build in built for item in build.result().items()):
            if editable:
                Path(self.root, place).unlink(missing_ok=True)  # a running arena may have it mapped
                shutil.copy(extension, Path(self.root, place))
            else:
                build_data["force_include"][str(extension)] = str(place)
                build_data.update(pure_python=False, infer_tag=True)

    def _build(self, script: str, modules: list[str], home: str) -> dict[Path, Path]:
        """Each file that the script made, and its place in the install."""
        scratch = Path(tempfile.mkdtemp(dir=self._scratch.name))
        unbuilt = shutil.ignore_patterns("*.so", "__pycache__")
        shutil.copytree(Path(self.root, "arena"), scratch / "arena", ignore=unbuilt)
        command = [sys.executable, "-c", script + BUILD, *modules]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if done.returncode:
            self.app.display_warning(f"Going on uncompiled:\n{done.stdout}{done.stderr}")
        return {file: home / file.relative_to(scratch) for file in scratch.glob("arena/**/*.so")}

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def _wanted() -> bool:
    if sys.platform == "win32":
        return False
    if sys.platform == "darwin" and subprocess.call(["xcode-select", "-p"], stdout=subprocess.PIPE):
        return False  # its `cc` is then a stub, which opens a window that offers to install one
    compiler = os.environ.get("CC", "cc").partition(" ")[0]
    return os.environ.get("ARENA_COMPILE") != "0" and shutil.which(compiler) is not None
