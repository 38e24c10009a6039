"""Compiles a Python bot to bytecode. Only the entry has to compile: the rest may never be used.
Also warns of imports that work only because of what this machine has installed.

Runs inside the sandbox, under the bots' interpreter.
"""

from __future__ import annotations

import ast
import os
import posixpath
import sys
import warnings
from collections.abc import Iterator
from importlib.machinery import PathFinder
from py_compile import PycInvalidationMode, PyCompileError, compile


def compile_folder(entry: str, modules: set[str]) -> None:
    for path in [entry, *sorted(modules - {entry})]:
        try:
            compile(path, doraise=True, invalidation_mode=PycInvalidationMode.UNCHECKED_HASH)
        except PyCompileError as error:
            print(error.msg.rstrip(), file=sys.stderr)
            if path == entry:
                sys.exit(1)


def stray_imports(entries: list[str], modules: set[str]) -> dict[str, str]:
    """The installed packages that the entries import, themselves or through other files here."""
    own: dict[str, list[str]] = {}
    for path in sorted(modules):
        own.setdefault(os.path.basename(path[:-3].replace("/__init__", "")), []).append(path)
    stray: dict[str, str] = {}
    reached = entries.copy()
    for path in reached:
        for names, line in imports(path):
            reached += [p for name in names for p in own.get(name, ()) if p not in reached]
            if names[0] not in stray and is_installed(names[0], entries[0]):
                stray[names[0]] = f"{posixpath.normpath(path)}:{line}"
    return stray


def imports(path: str) -> Iterator[tuple[list[str], int]]:
    """The words of each import, and its line. The first word of a relative one is empty."""
    try:
        with open(path, "rb") as file:
            nodes = list(ast.walk(ast.parse(file.read())))
    except (SyntaxError, ValueError, RecursionError):
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((alias.name.split("."), node.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            words = [""] * node.level + (node.module or "").split(".")
            yield words + [alias.name for alias in node.names], node.lineno
        elif isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
            called = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            if called in ("import_module", "__import__"):
                yield str(node.args[0].value).split("."), node.lineno


def is_installed(name: str, entry: str) -> bool:
    own = [os.path.abspath(os.path.dirname(entry)), os.getcwd()]
    spec = PathFinder.find_spec(name, own + sys.path) if name.isidentifier() else None
    place = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
    return bool(place and f"-packages{os.sep}" in place and not place.startswith(own[1]))


def main(*arguments: str) -> None:
    """Takes the entry, or --only-warn and the files that a script may start."""
    modules = {
        f"{folder}/{name}".replace(os.sep, "/")
        for folder, _, names in os.walk(".")
        for name in names
        if name.endswith(".py")
    }
    entries = [word for word in arguments if word != "--only-warn"]
    if "--only-warn" not in arguments:
        compile_folder(entries[0], modules)
    if os.environ.get("ARENA_BASE_PYTHON"):
        warnings.simplefilter("ignore")  # compiling has shown them once
        for name, place in stray_imports(entries, modules).items():
            print(
                f"arena: warning: {place} imports {name}, which is not in the standard library. "
                "It happens to be installed here, but the machine that plays the tournament may "
                "lack it: ask the organiser, or hand it in with the bot."
            )


if __name__ == "__main__":
    if serve := os.environ.pop("ARENA_FORK_SERVER", ""):
        exec(serve, {})  # which returns in each build's process
    main(*sys.argv[1:])
    sys.stdout.flush()
    os._exit(0)  # taking Python apart costs more than compiling a bot does
