"""What several languages' files use."""

import os
import re
import subprocess
import sys
from typing import NoReturn

# Every branch also accepts the end of the text, so an unclosed one cannot make a search quadratic.
_NOT_CODE = r'//.*|/\*[\s\S]*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"?|\'(?:\\.|[^\'\\\n])\''
_MAX_NESTING = 8


def become(command: list[str]) -> NoReturn:
    """Windows has no exec: there, its caller would take the program to have ended at once."""
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def bare_code(text: str) -> str:
    """The text of a C-like language, without comments and literals."""
    return re.sub(_NOT_CODE, " ", text)


def package_prefix(text: str) -> str:
    package = re.search(r"\bpackage\s+([\w.]+)", bare_code(text))
    return f"{package[1]}." if package else ""


def scopes_of_main(text: str, keywords: str, main: str) -> list[str]:
    """The names of the blocks round the outermost main function. `keywords` declare a block."""
    tokens = rf"(?<![.\w:])(?:{keywords})\s+(?P<name>[\w$.]+)|(?P<main>{main})|[{{}};]"
    scopes: list[str] = []
    declared, best = "", None
    for token in re.finditer(tokens, bare_code(text)):
        if token["name"]:
            declared = token["name"]
        elif token["main"]:
            if len(scopes) < (_MAX_NESTING if best is None else len(best)):
                best = scopes.copy()
        elif token[0] == "}":
            del scopes[-1:]
        else:
            scopes += [declared] if token[0] == "{" else []
            declared = ""
    return best or []
