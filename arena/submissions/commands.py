"""Commands as people write them: a string for the shell, or a list of arguments."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Sequence

Command = tuple[str, ...]
Values = Callable[[str], Sequence[str] | None]  # of placeholders, by name

SHELL = "/bin/sh"
SYSTEM_PATH: tuple[str, ...] = ("/usr/local/bin", "/usr/bin", "/bin")
if sys.platform == "win32":  # which has no such folders, and no sandbox to keep others closed
    SYSTEM_PATH = tuple(filter(None, os.get_exec_path()))
elif sys.platform == "darwin":
    SYSTEM_PATH = ("/opt/homebrew/bin", *SYSTEM_PATH)
PLACEHOLDER = r"(?<!\$)\{([a-z_]+)\}"
_NEEDS_SHELL = r"[|&;<>()$`*?\[~#\n]|^(?:\w+=|(?:cd|exec|exit|export|set|source|[.:])(?:\s|$))"


def parse_command(value: object) -> Command:
    """Raises ValueError with the rest of a sentence about the value."""
    if isinstance(value, str):
        value = _split(value.strip())
    if not isinstance(value, list | tuple) or not all(isinstance(word, str) for word in value):
        raise ValueError('must be a command in quotes, or a list such as ["./bot", "--fast"]')
    if any("\0" in word for word in value) or (value and not value[0].strip()):
        raise ValueError("holds a NUL character or starts with an empty word. Remove it")
    return tuple(value)


def _split(line: str) -> list[str]:
    if not line:
        return []
    if re.search(_NEEDS_SHELL, line):
        return [SHELL, "-c", line]
    try:
        return shlex.split(line)
    except ValueError:
        raise ValueError("has a quote that is never closed. Close it") from None


def fill(words: Sequence[str], value_of: Values) -> Command:
    """Replaces placeholders. One that is a whole word may become several words, or none."""

    def inline(match: re.Match[str]) -> str:
        value = value_of(match[1])
        if value is None:
            return match[0]
        return shlex.join(value) if words[0] == SHELL else " ".join(value)

    filled: list[str] = []
    for word in words:
        if "{" not in word:
            filled.append(word)
        elif (whole := re.fullmatch(PLACEHOLDER, word)) and (v := value_of(whole[1])) is not None:
            filled.extend(v)
        else:
            filled.append(re.sub(PLACEHOLDER, inline, word))
    return tuple(filled)
