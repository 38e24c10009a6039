"""Seats, places and rule sheets in words, for any game."""

import textwrap
from collections.abc import Iterable, Sequence

from arena.games.presenter import Sheet
from arena.text import printable

WIDTH = 80  # which prints well
_ENDINGS = {1: "st", 2: "nd", 3: "rd"}


def ordinal(place: int) -> str:
    ending = "th" if place % 100 in (11, 12, 13) else _ENDINGS.get(place % 10, "th")
    return f"{place}{ending}"


def listing(items: Sequence[str], last_word: str = "and") -> str:
    """As in `2, 10 and Joker`."""
    return f"{', '.join(items[:-1])} {last_word} {items[-1]}" if items[1:] else "".join(items)


def seat_names(bots: Sequence[str]) -> list[str]:
    """A name for each seat. A bot that has several seats is told apart by their numbers."""
    return [
        printable(bot if bots.count(bot) == 1 else f"{bot} (seat {seat})")
        for seat, bot in enumerate(bots)
    ]


def team_name(side: int) -> str:
    return f"team {'ABC'[side]}"


def side_names(sides: int, names: Sequence[str]) -> list[str]:
    """From the names of the seats."""
    return list(map(team_name, range(sides)) if len(names) > sides else names)


def places_text(names: Sequence[str], places: Sequence[int]) -> str:
    """As in `1st ada, 2nd bob and eve`."""
    groups = [
        (place, [name for name, own in zip(names, places, strict=True) if own == place])
        for place in sorted(set(places))
    ]
    return ", ".join(f"{ordinal(place)} {listing(sharers)}" for place, sharers in groups)


def result_text(sides: int, names: Sequence[str], places: Sequence[int]) -> str:
    return f"Result: {places_text(side_names(sides, names), places[:sides])}."


def sheet_text(sheet: Sheet) -> str:
    sections = [
        [heading, *(wrapped(sentence, "  - ") for sentence in sentences)]
        for heading, sentences in sheet.sections.items()
    ]
    return paragraphs([[sheet.title, "=" * len(sheet.title)], *sections])


def wrapped(text: str, label: str, indent: str | None = None) -> str:
    indent = indent or " " * len(label)
    return textwrap.fill(text, WIDTH, initial_indent=label, subsequent_indent=indent)


def paragraphs(each_as_lines: Iterable[list[str]]) -> str:
    return "\n\n".join(map("\n".join, each_as_lines))
