"""Reads class names out of Java source, which must be free of comments and literals."""

import re

_MAX_NESTING = 8
_TOKENS = (
    r"(?P<public>\bpublic\s+(?:(?:final|abstract|sealed|strictfp)\s+){0,3})?"
    r"(?<![.\w])(?:class|interface|enum|record)\s+(?P<name>[\w$]+)"
    r"|(?P<main>\bvoid\s+main\s*\()|[{}]"
)


def public_class(code: str) -> str | None:
    """The name that javac insists the file must have."""
    depth = 0
    for token in re.finditer(_TOKENS, code):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if token["public"] and depth == 0:
            return token["name"]
    return None


def main_class(code: str) -> str | None:
    """The full name of the outermost class that has a main method."""
    scopes: list[str] = []
    declared = ""
    best: list[str] = []
    for token in re.finditer(_TOKENS, code):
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
