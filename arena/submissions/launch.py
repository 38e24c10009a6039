"""Turns a command into all that the sandbox needs to start it: arguments, environment, paths."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arena.limits import Limits
from arena.sandbox import Policy
from arena.submissions.commands import SHELL, SYSTEM_PATH, Command, fill
from arena.submissions.languages import Language, Languages
from arena.submissions.python_kit import kit_folder
from arena.submissions.toolchains import (
    MissingTool,
    Toolchain,
    is_too_wide,
    missing,
    plain_toolchain,
    toolchain_of,
    which,
)

Facts = Callable[[str], Sequence[str] | None]  # the value of a placeholder such as {entry}


@dataclass(frozen=True)
class Launch:
    argv: Command
    env: dict[str, str]
    readable: tuple[str, ...]
    stamps: tuple[str, ...]  # of every toolchain within its reach

    def prepare(self, folder: Path, limits: Limits, *, writable: bool) -> tuple[list[str], Policy]:
        # A virtual machine needs room beside its heap for code, stacks and the collector.
        heap = str(max(16, min(limits.memory * 3 // 4, limits.memory - 80)))
        argv = [word.replace("{heap}", heap) for word in self.argv]
        env = {name: value.replace("{heap}", heap) for name, value in self.env.items()}
        readable = tuple(map(Path, self.readable))
        return argv, Policy(folder, limits, readable=readable, env=env, writable=writable)


class Launcher:
    """Gathers the toolchains of one command."""

    def __init__(self, languages: Languages) -> None:
        self._languages = languages
        self._toolchains: dict[str, Toolchain] = {}
        self._env: dict[str, str] = {}
        self._readable: list[str] = []

    def require(self, language: Language, *, scripted: bool = False) -> None:
        """Raises MissingTool. `scripted` is for a tool that an author's own command may call."""
        if language.name in self._toolchains:
            return
        if language.tool:
            self._toolchains[language.name] = toolchain_of(language)
        values = self._values(language, {}.get)
        for name, value in (language.env | (language.script_env if scripted else {})).items():
            self._env.setdefault(name, " ".join(fill([value], values)))
        for path in fill(language.readable, values):
            if is_too_wide(path):
                raise MissingTool(
                    f"readable under [languages.{language.name}] would open a home folder or the "
                    "tournament's own files to bots. Name just the toolchain's folders."
                )
            if os.path.exists(path):
                self._readable += [path, os.path.realpath(path)]
        for name in language.needs:
            self.require(self._languages[name], scripted=scripted)

    def offer(self, languages: Iterable[Language]) -> None:
        """Puts within reach those of `languages` that this machine has."""
        for language in languages:
            try:
                self.require(language, scripted=True)
            except MissingTool:
                continue

    def mentioned_in(self, text: str) -> list[Language]:
        words = {word.rstrip("0123456789.") for word in set(re.findall(r"[\w+.]+", text))}
        return [language for language in self._languages if words & {*language.commands}]

    def from_language(self, language: Language, template: Command, facts: Facts) -> Launch:
        """For a command from the table of languages, which is the organiser's word."""
        self.require(language)
        first, *rest = fill(template, self._values(language, facts)) or (SHELL,)
        if template[0].startswith("{bin}") and not which(first, ()):
            raise missing(language, f"{os.path.basename(first)} was not found")
        if not template[0].startswith(("{", "./")):
            try:
                self._toolchains[first] = toolchain = plain_toolchain(first)
            except MissingTool as error:
                raise missing(language, str(error)) from None
            first = toolchain.tool
        return self._launch(_expanding_tmpdir((first, *rest), (*template, *language.options)))

    def from_author(self, command: Command, folder: Path) -> Launch:
        """For a stranger's command: naming a program opens nothing but a known toolchain."""
        first, *rest = command
        is_own = not os.path.isabs(first) and (
            "/" in first or os.access(f"{folder}/{first}", os.F_OK)
        )
        if not is_own and (language := self._languages.for_command(first)):
            is_runtime = language.run[:2] == ("{tool}", "{options}")
            launch = self.from_language(
                language, language.run[:2] if is_runtime else ("{tool}",), {}.get
            )
            return replace(launch, argv=(*launch.argv, *rest))
        if is_own and "/" in first:
            return self._launch(command)
        in_system = os.path.dirname(first) in SYSTEM_PATH and which(first, ())
        found = in_system or which(os.path.basename(first), self._path())
        if not found and not is_own:
            raise MissingTool(
                f"{os.path.basename(first)} was not found. Install it in /usr/bin or "
                "/usr/local/bin, or add it under [languages] in arena.toml."
            )
        return self._launch((found or f"./{first}", *rest))

    def _values(self, language: Language, facts: Facts) -> Facts:
        def value_of(name: str) -> Sequence[str] | None:
            toolchain = self._toolchains.get(language.name)
            if name == "options":
                return (*fill(language.options, value_of_plain), *(facts("flags") or ()))
            if toolchain and name in ("tool", "bin", "root"):
                return [getattr(toolchain, name)]
            if toolchain and name == "kit":
                self._readable.append(kit := str(kit_folder(toolchain)))
                return [kit]
            return facts(name)

        def value_of_plain(name: str) -> Sequence[str] | None:
            return None if name == "options" else value_of(name)

        return value_of

    def _path(self) -> list[str]:
        own = [t.bin for t in self._toolchains.values() if t.bin not in SYSTEM_PATH]
        return list(dict.fromkeys([*own, *SYSTEM_PATH]))

    def _launch(self, argv: Command) -> Launch:
        toolchains = self._toolchains.values()
        readable = [*self._readable, *(path for one in toolchains for path in one.readable)]
        return Launch(
            argv,
            {"PATH": ":".join(self._path())} | self._env,
            tuple(dict.fromkeys(readable)),
            tuple(toolchain.stamp for toolchain in toolchains),
        )


def _expanding_tmpdir(argv: Command, trusted: Command) -> Command:
    """Only the sandbox knows a process's $TMPDIR, so a shell in there puts it in the arguments."""
    marked = {word for word in trusted if "$TMPDIR" in word}
    if not marked & {*argv}:
        return argv
    import shlex

    words = (
        '"$TMPDIR"'.join(map(shlex.quote, word.split("$TMPDIR")))
        if word in marked
        else shlex.quote(word)
        for word in argv
    )
    return SHELL, "-c", f'exec {" ".join(words)} "$@"', "sh"
