"""A CSV file as course systems and spreadsheets save it, in which single cells can be changed.

The csv module forgets how each cell was quoted and how each line ended, so this keeps the text.
"""

import codecs
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from arena.errors import UsageError

MAX_BYTES = 16 << 20
MAX_ROWS = 50_000
MAX_CELLS = 3_000_000
_SEPARATORS = ",;\t|"
_BOMS = {codecs.BOM_UTF8: "utf-8", b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}
# Excel saves plain CSV in the code page of its machine.
_CODE_PAGES = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("mac_roman", "cp850", "cp932", "gbk", "cp949", "cp950"),
)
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
    start: bytes  # the byte-order mark and Excel's `sep=` line, if it has them

    def put(self, row: Row, column: int, text: str) -> None:
        row.written += [""] * (column + 1 - len(row.written))
        filled = [cell for cell in row.written if cell]
        is_quoted = row.written[column].startswith('"') or all(c[0] == '"' for c in filled)
        if is_quoted or self.separator in text or '"' in text:
            text = '"' + text.replace('"', '""') + '"'
        row.written[column] = text

    def to_bytes(self) -> bytes:
        text = "".join(self.separator.join(row.written) + row.end for row in self.rows)
        try:
            return self.start + text.encode(self.encoding, _errors(self.encoding))
        except UnicodeEncodeError as error:
            raise UsageError(
                f"{self.path} is saved in an encoding that has no {text[error.start]!r}. "
                "Save it as CSV UTF-8."
            ) from error


def read_sheet(path: Path, expected: Collection[str] = ()) -> Sheet:
    """`expected` are words that it may hold. They tell the code page of a file not in Unicode."""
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
    bom = next(filter(data.startswith, _BOMS), b"")
    encoding = _BOMS.get(bom) or _guess_encoding(data, expected)
    try:
        text = data[len(bom) :].decode(encoding, _errors(encoding))
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UsageError(f"{path} is not text, or is damaged. Download or save the sheet as CSV.")

    if declaration := _DECLARATION.match(text):
        separator, text = declaration[1], text[declaration.end() :]
        bom += declaration[0].encode(encoding)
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
    return Sheet(path, rows, separator, encoding, bom)


def _errors(encoding: str) -> str:
    """So that a byte which means nothing in the encoding is written back as it was."""
    return "surrogatepass" if encoding.startswith("utf-16") else "surrogateescape"


def _guess_encoding(data: bytes, expected: Collection[str]) -> str:
    if b"\0" in data[:100]:
        return "utf-16-le" if data[1:100:2].count(0) > data[:100:2].count(0) else "utf-16-be"
    with suppress(UnicodeDecodeError):
        data.decode()
        return "utf-8"
    words = sorted({word.lower() for word in expected if not word.isascii()})[:300]

    def words_found(encoding: str) -> int:
        text = data.decode(encoding, "surrogateescape")
        if text.encode(encoding, "surrogateescape") != data:
            return -1
        sample = text[:500_000].lower()
        return sum(word in sample for word in words)

    return max(_CODE_PAGES, key=words_found)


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
