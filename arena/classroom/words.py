"""Compares names as course systems spell them: each has its own case, order and punctuation."""

import re
import unicodedata

# The scripts from India to Cambodia, whose vowel signs are not letters to \w.
WITH_VOWEL_SIGNS = "\u0900-\u109f\u1780-\u17ff"


def fold(text: str) -> str:
    """In lower case, with no accents and single spaces."""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f\u200b\ufeff]", "", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text)
    return " ".join(text.casefold().split())


def words_of(text: str) -> list[str]:
    return re.findall(rf"(?:[^\W_]|[{WITH_VOWEL_SIGNS}])+", fold(text))


def squash(text: str) -> str:
    """Only the letters and digits, as in a Canvas file name."""
    return "".join(words_of(text))


def spellings(name: str) -> set[str]:
    """The name squashed, starting at each of its words: the family name may come first or last."""
    words = words_of(name)[:12]
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def names_agree(name: str, other: str) -> bool:
    return bool(spellings(name) & spellings(other))
