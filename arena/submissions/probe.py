"""What this machine can build and run, for `arena doctor`."""

import os
from dataclasses import dataclass

from arena.submissions.commands import fill
from arena.submissions.languages import Language, Languages
from arena.submissions.toolchains import MissingTool, ask, missing, toolchain_of, which


@dataclass(frozen=True)
class ToolchainReport:
    language: str
    found: bool
    version: str | None = None  # the first line of the tool's own answer
    path: str | None = None
    remedy: str | None = None


def probe_toolchains(languages: Languages) -> list[ToolchainReport]:
    """Asks every tool afresh, and so also notices a version manager's new default."""
    return [_probe(language, languages) for language in languages if language.tool]


def _probe(language: Language, languages: Languages) -> ToolchainReport:
    try:
        toolchain = toolchain_of(language, fresh=True)
        for name in language.needs:
            toolchain_of(languages[name])
        values = {"tool": [toolchain.tool], "bin": [toolchain.bin], "root": [toolchain.root]}
        command = fill(language.version, values.get)
        if command and os.path.isabs(command[0]) and not which(command[0], ()):
            raise missing(language, f"{os.path.basename(command[0])} was not found")
    except MissingTool as error:
        return ToolchainReport(language.name, found=False, remedy=str(error))
    try:
        version = ask(command).partition("\n")[0] if command else None
    except MissingTool:  # not every tool has a flag for it
        version = None
    return ToolchainReport(language.name, True, version, toolchain.tool)
