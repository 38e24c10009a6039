"""Finds a language's real tool, behind any shim, and the folders that it has to read."""

import os
import re
import sys
import time
from collections.abc import Iterable
from functools import cache as once

import msgspec

from arena import cache
from arena.builds.exposure import conda_parts, is_system, parts_of
from arena.builds.languages import Language, Languages
from arena.errors import HostError
from arena.files import find_program
from arena.submissions.commands import SHELL, SYSTEM_PATH, Command, fill

_ASK_SECONDS = 60
_SHIM_SECONDS = 600  # a version manager can switch its default without touching the shim


class MissingTool(Exception):
    """This machine lacks a program. The message holds the remedy, and no machine path."""


class Toolchain(msgspec.Struct, frozen=True):
    tool: str
    root: str  # the folder above the tool's
    readable: tuple[str, ...]
    stamp: str  # changes when the tool does

    @property
    def bin(self) -> str:
        return os.path.dirname(self.tool)

    def value_of(self, placeholder: str) -> list[str] | None:
        return {"tool": [self.tool], "bin": [self.bin], "root": [self.root]}.get(placeholder)


def toolchain_of(language: Language, *, instead: str = "", fresh: bool = False) -> Toolchain:
    """The language's tool, or the program `instead`. Raises MissingTool.

    Runs nothing if the tool has been seen before, unless `fresh`.
    """
    candidates, locate = ((instead,), ()) if instead else (language.tool, language.locate)
    search = candidates, locate, os.environ.get("PATH", "")
    try:
        if not fresh and (known := _find(*search, False)).stamp == _stamp(known.tool):
            return known
        _find.cache_clear()
        return _find(*search, fresh)
    except MissingTool as error:
        raise _missing(language, str(error)) from None


def whole_toolchain(language: Language, languages: Languages, *, fresh: bool = False) -> Toolchain:
    """As `toolchain_of`, but the other programs that the language calls must be there too."""
    toolchain = toolchain_of(language, fresh=fresh)
    for name in language.needs:
        toolchain_of(languages[name])
    if language.version and language.version[0].startswith("{bin}"):
        check_program(fill(language.version, toolchain.value_of)[0], language)
    return toolchain


def check_program(path: str, language: Language) -> None:
    """For a program that should lie beside the tool, as javac does beside java."""
    if not which(path, ()):
        raise _missing(language, f"{os.path.basename(path)} was not found")


def not_installed(name: str) -> str:
    if sys.platform == "win32" and name == "sh":
        return (
            "This needs the shell sh, which Windows lacks. In bot.toml, write the command as a "
            'list such as ["python", "main.py"], or run arena from Git Bash.'
        )
    where = "and put it on PATH" if sys.platform == "win32" else "in /usr/bin or /usr/local/bin"
    return (
        f"{name[:80]} was not found. Install it {where}, or add it under [languages] in arena.toml."
    )


def _missing(language: Language, cause: str) -> MissingTool:
    return MissingTool(
        f"{cause}. {language.remedy}, or set tool under [languages.{language.name}] in arena.toml."
    )


def which(word: str, folders: Iterable[str]) -> str | None:
    if word == SHELL and sys.platform == "win32":  # Git for Windows brings one
        word, folders = "sh", SYSTEM_PATH
    paths = [f"{folder}/{word}" for folder in folders if os.path.isabs(folder)]
    return next(filter(None, map(find_program, [word] if os.path.dirname(word) else paths)), None)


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
    said = done.stdout or done.stderr  # on Windows in any code page, on which os.fsdecode fails
    return said.decode(sys.getfilesystemencoding(), "surrogateescape").strip()


@once
def _find(candidates: tuple[str, ...], locate: Command, path: str, fresh: bool) -> Toolchain:
    found = next(filter(None, (_search(word, path) for word in candidates)), None)
    if found is None:
        where = " where arena.toml says" if os.path.dirname(candidates[0]) else ""
        raise MissingTool(f"{os.path.basename(candidates[0])} was not found{where}")
    tool, roots = _located(found, locate, fresh) if locate else (_followed(found), [])
    real = os.path.realpath(tool)
    home, folder = os.path.split(os.path.dirname(real))
    above = [home] if folder == "bin" else []
    parts = [part for root in dict.fromkeys(roots + above) for part in parts_of(root)]
    readable = [
        p for p in dict.fromkeys([*parts, *conda_parts(real), tool, real]) if not is_system(p)
    ]
    root = roots[0] if roots else home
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
    if not fresh and (note := cache.read_note(key)):
        tool, roots, stamp, when = msgspec.json.decode(note)
        if stamp == _stamp(tool) and (stamp == _stamp(found) or time.time() - when < _SHIM_SECONDS):
            return tool, roots
    try:
        answer = ask(fill(locate, {"tool": [found]}.get))
    except MissingTool as error:
        if flag := _memory_ulimit():  # Go and Node.js reserve far more than they use
            raise HostError(
                f"{error}, under this shell's `ulimit {flag}`. Lift that limit and run again."
            ) from None
        raise
    roots = [line for line in answer.splitlines() if os.path.isabs(line) and os.path.isdir(line)]
    inside = which(f"{roots[0]}/bin/{os.path.basename(found)}", ()) if roots else None
    tool = inside or _followed(found)
    cache.write_note(key, msgspec.json.encode([tool, roots, _stamp(tool), time.time()]))
    return tool, roots


def _memory_ulimit() -> str | None:
    if sys.platform == "win32":
        return None
    import resource

    limits = {"-v": resource.RLIMIT_AS, "-d": resource.RLIMIT_DATA}
    soft = {flag: resource.getrlimit(limit)[0] for flag, limit in limits.items()}
    return next((flag for flag in soft if soft[flag] != resource.RLIM_INFINITY), None)


def _stamp(tool: str) -> str:
    try:
        status = os.stat(tool)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def version_line(command: Command) -> str | None:
    """The line of a tool's answer that gives its version."""
    try:
        lines = ask(command).splitlines() if command else []
    except MissingTool:  # not every tool has a flag for it
        return None
    plain = (line for line in lines if not re.search("warning|^Picked up", line))
    return next(plain, "").removeprefix("info: ") or None
