"""Picks the telling words out of a tool's output."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from arena.text import printable

_MAX_WORDS = 300
_MAX_LINE = 2000
_FOLDERS = r"(?<![\w.)\]*/<])/(?:[^\s/:'\"`()<>]{1,255}/)+"
if os.sep == "\\":
    _FOLDERS += r"|\b[A-Za-z]:\\(?:[^\n\\:'\"`<>]{1,255}\\)+"
# In order of how much they tell: a linker's complaint comes before its driver's "error: ld failed".
_ERRORS = (
    r"undefined reference to|multiple definition of",
    r"^[\w.]*(?:Error|Exception)(?: \[\w+\])?(?::|$)|^Exception in thread|\(\w+Error\)$",
    r"(?i)(?<!info>: )\berror(?:\[\w+\]| [CT]S\d+)?:(?: |$)|\bsyntax error\b|^lua[\w.]*: ",
    r"^Unhandled exception|^<no location info>: error",
    r"^panic: |panicked at|^\S+\.go:\d+|^Can't locate",
    r"not found|No such file|\*\*\*",
)
_PLACE = r'File "(.*)", line (\d+)|(\S.*\.[cm]?js):(\d+)$'  # which Python and Node.js give first


def without_paths(text: str, folder: Path, known: Iterable[str] = ()) -> str:
    """Paths in the bot's `folder` become relative, and any other is cut down to its last part."""
    for start in (f"file://{folder}/", f"{folder}/./", f"{folder}/", f"{folder}{os.sep}"):
        text = text.replace(start, "")
    text = text.replace(str(folder), ".")
    for path in sorted(known, key=len, reverse=True):  # these may hold spaces, unlike the pattern
        short = f"/x/{os.path.basename(path)}"
        text = text.replace(path + os.sep, f"{short}/").replace(path, short)
    return re.sub(_FOLDERS, "", text)


def gist(output: str) -> str:
    """The first error, with the place that it names; failing that, the last line."""
    lines = [line[:_MAX_LINE].strip() for line in output.splitlines() if line.strip()]
    if not lines:
        return ""
    matches = (i for pattern in _ERRORS for i, line in enumerate(lines) if re.search(pattern, line))
    at = next(matches, len(lines) - 1)
    words = lines[at]
    following = lines[at + 1] if at + 1 < len(lines) else ""
    if places := [place for line in lines[:at] if (place := re.match(_PLACE, line))]:
        words = ":".join(filter(None, places[-1].groups())) + f": {words}"
    elif following.startswith("--> "):  # rustc gives it after
        words = f"{following[4:]}: {words}"
    elif re.search(r":(?: \[GHC-\d+\])?$", words):
        words = f"{words} {following}"
    words = printable(words.removeprefix("./"))
    return words if len(words) <= _MAX_WORDS else f"{words[:_MAX_WORDS]}…"
