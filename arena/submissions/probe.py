"""What this machine can build and run, for `arena doctor`."""

from dataclasses import dataclass

from arena.submissions.commands import fill
from arena.submissions.languages import Language, Languages
from arena.submissions.toolchains import MissingTool, ask, check_program, toolchain_of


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
        command = fill(language.version, toolchain.value_of)
        if command and language.version[0].startswith("{bin}"):
            check_program(command[0], language)
    except MissingTool as error:
        return ToolchainReport(language.name, found=False, remedy=str(error))
    try:
        version = ask(command).partition("\n")[0] if command else None
    except MissingTool:  # not every tool has a flag for it
        version = None
    return ToolchainReport(language.name, True, version, toolchain.tool)
