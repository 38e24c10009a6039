"""What Java, Go and Node.js need to be told, or are stricter about than the author's machine."""

import posixpath
import re

from arena.builds.languages import Language
from arena.builds.sources import Sources
from arena.submissions.filetypes import stem_of, suffix_of
from arena.submissions.tree import MAX_NAME_BYTES, Tree

_MODULE_SYNTAX = r"""(?m)^(?:import[ \t]*[{*"']|import[ \t]+\w|export[ \t])"""
_MAX_NESTING = 8
_JAVA_TOKENS = (
    r"(?P<public>\bpublic\s+(?:(?:final|abstract|sealed|strictfp)\s+){0,3})?"
    r"(?<![.\w])(?:class|interface|enum|record)\s+(?P<name>[\w$]+)"
    r"|(?P<main>\bvoid\s+main\s*\()|[{}]"
)


def proper_names(sources: Sources, language: Language) -> dict[str, str]:
    """Second names for files such as BOT.RS, or `Greedy (1).java` with its class Greedy."""
    names = {}
    for path in sources.files:
        if (suffix := suffix_of(path)) in language.suffixes:
            folder, _, name = path.rpartition("/")
            public = _public_java_class(sources.code(path)) if suffix == ".java" else None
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


def _public_java_class(code: str) -> str | None:
    """The name that javac insists the file must have."""
    depth = 0
    for token in re.finditer(_JAVA_TOKENS, code):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if token["public"] and depth == 0:
            return token["name"]
    return None


def java_main_class(code: str) -> str | None:
    """The full name of the outermost class that has a main method, from `Sources.code`."""
    scopes: list[str] = []
    declared = ""
    best: list[str] = []
    for token in re.finditer(_JAVA_TOKENS, code):
        if token["name"]:
            declared = token["name"]
        elif token["main"]:
            if len(scopes) < (len(best) or _MAX_NESTING):
                best = scopes.copy()
        elif token[0] == "{":
            scopes.append(declared)
            declared = ""
        elif scopes:
            scopes.pop()
    if not best:
        return None
    package = re.search(r"\bpackage\s+([\w.]+)\s*;", code)
    return (f"{package[1]}." if package else "") + "$".join(best)
