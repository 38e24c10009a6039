"""Users' text, made safe for one cell of a table."""

import re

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
