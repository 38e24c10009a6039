"""Python. What it runs in the sandbox is in python_kit/, since bots get that too."""

import posixpath
import re
import sys
from collections.abc import Iterable
from dataclasses import replace

from arena.builds.languages import Languages, own_python
from arena.builds.launch import Launch, Launcher, words_of
from arena.builds.sources import Sources
from arena.submissions import Start, Submission, store
from arena.submissions.commands import Command
from arena.submissions.filetypes import stem_of, suffix_of

_ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_PIP = {
    "file": r"requirements\.txt",
    "libraries": r"(?m)^([A-Za-z][\w.-]*)",
    "remedy": "Hand in their source, or ask the organiser to install them for bots",
}
_PYPROJECT = {"file": r"pyproject\.toml", "version": r'requires-python\s*=\s*"[>=~ ]*(3\.\d+)'}
PYTHON = {
    "aliases": ["py", "python3"],
    "suffixes": [".py", ".pyw"],
    "tool": "{own_python}",
    "commands": ["python", "py"],
    "locate": ["{tool}", "-I", "-c", "import sys; print(sys.prefix); print(sys.base_prefix)"],
    "main": r"__main__|\bstdin\b|\binput\(|\barena\.bot\b",
    "build": "{tool} {kit}/_arena_compile.py {entry}",
    "run": "{tool} {options} {kit}/_arena_launch.py {entry}",
    "env": {"PYTHONPATH": "{kit}", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
    | {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONNOUSERSITE": "1", **_ONE_THREAD},
    "remedy": "Install Python 3.11 or later",
    "projects": [_PIP, _PYPROJECT],
    "absent": [r"No module named '([^\n']{1,200})'", r"cannot import name '(\w+)' from"],
    "no_library": "No module named",
    "newer": {
        "3.10": r"(?m)^ +match .*:\n.*\nSyntaxError|for \|: 'type' and",
        "3.11": r"cannot import name '(?:Self|StrEnum)'|No module named 'tomllib'",
        "3.12": r"(?m)^ +(?:type \w+.*=|(?:def|class) \w+\[).*\n.*\nSyntaxError"
        r"|SyntaxError: f-string(?:: unmatched|: expecting '}'| expression part cannot)"
        r"|(?:import name|attribute) '(?:batched|override|sumprod)'",
    },
}
TABLES = {"python": PYTHON}

_MAX_STARTED = 20
_IMPORT = r"(?m)^[ \t]*(?:from|import) +(\w{1,100})(?:\.| +import +)(\w+)"
_OTHERS = {*sys.stdlib_module_names, "arena", "numpy"}  # os.path, arena.bot, numpy.random
_ARCHIVES = (".zip", ".whl", ".egg", ".pyz")


def import_check(command: Command, sources: Sources, languages: Languages) -> Launch | None:
    """A build that only warns of imports, for Python that a script or a command starts."""
    names = {name for word in words_of(command, sources) for name in word.split(".")}
    started = [
        f"./{path}"
        for path in sources.files
        if path.endswith(".py") and stem_of(path.removesuffix("/__main__.py")) in names
    ]
    if not started or languages["python"].tool != own_python().tool:
        return None
    template = "{tool}", "-B", "{kit}/_arena_compile.py", "--only-warn", "{sources}"
    values = {"sources": started[:_MAX_STARTED]}
    return Launcher(languages).from_language(languages["python"], template, values.get)


def may_shadow(files: Iterable[str], entry: str) -> bool:
    """Whether an import could find one of these in place of a module that a fork server has.

    A bot may put any of its folders or archives on its path. The launcher sees to the entry.
    """
    others = [path for path in files if path != entry and "__pycache__/" not in path]
    names = {part.partition(".")[0] for path in others for part in path.split("/")}
    return not names.isdisjoint(_OTHERS) or any(path.endswith(_ARCHIVES) for path in others)


def package_name(sources: Sources, stderr: str) -> str | None:
    """The name by which a bot imports itself, if it failed since Python did not find that package.

    That is so if the bot's top folder is itself the package, or if the package lies in src/.
    """
    missing = re.search(r"No module named '(\w+)'", stderr)
    if not missing and "attempted relative import" not in stderr:
        return None
    python = [path for path in sources.files if suffix_of(path) == ".py"]
    if missing and any(f"/{missing[1]}/" in path for path in python):
        return missing[1]
    modules = {stem_of(path.partition("/")[0]) for path in python}
    imports = re.findall(_IMPORT, "\n".join(map(sources.text, python)))
    names = [name for name, inner in imports if inner in modules and name not in modules | _OTHERS]
    if not missing:
        return names[0] if names else "package"
    is_package = "__init__.py" in python or "__main__.py" in python
    return missing[1] if is_package and missing[1] in names else None


def with_package_at_top(submission: Submission, start: Start) -> Submission:
    """With a second copy of the package's files, in a folder of its name at the top."""
    tree, folder = submission.read_files(), f"{start.package}/"
    homes = (path.partition(f"/{folder}")[0] for path in tree if f"/{folder}" in path)
    home = min((f"{above}/{folder}" for above in homes), key=len, default="")
    moved = {path: folder + path.removeprefix(home) for path in tree if path.startswith(home)}
    kept = {path: data for path, data in tree.items() if not f"{path}/".startswith(folder)}
    version, files = store(kept | {new: tree[path] for path, new in moved.items()})
    entry = moved.get(start.entry or "", start.entry)
    run = tuple(
        f"./{entry}" if posixpath.normpath(word) == start.entry else word
        for word in submission.manifest.run
    )
    manifest = replace(submission.manifest, run=run)
    start = Start(entry if entry in files else None)
    return replace(submission, version=version, files=files, manifest=manifest, start=start)
