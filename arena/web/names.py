"""What a person or a team may be called, and which names look alike. Imports nothing of Django."""

import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import chain, count

import regex

from arena.errors import UsageError
from arena.text import name_key, printable

MAX_NAME = 40
_UNSEEN = r"[\p{Default_Ignorable_Code_Point}\N{BRAILLE PATTERN BLANK}]"
# Persian and Indic scripts need the joiners, and some Japanese names a variation selector.
# What overrides the direction of writing is no accident, so it is left in to be refused.
_STRAY = regex.compile(rf"(?V1)[{_UNSEEN}--[\u200c\u200d\u202d\u202e\p{{Variation_Selector}}]]")
_FOREIGN = regex.compile(r"(?V1)[^\p{L}\p{M}\p{N}\u200c\u200d ._+&'()\-[\p{P}--\p{ASCII}]]")
_START = regex.compile(r"['\u2019]?[\p{L}\p{N}]")
_TOWER = regex.compile(r"\p{M}{7}")  # of accents, which would run over the lines above


def as_written(typed: str) -> str:
    """Without what a paste brings along. NFKC would take a Thai vowel apart."""
    return " ".join(unicodedata.normalize("NFC", _STRAY.sub("", typed)).split())


def tidy_name(typed: str) -> str:
    name = as_written(typed)
    if not regex.sub(_UNSEEN, "", name).strip():
        raise UsageError("That name is blank. Type one that can be read.")
    if mended(name) != name:
        raise UsageError(
            f"“{printable(typed[:60])}” cannot be a name. A name has up to {MAX_NAME} letters, "
            "digits, spaces and the signs ' . - _ + & ( ), and starts with a letter or a digit."
        )
    return name


def mended(text: str) -> str:
    """What is left of it that can be a name, if anything."""
    plain = " ".join(_TOWER.sub("", _FOREIGN.sub(" ", as_written(text))).split())
    start = _START.search(plain)
    return plain[start.start() :][:MAX_NAME].rstrip() if start else ""


class Names:
    """Those that are in use."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._by_look = {look: name for name in names for look in _looks(name)}

    def add(self, name: str) -> None:
        self._by_look |= dict.fromkeys(_looks(name), name)

    def like(self, name: str) -> str | None:
        return next(filter(None, map(self._by_look.get, _looks(name))), None)

    def require_free(self, typed: str) -> str:
        name = tidy_name(typed)
        if other := self.like(name):
            is_same = name_key(other) == name_key(name)
            problem = "is taken" if is_same else "looks too much like one that is taken"
            raise UsageError(f"The name {name} {problem}. Choose another.")
        return name

    def take_near(self, text: str, otherwise: str = "student") -> str:
        """For text that nobody can be asked to mend, such as a roster's. It may get a number."""
        plain = mended(text) or otherwise
        numbered = (f"{plain[: MAX_NAME - 5].rstrip()} {number}" for number in count(2))
        name = next(n for n in chain([plain], numbered) if not self.like(n))
        self.add(name)
        return name


@lru_cache(20_000)
def _looks(name: str) -> list[tuple[str, str]]:
    """Case is folded before the look is taken, never after, or Ian would be Lan."""
    return [("as typed", _skeleton(name)), ("in any case", _skeleton(name_key(name)))]


def _skeleton(name: str) -> str:
    """Equal for texts that are confusable, as Unicode's report 39 has it."""
    seen = regex.sub(_UNSEEN, "", unicodedata.normalize("NFKD", name))
    return " ".join(unicodedata.normalize("NFD", seen.translate(_prototypes())).split())


@cache
def _prototypes() -> dict[int, str]:
    """The library lists each pair both ways, so a prototype is the one with more twins."""
    from confusable_homoglyphs.confusables import confusables_data

    def weight(text: str) -> tuple[int, int, str]:
        return -len(confusables_data.get(text, ())), -len(text), text

    prototypes = {}
    for text, twins in confusables_data.items():
        if len(character := text.strip("\u200e")) == 1:
            prototype = min(text, *(twin["c"] for twin in twins), key=weight)
            prototypes[ord(character)] = prototype.strip("\u200e")
    return prototypes
