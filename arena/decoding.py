"""Turns a file that a person saved into text."""

import re
from collections.abc import Sequence
from contextlib import suppress

_FENCED = re.compile(r"\s*?(?P<open>[ \t]*(?P<fence>```+|~~~+)[\w \t.-]*)[\r\n]")
# What editors and spreadsheets save. With only a few names to go by, rarer ones win by chance.
_IN_USE = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac_roman", "koi8-r"),
    *(f"cp{number}" for number in (*range(1250, 1259), 874, 932, 949)),
    *("iso8859-9", "gb18030", "big5hkscs"),
)


def encoding_of(data: bytes, among: Sequence[str] = _IN_USE) -> str:
    # Nearly every file is UTF-8, and loading chardet would add a tenth of a second to each command.
    with suppress(UnicodeDecodeError):
        if "\0" not in data.decode():
            return "utf-8"
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data), prefer_superset=True, compat_names=False, include_encodings=among
    )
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
