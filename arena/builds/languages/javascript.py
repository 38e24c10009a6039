"""JavaScript, as CommonJS or as ES modules."""

import json
import posixpath
import re
from pathlib import PurePosixPath

from arena.builds.sources import Sources
from arena.submissions.filetypes import suffix_of
from arena.submissions.tree import Tree

_MODULE_SYNTAX = r"""(?m)^(?:import[ \t]*[{*"']|import[ \t]+\w|export[ \t])"""
_COMMONJS_SYNTAX = r"\brequire\(|\bmodule\.exports\b|\bexports\.\w"

_NPM = {
    "file": r"package\.json",
    "version": r'"node"\s*:\s*"[>=^ ]*(\d+)',
    "libraries": r'"dependencies"\s*:\s*\{\s*"([^"]+)"',
    "remedy": "Hand in node_modules too",
}
JAVASCRIPT = {
    "title": "Node.js",
    "aliases": ["js", "node"],
    "suffixes": [".js", ".mjs", ".cjs"],
    "tool": ["node", "nodejs"],
    "commands": ["node", "nodejs"],
    "locate": ["{tool}", "-p", "path.dirname(process.execPath).replace(/.bin$/, '')"],
    "main": r"\bstdin\b|\breadline\b|require\.main",
    "run": "{tool} {options} {entry}",
    "env": {"NODE_OPTIONS": "--max-old-space-size={heap} --v8-pool-size=1"},
    "remedy": "Install Node.js (Debian: apt install nodejs)",
    "projects": [_NPM],
    "absent": [r"Cannot find (?:module|package) '([^\n']{1,200})'"],
    "no_library": "Cannot find (?:module|package)",
    "newer": {
        "20": r"\.(?:toSorted|toReversed|toSpliced) is not a function",
        "21": r"\.groupBy is not a function",
        "22": r"\.(?:withResolvers|union|intersection|difference) is not a function",
    },
    "hints": {
        "does not provide an export named|require is not defined in ES|ERR_REQUIRE_ESM"
        "|Cannot use import statement outside": "Check that the files agree on one kind of "
        "module, import or require; in TypeScript, import a type with `import type`."
    },
}
TABLES = {"javascript": JAVASCRIPT}


def mended(sources: Sources, entry: str) -> Tree:
    """Only Node.js 20.19 and later work out by themselves that a .js file is a module."""
    if suffix_of(entry) != ".js" or not re.search(_MODULE_SYNTAX, sources.text(entry)):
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
