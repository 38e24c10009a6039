"""Runs the installed `arena` command and says what it took."""

import os
import shutil
import subprocess
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parent.parent
BOTS = CHECKOUT / "bots"
ARENA = str(Path(sys.executable).with_name("arena"))
Rows = Iterator[tuple[str, str]]  # what was measured, and the result

# A child's peak memory starts from its parent's, so a small process starts the measured one.
_LAUNCHER = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - started, used.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    mib: float  # the peak of its largest process


def cost(
    *command: object, cores: Collection[int] = (), env: Mapping[str, str] | None = None
) -> Cost:
    words = [sys.executable, "-Sc", _LAUNCHER, *map(str, command)]
    if cores:
        words = ["taskset", "-c", ",".join(map(str, cores)), *words]
    done = subprocess.run(words, env={**os.environ, **(env or {})}, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def installed_package() -> Path:
    """Which is not what a benchmark imports: it runs in the checkout."""
    locate = [sys.executable, "-Pc", "import arena; print(*arena.__path__)"]
    return Path(subprocess.check_output(locate, text=True).strip())


def builds(scratch: Path) -> dict[str, dict[str, str]]:
    """Environments that run arena as it is installed, and as each lesser install would be."""
    environments: dict[str, dict[str, str]] = {"as installed": {}}
    for name, kept in (("editable", {"_turn_line", "_exchange", "_spawn"}), ("no compiler", set())):
        copy = shutil.copytree(installed_package(), scratch / name / "arena")
        for extension in list(copy.rglob("*.so")):
            if extension.name.partition(".")[0] not in kept:
                extension.unlink()
        environments[name] = {"PYTHONPATH": str(copy.parent)}
    return environments


def field(folder: Path, sources: list[Path]) -> Path:
    """A bots folder with a copy of each source, under names of their own."""
    folder.mkdir()
    for number, source in enumerate(sources):
        shutil.copyfile(source, folder / f"bot{number}{source.suffix}")
    return folder


def tournament(
    bots: Path,
    results: Path,
    *flags: object,
    cores: Collection[int] = (),
    env: Mapping[str, str] | None = None,
    command: str = ARENA,
) -> Cost:
    """A whole tournament, into an emptied `results`."""
    shutil.rmtree(results, ignore_errors=True)
    words = [command, "tournament", bots, "--results", results, "--seed", "benchmark", *flags]
    return cost(*words, cores=cores, env=env)
