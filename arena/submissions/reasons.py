"""Picks the telling words out of a tool's output."""

import re
from collections.abc import Iterable
from pathlib import Path

from arena.text import printable

_MAX_WORDS = 300
_MAX_LINE = 2000
_FOLDERS = r"(?<![\w.)\]*/<])/(?:[^\s/:'\"`()<>]{1,255}/)+"
# In order of how much they tell: a linker's complaint comes before its driver's "error: ld failed".
_ERRORS = (
    r"undefined reference to|multiple definition of",
    r"(?i)\berror(?:\[\w+\])?: |\w(?:Error|Exception)\b",
    r"^\S+\.go:\d+",
    r"not found|No such file|\*\*\*",
)


def without_paths(text: str, folder: Path, known: Iterable[str] = ()) -> str:
    """Paths in the bot's `folder` become relative, and any other is cut down to its last part."""
    text = text.replace(f"{folder}/./", "").replace(f"{folder}/", "").replace(str(folder), ".")
    for path in sorted(known, key=len, reverse=True):  # these may hold spaces, unlike the pattern
        text = text.replace(path, f"/x/{path.rpartition('/')[2]}")
    return re.sub(_FOLDERS, "", text)


def gist(output: str) -> str:
    """The first error, with the place that it names; failing that, the last line."""
    lines = [line[:_MAX_LINE].strip() for line in output.splitlines() if line.strip()]
    if not lines:
        return ""
    matches = (i for pattern in _ERRORS for i, line in enumerate(lines) if re.search(pattern, line))
    at = next(matches, len(lines) - 1)
    words = lines[at]
    python_places = [m for line in lines[:at] if (m := re.match(r'File "(.*)", line (\d+)', line))]
    if python_places:
        words = "{}:{}: {}".format(*python_places[-1].groups(), words)
    elif at + 1 < len(lines) and lines[at + 1].startswith("--> "):  # rustc
        words = f"{lines[at + 1][4:]}: {words}"
    words = printable(words.removeprefix("./"))
    return words if len(words) <= _MAX_WORDS else f"{words[:_MAX_WORDS]}…"
