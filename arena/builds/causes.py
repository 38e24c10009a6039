"""Names the real cause of a failed build or start, where the tool's own words would mislead."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

from arena.builds.languages import hook, lore, shipped
from arena.builds.launch import Launch, Program
from arena.builds.logs import gist
from arena.builds.toolchains import not_installed, version_line
from arena.submissions.commands import Command
from arena.submissions.filetypes import stem_of
from arena.submissions.tree import MAX_LISTED
from arena.text import listed, printable

_NOT_FOUND = 127  # a shell's exit status
_MAX_LINE = 500  # a bot chooses what is searched, so no search may be slow
_PROJECT_BYTES = 1 << 16
_MAX_PROJECTS = 20
# These two are not any one language's words.
_ABSENT = r"(?i:no such file or directory)(?::|, open| @ \w+ -) '?([^\n']{1,200})"
_OFFLINE = r"offline|resolve host"
_NO_NETWORK = "Builds have no network"
_ADVICE = "Write it for that version, or ask the organiser for a newer one."


def explain_build(exit_status: int, log: str, folder: Path, launch: Launch) -> tuple[str, str]:
    """The status and the reason for a build in `folder` that failed."""
    remedies = [
        text
        for one in lore().values()
        for sign, text in one.missing.items()
        if re.search(sign, log)
    ]
    absent = re.search(r"(?m)(?:^|: )([\w+.-]+): (?:command )?not found$", log)
    if exit_status == _NOT_FOUND and absent:
        remedies.append(not_installed(absent[1]))
    if remedies:
        return "toolchain_missing", remedies[0]
    words = gist(log) or f"The build ended with exit status {exit_status} and no message"
    cause = next(_causes(log, folder, launch), "Fix that, and try it with `arena check`.")
    return "build_failed", f"{words.rstrip('.')}. {printable(cause)}"


def explain_start(stderr: str, program: Program) -> str | None:
    """One more sentence about a bot that died, if its stderr points to a known cause."""
    cause = next(_causes(stderr, program.folder, program.launch), None) if stderr.strip() else None
    return cause and printable(cause)


def is_a_lack(reason: str) -> bool:
    """Whether it blames a library or a newer toolchain, which the author's machine has."""
    return _NO_NETWORK in reason or _ADVICE in reason


def _causes(output: str, folder: Path, launch: Launch) -> Iterator[str]:
    """The surest first. A script may call any tool, so the signs of every language count."""
    files, known = sorted(islice(_files_in(folder), MAX_LISTED)), lore().values()
    output = "\n".join(line[:_MAX_LINE] for line in output.splitlines())
    signs = [*(sign for one in known for sign in one.absent), _ABSENT]
    for name in [*dict.fromkeys(name for sign in signs for name in re.findall(sign, output))][:5]:
        if path := _in_another_case(name, files):
            yield (
                f"The code asks for {name}, but the name here is {path}. "
                "Letter case matters on this machine: make the two agree."
            )
    used = {name: command for name, command in launch.versions if name in shipped()}
    toolchains = [(shipped()[name].get("like", name), used[name]) for name in used]
    for language, version_command in toolchains:
        yield from _too_old_by(output, language, version_command)
    if any(one.no_library and re.search(one.no_library, output) for one in known):
        yield from _ignored_libraries(folder, files)
    if re.search("|".join([_OFFLINE, *(one.offline for one in known if one.offline)]), output):
        yield f"{_NO_NETWORK}: hand in the libraries too (cargo vendor, go mod vendor)."
    for one in known:
        yield from (text for sign, text in one.hints.items() if re.search(sign, output))
    for language, version_command in toolchains:
        yield from _too_old_for(folder, files, language, version_command)


def _too_old_by(output: str, language: str, version_command: Command) -> Iterator[str]:
    """Recognises source that is written for a newer toolchain than this machine has."""
    title = lore()[language].title or language.capitalize()
    for wanted, sign in lore()[language].newer.items():
        if (found := re.search(sign, output)) and (has := _installed(language, version_command)):
            wanted = _release(language, found[1]) if wanted == "named" else wanted
            if wanted == "next":
                yield f"That may need a newer {title} than this machine's {has}. {_ADVICE}"
            elif _numbers(has) < _numbers(wanted):
                yield f"That needs {title} {wanted}; this machine has the older {has}. {_ADVICE}"


def _too_old_for(folder: Path, files: list[str], language: str, command: Command) -> Iterator[str]:
    title = lore()[language].title or language.capitalize()
    for project in lore()[language].projects:
        for path, (wanted, *_) in _said_in(project.file, project.version, folder, files):
            if (has := _installed(language, command)) and _numbers(has) < _numbers(wanted):
                yield (
                    f"{path} asks for {title} {wanted}, and this machine has the "
                    f"older {has}. If the code works on yours, that is the cause. {_ADVICE}"
                )


@cache
def _installed(language: str, version_command: Command) -> str | None:
    said = version_line(version_command) or ""
    version = re.search(r"\d+(?:\.\d+)+|\d+$", re.sub(r"\(.*?\)", "", said))
    return _release(language, version[0]) if version and "clang" not in said else None  # not GCC's


def _release(language: str, number: str) -> str:
    return str((hook(language, "release") or str)(number))


def _numbers(version: str) -> list[int]:
    return [int(number[:9]) for number in version.split(".")]


def _ignored_libraries(folder: Path, files: list[str]) -> Iterator[str]:
    for project in (project for one in lore().values() for project in one.projects):
        for path, needed in _said_in(project.file, project.libraries, folder, files):
            yield (
                f"{_NO_NETWORK}, so the dependencies in {path} are ignored "
                f"({listed([one[:80] for one in needed])}). {project.remedy}."
            )


def _said_in(
    name: str, pattern: str, folder: Path, files: list[str]
) -> Iterator[tuple[str, list[str]]]:
    """Each project file of that name in which `pattern` finds something, with what it finds."""
    for path in [p for p in files if re.fullmatch(name, os.path.basename(p))][:_MAX_PROJECTS]:
        with suppress(OSError), (folder / path).open("rb") as file:
            text = file.read(_PROJECT_BYTES).decode(errors="replace")
            if found := pattern and re.findall(pattern, text):
                yield path, found


def _files_in(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in ("node_modules", "__pycache__")]
        for path in (os.path.join(parent, name) for name in names):
            # A build may leave a link to one of the host's files, or a pipe.
            if os.path.isfile(path) and not os.path.islink(path):
                yield os.path.relpath(path, folder).replace(os.sep, "/")


def _in_another_case(name: str, files: list[str]) -> str | None:
    """The file or folder that a path or a dotted name would mean, if case did not matter."""
    known: dict[str, str] = {}
    for path in files:
        folder = os.path.dirname(path)
        known |= {f"/{folder}": folder, f"/{posixpath.join(folder, stem_of(path))}": path}
        known[f"/{path}"] = path
    for separators in ("/", "[./]"):
        words = [word for word in re.split(separators, name) if word.strip(".")][-8:]
        for tail in ("/" + "/".join(words[at:]) for at in range(len(words))):
            if alike := [key for key in known if key.lower().endswith(tail.lower())]:
                return None if any(key.endswith(tail) for key in alike) else known[alike[0]]
    return None
