"""Turns a file that a person saved into text."""

import re
from contextlib import suppress

_FENCED = re.compile(r"\s*?(?P<open>[ \t]*(?P<fence>```+|~~~+)[\w \t.-]*)[\r\n]")


def encoding_of(data: bytes) -> str:
    # Nearly every file is UTF-8, and loading chardet would add a tenth of a second to each command.
    with suppress(UnicodeDecodeError):
        if "\0" not in data.decode():
            return "utf-8"
    import chardet

    found = chardet.detect(data, max_bytes=len(data), prefer_superset=True, compat_names=False)
    return found["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), errors="replace").removeprefix("\ufeff")


def without_fence(text: str) -> str:
    """Text pasted from a chat or a README may be in a Markdown fence. Lines keep their numbers."""
    fenced = _FENCED.match(text)
    if not fenced:
        return text
    inside = text[: fenced.start("open")] + text[fenced.end("open") :]
    return inside.rstrip().removesuffix(fenced["fence"]).rstrip(" \t")
