"""Finds a language's real tool, behind any shim, and the folders that it has to read."""

import os
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache as once
from pathlib import Path

import msgspec

from arena.submissions import cache
from arena.submissions.commands import Command, fill
from arena.submissions.languages import Language

_ASK_SECONDS = 60
_SHIM_SECONDS = 600  # a version manager can switch its default without touching the shim
_SYSTEM = ("/usr/", "/bin/", "/sbin/", "/lib/")
# Only these parts of an installation are opened: its top folder may hold anything else.
_PARTS = ("bin", "lib", "lib64", "libexec", "include", "share", "conf", "release", "pyvenv.cfg")


class MissingTool(Exception):
    """This machine lacks a program. The message holds the remedy, and no machine path."""


@dataclass(frozen=True)
class Toolchain:
    tool: str
    root: str  # the folder above the tool's
    readable: tuple[str, ...]
    stamp: str  # changes when the tool does

    @property
    def bin(self) -> str:
        return os.path.dirname(self.tool)


def toolchain_of(language: Language, *, fresh: bool = False) -> Toolchain:
    """Raises MissingTool. Runs nothing if the tool has been seen before, unless `fresh`."""
    if fresh:
        _find.cache_clear()
    try:
        return _find(language.tool, language.locate, os.environ.get("PATH", ""), fresh)
    except MissingTool as error:
        raise missing(language, str(error)) from None


def plain_toolchain(word: str) -> Toolchain:
    """For a second program that the organiser names in a language's command."""
    return _find((word,), (), os.environ.get("PATH", ""), False)


def missing(language: Language, cause: str) -> MissingTool:
    return MissingTool(
        f"{cause}. {language.remedy}, or set tool under [languages.{language.name}] in arena.toml."
    )


def which(word: str, folders: Iterable[str]) -> str | None:
    paths = [word] if "/" in word else [f"{f}/{word}" for f in folders if os.path.isabs(f)]
    return next((p for p in paths if os.access(p, os.X_OK) and os.path.isfile(p)), None)


def is_too_wide(path: str) -> bool:
    """Whether opening `path` to a bot would open a home folder, this folder or the cache."""
    inner = os.path.realpath(path).rstrip("/") + "/"
    homes = os.path.expanduser("~"), "/root", "/home/anyone"
    private = *homes, os.getcwd(), cache.cache_folder(), os.path.expanduser("~/.local/share")
    return os.path.dirname(inner[:-1]) in ("/home", "/Users") or any(
        f"{os.path.realpath(folder)}/".startswith(inner) for folder in private
    )


def ask(command: Command) -> str:
    """Runs one of the organiser's own tools, outside the sandbox, and returns what it says."""
    import subprocess

    name = os.path.basename(command[0])
    try:
        # From the top folder, so that no submission's .python-version or the like has a say.
        done = subprocess.run(
            command, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, timeout=_ASK_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = error.strerror if isinstance(error, OSError) else "it did not answer"
        raise MissingTool(f"{name} does not run ({cause})") from error
    if done.returncode:
        raise MissingTool(f"{name} is there but fails, with exit status {done.returncode}")
    return os.fsdecode(done.stdout or done.stderr).strip()


@once
def _find(candidates: tuple[str, ...], locate: Command, path: str, fresh: bool) -> Toolchain:
    found = next(filter(None, (_search(word, path) for word in candidates)), None)
    if found is None:
        raise MissingTool(f"{os.path.basename(candidates[0])} was not found")
    tool, roots = _located(found, locate, fresh) if locate else (_followed(found), [])
    real = os.path.realpath(tool)
    homes = [os.path.dirname(os.path.dirname(real))] if real.split("/")[-2] == "bin" else []
    parts = [part for root in dict.fromkeys(roots + homes) for part in _parts(root)]
    readable = [p for p in dict.fromkeys([*parts, tool, real]) if not p.startswith(_SYSTEM)]
    root = roots[0] if roots else os.path.dirname(os.path.dirname(real))
    return Toolchain(tool, root, tuple(readable), _stamp(tool))


def _search(word: str, path: str) -> str | None:
    if word == "{own_python}":
        # Not arena's virtual environment: its packages, arena among them, are not for bots.
        word = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
    return which(word, path.split(os.pathsep))


def _followed(tool: str) -> str:
    """Follows links, but not to another name: clang++ and busybox act on what they are called."""
    real = os.path.realpath(tool)
    return real if os.path.basename(real) == os.path.basename(tool) else tool


def _located(found: str, locate: Command, fresh: bool) -> tuple[str, list[str]]:
    key = cache.key_of("toolchain", found, _stamp(found), locate)
    if not fresh and (note := cache.recall(key)):
        tool, roots, stamp, when = msgspec.json.decode(note)
        if stamp == _stamp(tool) and (stamp == _stamp(found) or time.time() - when < _SHIM_SECONDS):
            return tool, roots
    answer = ask(fill(locate, {"tool": [found]}.get))
    roots = [line for line in answer.splitlines() if os.path.isabs(line) and os.path.isdir(line)]
    inside = which(f"{roots[0]}/bin/{os.path.basename(found)}", ()) if roots else None
    tool = inside or _followed(found)
    cache.remember(key, msgspec.json.encode([tool, roots, _stamp(tool), time.time()]))
    return tool, roots


def _parts(root: str) -> list[str]:
    if f"{root}/".startswith(_SYSTEM) or os.path.realpath(root) in (
        "/",
        str(Path.home().resolve()),
    ):
        return []
    try:
        # conda keeps its compilers' headers in a folder named after the target.
        names = sorted(name for name in os.listdir(root) if name in _PARTS or "-conda" in name)
    except OSError:
        return []
    paths = [path for name in names if os.path.exists(path := f"{root}/{name}")]
    return [p for path in paths if not is_too_wide(path) for p in (path, os.path.realpath(path))]


def _stamp(tool: str) -> str:
    try:
        status = os.stat(tool)
    except OSError:
        return ""
    return f"{os.path.realpath(tool)} {status.st_size} {status.st_mtime_ns}"
