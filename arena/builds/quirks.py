"""Makes up for what a toolchain is stricter about than the author's own machine was."""

import posixpath
import re

from arena.builds import java
from arena.builds.languages import Language
from arena.builds.sources import Sources
from arena.submissions.filetypes import stem_of, suffix_of
from arena.submissions.tree import MAX_NAME_BYTES, Tree

_MODULE_SYNTAX = r"""(?m)^(?:import[ \t]*[{*"']|import[ \t]+\w|export[ \t])"""


def proper_names(sources: Sources, language: Language) -> dict[str, str]:
    """Second names for files such as BOT.RS, or `Greedy (1).java` with its class Greedy."""
    names = {}
    for path in sources.files:
        if (suffix := suffix_of(path)) in language.suffixes:
            folder, _, name = path.rpartition("/")
            public = java.public_class(sources.code(path)) if suffix == ".java" else None
            proper = (public or stem_of(name)) + suffix
            if suffix == ".go" and not name[0].isalnum():
                proper = f"bot{proper}"
            if proper != name and len(proper.encode()) <= MAX_NAME_BYTES:
                names[path] = posixpath.join(folder, proper)
    return names


def missing_files(sources: Sources, entry: str) -> Tree:
    """Only Node.js 22 and later work out by themselves that a .js file is a module."""
    if suffix_of(entry) != ".js" or any(path.endswith("package.json") for path in sources.files):
        return {}
    is_module = re.search(_MODULE_SYNTAX, sources.text(entry))
    return {"package.json": b'{"type": "module"}\n'} if is_module else {}


def declared_main(sources: Sources) -> str:
    """The stem of the file that package.json calls main."""
    if "package.json" not in sources.files:
        return ""
    declared = re.search(r'"main"\s*:\s*"([^"]*)"', sources.text("package.json"))
    return stem_of(declared[1]) if declared else ""
