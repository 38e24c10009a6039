"""Tables for people, and users' text made safe for one cell of a table."""

import re
from collections.abc import Container, Iterable, Sequence
from textwrap import fill

from arena.text import printable

# A spreadsheet that expects semicolons starts a cell after each. Some read full-width signs too.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")
# An underscore inside a word marks nothing up, and `rank_order` reads better bare.
_MARKUP = re.compile(r"[\\`*\[\]{}|~$#:@]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.", re.IGNORECASE)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def spreadsheet_cell(text: str) -> str:
    """With an apostrophe before anything that a spreadsheet would run as a formula."""
    return _FORMULA.sub("'", printable(text))


def markdown_cell(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)


def table(
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    left: Container[str] | None = None,
    markdown: bool = False,
) -> str:
    """The columns in `left`, or else all, are aligned to the left. Texts are made safe here."""
    import tabulate  # which takes longer than most commands need for their help

    tabulate.MIN_PADDING = 0  # its spare room round each heading would make the rows wrap
    safe = markdown_cell if markdown else printable
    cells = [["" if cell is None else safe(str(cell)) for cell in row] for row in rows]
    sides = (
        ["left" if left is None or header in left else "right" for header in headers]
        if cells
        else None
    )
    style = "pipe" if markdown else "simple"
    # Left to itself tabulate would turn a bot called 007 into 7.
    return tabulate.tabulate(
        cells, list(map(safe, headers)), style, disable_numparse=True, colalign=sides
    )


def paragraph(text: str, markdown: bool = False) -> str:
    """Not wrapped in Markdown, where a name that came to start a line could begin a list."""
    return text if markdown else fill(printable(text), 96, break_on_hyphens=False)


def span(low: int, high: int, dash: str = "-") -> str:
    return str(low) if low == high else f"{low}{dash}{high}"
