"""What toolchains need to be told, or are stricter about than the author's machine."""

import json
import posixpath
import re
from pathlib import PurePosixPath

from arena.builds.classes import public_java_class
from arena.builds.languages import Language
from arena.builds.sources import Sources
from arena.submissions.filetypes import is_source, repair, stem_of, suffix_of
from arena.submissions.tree import MAX_NAME_BYTES, Tree

_MODULE_SYNTAX = r"""(?m)^(?:import[ \t]*[{*"']|import[ \t]+\w|export[ \t])"""
_COMMONJS_SYNTAX = r"\brequire\(|\bmodule\.exports\b|\bexports\.\w"
_INCLUDE = r'#[ \t]*include[ \t]*[<"]([^">\n]{1,200})[">]'
_C_FILES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".inl", ".tpp")
_MAX_INCLUDE_FOLDERS = 100


def proper_names(sources: Sources, language: Language) -> dict[str, str]:
    """Second names for files such as BOT.RS, or `Greedy (1).java` with its class Greedy."""
    names = {}
    for path in sources.files:
        if (suffix := suffix_of(path)) in language.suffixes:
            folder, _, name = path.rpartition("/")
            public = public_java_class(sources.code(path)) if suffix == ".java" else None
            proper = (public or stem_of(name)) + suffix
            if suffix == ".go" and not name[0].isalnum():
                proper = f"bot{proper}"
            if proper != name and len(proper.encode()) <= MAX_NAME_BYTES:
                names[path] = posixpath.join(folder, proper)
    return names


def mended(tree: Tree, sources: Sources, entry: str) -> Tree:
    """The files as the entry's toolchain has to see them."""
    language = sources.language(entry)
    if language and not is_source(entry):
        # Not when the bot is read: these files were hashed as data, and versions must not change.
        like = "x.rb" if language.is_direct else "x.java"  # only compilers insist on UTF-8
        own = (path for path in tree if suffix_of(path) in language.suffixes)
        return tree | {path: repair(like, tree[path]) for path in own}
    return tree | _module_package(sources, entry) if suffix_of(entry) == ".js" else tree


def _module_package(sources: Sources, entry: str) -> Tree:
    """Only Node.js 20.19 and later work out by themselves that a .js file is a module."""
    if not re.search(_MODULE_SYNTAX, sources.text(entry)):
        return {}
    above = (str(folder / "package.json") for folder in PurePosixPath(entry).parents)
    path = next((path for path in above if path in sources.files), "package.json")
    try:
        package = json.loads(sources.text(path)) if path in sources.files else {}
    except (ValueError, RecursionError):
        return {}
    if not isinstance(package, dict) or "type" in package or _loads_commonjs(sources):
        return {}
    return {path: json.dumps(package | {"type": "module"}).encode()}


def _loads_commonjs(sources: Sources) -> bool:
    """A newer Node.js can mix the two kinds, unless package.json says that all are modules."""
    own = [p for p in sources.files if suffix_of(p) == ".js" and "node_modules/" not in p]
    loaded = {
        name for path in own for name in re.findall(r"""/([^/"'\n]+)["']""", sources.text(path))
    }
    return any(
        re.search(_COMMONJS_SYNTAX, text) and not re.search(_MODULE_SYNTAX, text)
        for text in (sources.text(path) for path in own if posixpath.basename(path) in loaded)
    )


def include_folders(sources: Sources) -> list[str]:
    """The folders from which the #include lines lead to a file, as a build system would name."""
    texts = (sources.text(path) for path in sources.files if suffix_of(path) in _C_FILES)
    names = {name for text in texts for name in re.findall(_INCLUDE, text)}
    folders: dict[str, None] = {}
    for parts in sorted((path.split("/") for path in sources.files), key=len):
        for at in range(1, len(parts)):
            if "/".join(parts[at:]) in names:
                folders["/".join(parts[:at])] = None
    return [*folders][:_MAX_INCLUDE_FOLDERS]
