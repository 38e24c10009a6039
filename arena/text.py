"""Small helpers for text that people read."""

import sys
import unicodedata
from collections.abc import Iterable, Sequence

_INVISIBLE_JOINERS = "\u200c\u200d"  # needed by Persian, Indic scripts and emoji


def printable(text: str | bytes, *, multiline: bool = False) -> str:
    """Spell out every character that could steer a terminal, such as ESC or a bidi override."""
    if isinstance(text, bytes):
        text = text.decode(errors="backslashreplace")
    if text.isprintable():
        return text
    kept = _INVISIBLE_JOINERS + "\u00a0"
    if multiline:
        text = text.replace("\r\n", "\n")
        kept += "\n\t"
        if text.replace("\n", "").isprintable():
            return text
    return "".join(c if c.isprintable() or c in kept else ascii(c)[1:-1] for c in text)


def shell_word(word: object) -> str:
    """Quoted if need be, for a command that the user will type on this machine."""
    import re
    from shlex import quote

    if sys.platform != "win32":
        return quote(str(word))
    return str(word) if re.fullmatch(r"[\w.:\\/+-]+", str(word)) else f'"{word}"'


def name_key(name: str) -> str:
    """Equal for names that a person would call the same, whatever their case or encoding."""
    return unicodedata.normalize("NFKC", name.strip()).casefold()


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(names: Sequence[str], most: int = 4) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def unknown(what: str, given: object, valid: Iterable[str]) -> str:
    """The message for a name that is not on a list: the likely typo, then the whole list."""
    from difflib import get_close_matches

    choices = list(valid)
    close = get_close_matches(str(given).lower(), choices, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    return f"Unknown {what} {given!r}.{hint} Choose from: {', '.join(choices)}."


def duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return (
                f"{seconds / length:,.{int(seconds < 10 * length)}f}".removesuffix(".0")
                + f" {unit}"
            )
    return f"{seconds:.0f} s"
