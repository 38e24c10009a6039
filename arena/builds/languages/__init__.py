"""The shipped languages, a file for each. To add a language, add a file.

A file holds tables of the shape that [languages.NAME] has in arena.toml (see docs/languages.md),
with the fields of `Lore` besides. It is a .toml file if that is all. If the language needs code, it
is a .py file, with the tables in TABLES. The code is of two kinds:

- Functions that `hook` finds by their name: `main_class`, `proper_stem`, `mended`, `release`.
- A build step, which the table calls as {scripts}/NAME.py. That runs in the sandbox without
  arena's packages, so such a file imports only the standard library and the _files beside it.
  It exits with 127 when the machine lacks a tool.
"""

import os
import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from arena.submissions.commands import Command
from arena.submissions.filetypes import suffix_of

COMMANDS = ("build", "run", "locate", "version", "options")
# The others follow by name. Of two project files the later counts, so any other beats a Makefile.
_FIRST = ("python", "javascript", "c", "cpp", "make")

Table = dict[str, Any]


class Language(msgspec.Struct, frozen=True):
    name: str
    suffixes: tuple[str, ...] = ()
    companions: tuple[str, ...] = ()
    main: str = ""
    markers: tuple[str, ...] = ()
    builds: tuple[str, ...] = ()
    like: str = ""
    needs: tuple[str, ...] = ()
    tool: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    keeps_version: bool = False  # whether a command such as lua5.1 means the system's own program
    locate: Command = ()
    version: Command = ("{tool}", "--version")
    options: Command = ()
    build: Command = ()
    run: Command = ()
    env: dict[str, str] = {}
    script_env: dict[str, str] = {}
    readable: tuple[str, ...] = ()
    remedy: str = "Install it"

    @property
    def is_direct(self) -> bool:
        """Whether a bot starts from the very file that was handed in."""
        return "{entry}" in self.run

    @property
    def runtime(self) -> Command:
        """The start of `run`, which stands for the tool's name in an author's command."""
        if "{tool}" not in self.run:
            return ("{tool}",)
        end = self.run.index("{tool}") + 1
        return self.run[: end + 1] if "{options}" in self.run[end : end + 1] else self.run[:end]


class Project(msgspec.Struct):
    """A file such as pom.xml. The fields but the last are regular expressions."""

    file: str  # its name
    version: str = ""  # where it says which version of the language it is for
    libraries: str = ""  # where it lists one
    remedy: str = ""  # since a build cannot fetch them


class Lore(msgspec.Struct):
    """What only a shipped table has. From `absent` on, these are signs in a failure's output."""

    title: str = ""  # of the toolchain, if it is not the language's name
    aliases: tuple[str, ...] = ()
    sample: dict[str, str] = {}  # for `arena doctor`: the files of a bot, if there is no starter
    module: str = ""  # finds the name for {main_class}, where that is Main by default
    projects: tuple[Project, ...] = ()
    absent: tuple[str, ...] = ()  # a file or module was not found; the group is its name
    no_library: str = ""
    offline: str = ""
    # By the version that it takes. Compilers quote the line that they refuse. "named" is for a
    # message that gives the version itself, and "next" for one that does not say.
    newer: dict[str, str] = {}
    hints: dict[str, str] = {}  # what to tell the author, by the sign
    missing: dict[str, str] = {}  # the same, for a toolchain that is not whole


class Languages(msgspec.Struct, frozen=True):
    by_name: dict[str, Language]
    configured: tuple[str, ...] = ()  # those that arena.toml has a table for

    def __iter__(self) -> Iterator[Language]:
        return iter(self.by_name.values())

    def __getitem__(self, name: str) -> Language:
        return self.by_name[name]

    @property
    def suffixes(self) -> set[str]:
        return {suffix for language in self for suffix in language.suffixes}

    def for_file(self, path: str) -> Language | None:
        suffix = suffix_of(path)
        return next((one for one in self._configured_first() if suffix in one.suffixes), None)

    def for_command(self, word: str) -> Language | None:
        """The language whose tool `word` stands for, as /usr/bin/python3.12 does for Python."""
        for language in self._configured_first():
            names = {os.path.basename(word)} if language.keeps_version else spellings(word)
            if names.intersection(language.commands):
                return language
        return None

    def _configured_first(self) -> list[Language]:
        return sorted(self, key=lambda language: language.name in self.configured)[::-1]


def spellings(program: str) -> set[str]:
    name = os.path.basename(program)
    if sys.platform == "win32":
        name = name.lower().removesuffix(".exe")
    return {name, name.rstrip("0123456789.")}


@cache
def shipped() -> dict[str, Table]:
    """The tables, by name. A command in a string is split at its spaces."""
    import tomllib

    tables: dict[str, Table] = {}
    for path in sorted(Path(__file__).parent.glob("[a-z]*.*")):
        if path.suffix == ".toml":
            tables |= tomllib.loads(path.read_text(encoding="utf-8"))
        elif path.suffix == ".py":
            tables |= import_module(f"{__name__}.{path.stem}").TABLES
    for table in tables.values():
        table |= table.get("on_windows", {}) if sys.platform == "win32" else {}
        for key in ("tool", *COMMANDS):
            if isinstance(table.get(key), str):
                table[key] = table[key].split()
    return {name: tables[name] for name in (*_FIRST, *tables)}


@cache
def lore() -> dict[str, Lore]:
    return msgspec.convert(shipped(), dict[str, Lore])


@cache
def own_python() -> Language:
    return msgspec.convert(shipped()["python"] | {"name": "python"}, Language)


def language_name(written: str) -> str:
    """One name for `C++`, `c++` and `cpp`."""
    name = written.strip().lower()
    return next((real for real, known in lore().items() if name in known.aliases), name)


def shipped_name(path: str) -> str:
    """That of the language which has this file's suffix, whatever arena.toml says."""
    suffix = suffix_of(path)
    return next((k for k, table in shipped().items() if suffix in table.get("suffixes", ())), "")


def hook(language: str, name: str) -> Callable[..., Any] | None:
    """The function of that name in a shipped language's file, if it has one."""
    return getattr(sys.modules.get(f"{__name__}.{language}"), name, None)


def script_files() -> dict[str, bytes]:
    """What {scripts} holds. The _files are there under their full names too, to be imported."""
    paths = [path for path in Path(__file__).parent.glob("*.py") if path.stem != "__init__"]
    files = {path.name.removeprefix("_"): path.read_bytes() for path in paths}
    package = __name__.replace(".", "/")
    return files | {f"{package}/{p.name}": p.read_bytes() for p in paths if p.name[0] == "_"}
