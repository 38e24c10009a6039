"""Turns a command into all that the sandbox needs to start it: arguments, environment, paths."""

import os
import posixpath
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from glob import escape, glob
from pathlib import Path
from shlex import quote

from arena.builds.exposure import is_system, is_too_wide
from arena.builds.languages import Language, Languages, own_python
from arena.builds.logs import without_paths
from arena.builds.python_kit import SCRIPTS, kit_folder
from arena.builds.sources import Sources
from arena.builds.toolchains import (
    MissingTool,
    Toolchain,
    check_program,
    not_installed,
    toolchain_of,
    which,
)
from arena.limits import Limits
from arena.sandbox import Policy, Process, Sandbox
from arena.submissions.commands import SHELL, SYSTEM_PATH, Command, Values, fill
from arena.submissions.filetypes import suffix_of

_BATCH_FILES = (".bat", ".cmd")


@dataclass(frozen=True)
class Launch:
    argv: Command
    env: dict[str, str]
    readable: tuple[str, ...]
    stamps: tuple[str, ...]  # of every toolchain within its reach
    versions: tuple[tuple[str, Command], ...] = ()  # how to ask each of those for its version
    forkable: bool = False  # as in `Policy`

    def extended(self, arguments: Command, variables: Sequence[tuple[str, str]]) -> "Launch":
        argv = self.argv
        if arguments and argv[:-1] == (SHELL, "-c"):
            argv = SHELL, "-c", f'{argv[-1]} "$@"', "sh"
        env, forkable = self.env | dict(variables), self.forkable and not variables
        return replace(self, argv=(*argv, *arguments), env=env, forkable=forkable)

    def prepare(self, folder: Path, limits: Limits, *, writable: bool) -> tuple[list[str], Policy]:
        # A virtual machine needs room beside its heap for code, stacks and the collector.
        heap = str(max(16, min(limits.memory * 3 // 4, limits.memory - 80)))
        argv = [word.replace("{heap}", heap) for word in self.argv]
        env = {name: value.replace("{heap}", heap) for name, value in self.env.items()}
        readable = tuple(map(Path, self.readable))
        return argv, Policy(folder, limits, readable, env, writable, self.forkable)


class Launcher:
    """Gathers the toolchains of one command."""

    def __init__(self, languages: Languages) -> None:
        self._languages = languages
        self._toolchains: dict[str, Toolchain] = {}
        self._env: dict[str, str] = {}
        self._readable: list[str] = []
        self._kit_folder = cache(kit_folder)  # which checks the kit's files each time

    def require(
        self, language: Language, placeholders: Values = lambda _: None, *, scripted: bool = False
    ) -> None:
        """Raises MissingTool. `scripted` is for a tool that an author's own command may call."""
        needed = language, *(self._languages[name] for name in language.needs)
        self._toolchains |= {one.name: toolchain_of(one) for one in needed if one.tool}
        for one in needed:
            values = self._values(one, placeholders)
            for name, value in (one.env | (one.script_env if scripted else {})).items():
                self._env.setdefault(name, " ".join(fill([value], values)))
            if one.tool == own_python().tool:  # nobody chose its packages for bots
                self._env["ARENA_BASE_PYTHON"] = "1"
            paths = (path for word in fill(one.readable, values) for path in _matches(word))
            self._readable += [p for p in paths if not (is_system(p) or is_too_wide(p))]

    def offer_for(self, command: Command, sources: Sources) -> None:
        """An author's command may call the tool of any source here, or any that a script names."""
        words = {word.rstrip("0123456789.") for word in words_of(command, sources)}
        present = {language.name for language in sources.languages()}
        called = self._languages.for_command(command[0])
        for language in self._languages:
            if language.name in present or words.intersection(language.commands):
                with suppress(MissingTool):  # if the command does call it, it will say so itself
                    gets_options = language is called and "{options}" in language.runtime
                    self.require(language, scripted=not gets_options)

    def from_language(
        self, language: Language, template: Command, placeholders: Values = lambda _: None
    ) -> Launch:
        """For a command from the table of languages, which is the organiser's word."""
        self.require(language, placeholders)
        first, *rest = fill(template, self._values(language, placeholders)) or (SHELL,)
        if template[0].startswith("{bin}"):
            check_program(first, language)
        elif not template[0].startswith(("{", "./")):
            self._toolchains[first] = second_tool = toolchain_of(language, instead=first)
            first = second_tool.tool
        needed = language, *(self._languages[name] for name in language.needs)
        trusted = *template, *(word for one in needed for word in one.options)
        launch = self._launch(_expanding_tmpdir((first, *rest), trusted))
        return replace(launch, forkable=_is_plain_python(language, template, rest))

    def from_author(self, command: Command, sources: Sources) -> Launch:
        """For a stranger's command: naming a program opens nothing but a known toolchain."""
        first, *rest = command
        is_own = sources.has(first)
        if not (is_own and "/" in first) and (language := self._languages.for_command(first)):
            launch = self.from_language(language, language.runtime)
            return replace(launch, argv=(*launch.argv, *rest))
        if is_own:
            path = posixpath.normpath(first)
            bare_script = not sources.shebang(path) and b"\0" not in sources.head(path)
            if bare_script and not (sys.platform == "win32" and suffix_of(path) in _BATCH_FILES):
                return self.from_author((SHELL, f"./{path}", *rest), sources)
            return self._launch((f"./{path}", *rest))
        if "/" in first and not (first.startswith("/") or os.path.isabs(first)):
            return self._launch(command)  # which fails, in the system's own words
        name = os.path.basename(first)
        found = (os.path.dirname(first) in SYSTEM_PATH and which(first, ())) or which(
            name, self._path()
        )
        if not found:
            raise MissingTool(not_installed(name))
        return self._launch((found, *rest))

    def _values(self, language: Language, placeholders: Values = lambda _: None) -> Values:
        toolchain = self._toolchains.get(language.name)

        def plain(name: str) -> Sequence[str] | None:
            if toolchain and name == "kit":
                self._readable.append(kit := str(self._kit_folder(toolchain)))
                return [kit]
            if name in ("python", "scripts"):
                return self._script_value(name)
            other = name.removesuffix("_options")
            if other in language.needs and other in self._toolchains:
                return self._values(self._languages[other])("tool" if other == name else "options")
            return (toolchain and toolchain.value_of(name)) or placeholders(name)

        def with_options(name: str) -> Sequence[str] | None:
            if name == "options":
                return (*fill(language.options, plain), *(placeholders("flags") or ()))
            return plain(name)

        return with_options

    def _script_value(self, name: str) -> list[str]:
        """Arena's own Python. It stays off PATH, since a compiler may lie beside it."""
        python = toolchain_of(own_python())
        scripts = f"{self._kit_folder(python)}/{SCRIPTS}"
        self._readable += [*python.readable, scripts]
        return [scripts] if name == "scripts" else [python.tool, "-BES"]

    def _path(self) -> list[str]:
        own = [one.bin for one in self._toolchains.values() if one.bin not in SYSTEM_PATH]
        return list(dict.fromkeys([*own, *SYSTEM_PATH]))

    def _launch(self, argv: Command) -> Launch:
        toolchains = self._toolchains.values()
        readable = [*self._readable, *(path for one in toolchains for path in one.readable)]
        return Launch(
            argv,
            {"PATH": os.pathsep.join(self._path())} | self._env,
            tuple(dict.fromkeys(readable)),
            tuple(toolchain.stamp for toolchain in toolchains),
            tuple(
                (name, fill(self._languages[name].version, toolchain.value_of))
                for name, toolchain in self._toolchains.items()
                if name in self._languages.by_name
            ),
        )


def _is_plain_python(language: Language, template: Command, arguments: Sequence[str]) -> bool:
    """Whether it is a script of the kit with just an entry, as shipped but for the interpreter."""
    own = own_python()
    as_shipped = (language.env, language.needs) == (own.env, own.needs)
    return as_shipped and template in (own.build, own.run) and len(arguments) == 2


def _matches(pattern: str) -> list[str]:
    path = os.path.normpath(pattern)
    return sorted(glob(escape(path).replace("[*]", "*"))) if "*" in path else [path]


def paths_in(command: Command) -> list[str]:
    """Whatever in it could name a file, within a line for the shell too."""
    return [posixpath.normpath(part) for word in command for part in (word, *word.split())]


def words_of(command: Command, sources: Sources) -> set[str]:
    """Those of an author's command, and of the scripts that it may call."""
    named = set(paths_in(command))
    scripts = [path for path in sources.files if path in named or _is_script(path)]
    text = " ".join([*command, *(sources.text(p) for p in scripts if not sources.is_program(p))])
    return set(re.findall(r"[\w+.]+", text))


def _is_script(path: str) -> bool:
    return suffix_of(path) in (".sh", ".bash", ".mk") or path.lower().endswith("makefile")


def _expanding_tmpdir(argv: Command, trusted: Command) -> Command:
    """Only the sandbox knows a process's $TMPDIR, so a shell in there puts it in the arguments.

    On Windows the back end does that itself.
    """
    marked = {word for word in trusted if "$TMPDIR" in word}
    if argv[0] == SHELL or marked.isdisjoint(argv) or sys.platform == "win32":
        return argv
    words = [
        '"$TMPDIR"'.join(map(quote, word.split("$TMPDIR"))) if word in marked else quote(word)
        for word in argv
    ]
    return SHELL, "-c", f'exec {" ".join(words)} "$@"', "sh"


@dataclass(frozen=True)
class Program:
    folder: Path
    launch: Launch

    def start(self, sandbox: Sandbox, limits: Limits) -> Process:
        return sandbox.start(*self.launch.prepare(self.folder, limits, writable=False))

    def without_paths(self, text: str) -> str:
        """What the bot wrote, such as a traceback, without this machine's folders in it."""
        return without_paths(text, self.folder, self.launch.readable)
