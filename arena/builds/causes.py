"""Names the real cause of a failed build or start, where the tool's own words would mislead."""

import os
import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from arena.builds.launch import Launch, Program
from arena.builds.logs import gist
from arena.builds.newer import needs_newer
from arena.builds.toolchains import not_installed
from arena.submissions.filetypes import stem_of
from arena.submissions.tree import MAX_LISTED
from arena.text import listed, printable

_NOT_FOUND = 127  # a shell's exit status
_MAX_LINE = 500  # a bot chooses what is searched, so no search may be slow
_PROJECT_BYTES = 1 << 16
_PROJECT_FILES = (
    r"pom\.xml|build\.gradle(?:\.kts)?|.*\.(?:csproj|cabal)|(?:package|composer)\.json"
    r"|requirements\.txt|pyproject\.toml|Cargo\.toml"
)
_INSTALL = {
    "tsc": "tsc was not found, and Node.js is older than 22.13, which can do without it. "
    "Install TypeScript (npm install -g typescript; Debian: apt install node-typescript).",
    "dotnet-sdk": "dotnet is there, but without its SDK. Install the .NET SDK, 6 or later.",
}
# How each tool says that it found no file or module of some name.
_ABSENT = (
    r"fatal error: '?([^\s:']+)'?(?:: No such file| file not found)",
    r"(?:No module named|Cannot find (?:module|package)|Failed opening required|module) "
    r"""[`'"‘]([^\n'"’]{1,200})['"’](?:$|;| imported| not found| \(include_path| from)""",  # noqa: RUF001
    r"Could not find module ‘([\w.]+)",  # noqa: RUF001
    r"cannot import name '(\w+)' from",
    r"cannot load such file -- (\S+)",
    r"Can't locate (\S+) in @INC",
    r"file not found for module `(\w+)`",
    r"package (\S+) (?:is not in (?:GOROOT|std)|does not exist)",
    r"no required module provides package ([^\s;:]+)",
    r"(?i:no such file or directory)(?::|, open| @ \w+ -) '?([^\n']{1,200})",
    r"FileNotFoundException: (\S+)",
)
_NO_LIBRARY = (
    r"package \S+ does not exist|(?i:unresolved reference)|NoClassDefFoundError|CS0246|CS0234"
    r"|Cannot find (?:module|package)|No module named|Could not (?:find|load) module|autoload\.php"
)
_IN_DEPENDENCY = r"(?:(?!</dependency>)[\s\S]){0,500}?"
_JARS = "Hand in the jar of each, in any folder"
# By a project file's name: how it lists the libraries that it needs, and what to do instead.
_DEPENDENCIES = {
    r"pom\.xml": (
        rf"<dependency>(?!{_IN_DEPENDENCY}<scope>test){_IN_DEPENDENCY}<artifactId>([^<]+)",
        _JARS,
    ),
    r"build\.gradle.*": (
        r"""\b(?:implementation|api|compile|compileOnly)[ (]+["'][^:"']+:([^:"']+)""",
        _JARS,
    ),
    r".*\.csproj": (
        r'<PackageReference\s+Include="([^"]+)"',
        "Hand in the .dll of each, and name it in a <HintPath>",
    ),
    r"package\.json": (r'"dependencies"\s*:\s*\{\s*"([^"]+)"', "Hand in node_modules too"),
    r"composer\.json": (r'"([\w.-]+/[\w.-]+)"\s*:', "Hand in the vendor folder too"),
    r"requirements\.txt": (
        r"(?m)^([A-Za-z][\w.-]*)",
        "Hand in their source, or ask the organiser to install them for bots",
    ),
    r".*\.cabal": (
        r"(?:build-depends:|,)\s*(?!base\b)([a-z][\w-]*)",
        "Use only the packages that come with GHC, or hand in their source",
    ),
}
_OFFLINE = r"offline|GOPROXY=off|go\.sum entry|resolve host|no required module provides"
_OTHER = {
    r"Microsoft\.DotNet\.Cli|Failed to create CoreCLR": (
        "In the sandbox, a script cannot call dotnet, and `dotnet build` and `dotnet run` do not "
        "work. Hand in the C# source without such commands: arena compiles it itself."
    ),
    r"not supported in strip-only mode": (
        "This machine has no tsc, and Node.js only strips types. Do without that, or ask the "
        "organiser to install TypeScript."
    ),
    r"does not provide an export named|require is not defined in ES|ERR_REQUIRE_ESM"
    r"|Cannot use import statement outside": (
        "Check that the files agree on one kind of module, import or require; in TypeScript, "
        "import a type with `import type`."
    ),
    r"error: unrecognized .*-std=gnu\+\+2a": (
        "This compiler is too old for C++20. Install GCC 10 or later (on Windows, from MSYS2)."
    ),
    r"only available from C\+\+23|only available with .-std=(?:c|gnu)\+\+2[3b]": (
        "That is C++23, and bots are compiled as C++20. Do without it, or hand in a Makefile."
    ),
}


