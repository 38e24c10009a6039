"""A CSV file as course systems and spreadsheets save it, in which single cells can be changed.

The csv module forgets how each cell was quoted and how each line ended, so this keeps the text.
"""

import codecs
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from arena.decoding import encoding_of, without_fence
from arena.errors import UsageError

MAX_BYTES = 16 << 20
MAX_ROWS = 50_000
MAX_CELLS = 3_000_000
_SEPARATORS = ",;\t|"
_DECLARATION = re.compile(r'"?sep=([,;\t|])"?(?:\r\n|\r|\n)', re.IGNORECASE)
_QUOTED = re.compile(r' *"((?:[^"]++|"")*+)"')


@dataclass
class Row:
    number: int  # from 1, as a spreadsheet shows it
    written: list[str]  # each cell as it stands in the file
    end: str

    def __getitem__(self, column: int) -> str:
        cell = self.written[column] if column < len(self.written) else ""
        if quoted := _QUOTED.match(cell):
            cell = quoted[1].replace('""', '"') + cell[quoted.end() :]
        return cell.strip()

    @property
    def cells(self) -> list[str]:
        return [self[column] for column in range(len(self.written))]


@dataclass
class Sheet:
    path: Path
    rows: list[Row]
    separator: str
    encoding: str
    start: str  # the byte-order mark and Excel's `sep=` line, if it has them
    is_exact: bool  # whether the text gives the file's bytes again

    def put(self, row: Row, column: int, text: str) -> None:
        row.written += [""] * (column + 1 - len(row.written))
        filled = [cell for cell in row.written if cell]
        is_quoted = row.written[column].startswith('"') or all(c[0] == '"' for c in filled)
        if is_quoted or self.separator in text or '"' in text:
            text = '"' + text.replace('"', '""') + '"'
        row.written[column] = text

    def to_bytes(self, columns: Sequence[int] | None = None) -> bytes:
        """With only these columns, if any are given."""
        text = self.start
        for row in self.rows:
            cells = row.written
            if columns is not None:
                cells = [cells[column] for column in columns if column < len(cells)]
            text += self.separator.join(cells) + row.end
        with suppress(UnicodeEncodeError):
            if self.is_exact:
                return text.encode(self.encoding, "surrogateescape")
        raise UsageError(
            f"{self.path} cannot be written back in its encoding, which seems to be "
            f"{self.encoding}. Save it as CSV UTF-8."
        )


def read_sheet(path: Path) -> Sheet:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{path} is a workbook or a zip. Download or save the sheet as CSV.")
    too_big = UsageError(
        f"{path} is over {MAX_BYTES >> 20} MiB, {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. "
        "Download only this course and assignment."
    )
    if len(data) > MAX_BYTES:
        raise too_big
    encoding = encoding_of(data).removesuffix("-sig")
    if encoding == "utf-16":  # which would write it back in this machine's byte order
        encoding += "-be" if data.startswith(codecs.BOM_UTF16_BE) else "-le"
    try:
        text = data.decode(encoding, "surrogateescape")
        is_exact = text.encode(encoding, "surrogateescape") == data
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise UsageError(f"{path} is not text, or is damaged. Download or save the sheet as CSV.")

    start = "\ufeff" * text.startswith("\ufeff")
    text = text.removeprefix(start)
    if (inside := without_fence(text)) != text:
        text = inside.lstrip("\r\n")
    if declaration := _DECLARATION.match(text):
        separator, text = declaration[1], text[declaration.end() :]
        start += declaration[0]
    else:
        separator = max(_SEPARATORS, key=lambda separator: _regularity(text, separator))
    if text.count(separator) > MAX_CELLS:
        raise too_big
    rows = list(islice(_split(text, separator), MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise too_big
    for row in rows:
        if any(cell.startswith('"') and not _QUOTED.match(cell) for cell in row.written):
            raise UsageError(
                f"{path}, row {row.number}: a quotation mark is never closed. "
                "Download or save the sheet again."
            )
    return Sheet(path, rows, separator, encoding, start, is_exact)


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows this separator cuts into the same number of cells, and that."""
    rows = islice(_split(text[:200_000], separator), 50)
    widths = Counter(len(row.written) for row in rows if len(row.written) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _split(text: str, separator: str) -> Iterator[Row]:
    mark = re.escape(separator)
    cell = re.compile(rf'((?: *"(?:[^"]++|"")*+")?[^{mark}\r\n]*)({mark}|\r\n|\r|\n|)')
    number, cells, position = 1, list[str](), 0
    while position < len(text) or cells:
        match = cell.match(text, position)
        assert match
        cells.append(match[1])
        position = match.end()
        if match[2] != separator:
            yield Row(number, cells, match[2])
            number, cells = number + 1, []