def explain_build(
    exit_status: int, log: str, folder: Path, launch: Launch
) -> tuple[str, str, bool]:
    """For a build in `folder` that failed: the status, the reason, and whether it is a lack."""
    absent = re.search(r"(?m)(?:^|: )([\w+.-]+): (?:command )?not found$", log)
    if exit_status == _NOT_FOUND and absent:
        return "toolchain_missing", _INSTALL.get(absent[1]) or not_installed(absent[1]), True
    if "ghc: there is no package.cache" in log:  # conda writes it on activation
        return "toolchain_missing", "GHC has no list of its packages. Run `ghc-pkg recache`.", True
    words = gist(log) or f"The build ended with exit status {exit_status} and no message"
    cause = next(_causes(log, folder, launch), _Cause("Fix that, and try it with `arena check`."))
    return "build_failed", f"{words.rstrip('.')}. {printable(cause.text)}", cause.is_a_lack


def explain_start(stderr: str, program: Program) -> str | None:
    """One more sentence about a bot that died, if its stderr points to a known cause."""
    cause = next(_causes(stderr, program.folder, program.launch), None) if stderr.strip() else None
    return printable(cause.text) if cause else None


class _Cause(NamedTuple):
    text: str
    is_a_lack: bool = False  # of a library or a newer toolchain, which the author's machine has


def _causes(output: str, folder: Path, launch: Launch) -> Iterator[_Cause]:
    """The surest first."""
    files = sorted(islice(_files_in(folder), MAX_LISTED))
    output = "\n".join(line[:_MAX_LINE] for line in output.splitlines())
    absent = (name for pattern in _ABSENT for name in re.findall(pattern, output, re.MULTILINE))
    for name in [*dict.fromkeys(absent)][:5]:
        if path := _in_another_case(name, files):
            yield _Cause(
                f"The code asks for {name}, but the name here is {path}. "
                "Letter case matters on this machine: make the two agree."
            )
    projects = {
        path: _start_of(folder / path)
        for path in [p for p in files if re.fullmatch(_PROJECT_FILES, os.path.basename(p))][:20]
    }
    yield from (_Cause(text, is_a_lack=True) for text in _lacks(output, projects, launch))
    yield from (_Cause(text) for sign, text in _OTHER.items() if re.search(sign, output))
    yield from map(_Cause, needs_newer("", projects, launch))


def _lacks(output: str, projects: dict[str, str], launch: Launch) -> Iterator[str]:
    yield from needs_newer(output, {}, launch)
    if re.search(_NO_LIBRARY, output):
        yield from _ignored_dependencies(projects)
    if re.search(_OFFLINE, output):
        yield "Builds have no network: hand in the libraries too (cargo vendor, go mod vendor)."


def _files_in(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in ("node_modules", "__pycache__")]
        for path in (os.path.join(parent, name) for name in names):
            # A build may leave a link to one of the host's files, or a pipe.
            if os.path.isfile(path) and not os.path.islink(path):
                yield os.path.relpath(path, folder).replace(os.sep, "/")


def _start_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return file.read(_PROJECT_BYTES).decode(errors="replace")
    except OSError:
        return ""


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


def _ignored_dependencies(projects: dict[str, str]) -> Iterator[str]:
    for path, text in projects.items():
        for name, (pattern, remedy) in _DEPENDENCIES.items():
            if re.fullmatch(name, os.path.basename(path)) and (needed := re.findall(pattern, text)):
                yield (
                    f"Builds have no network, so the dependencies in {path} are ignored "
                    f"({listed([one[:80] for one in needed])}). {remedy}."
                )
