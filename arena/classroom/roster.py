"""A sheet with a row for each student: a class list, or a gradebook."""

import re
import unicodedata
from pathlib import Path

from arena.classroom.headings import kind_of
from arena.classroom.sheet import Row, Sheet, read_sheet
from arena.classroom.words import squash
from arena.errors import UsageError
from arena.submissions.register import Student

_PARTICIPANT = re.compile(r"([^\d@]{3,}?)\s*(\d+)")
_POINTS_POSSIBLE = re.compile(r"pointspossible|max(imum)?(points|grade|score)|maximum|outof")
_CANVAS_SPLIT_NAMES = ["LastName", "FirstName", "ID"]
_GIVEN_NAME = r"(first|given|vor)name|prenom|voornaam|nombre|nome|имя"
_PART_OF_NAME = rf"{_GIVEN_NAME}|(last|family|sur|nach)name"
_SUFFIX = re.compile(r"|[js]r|ii+|iv")
_FOOTER = re.compile(r"totals?|(class|overall)?average|median")


class Roster:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.path = sheet, sheet.path
        filled = [row for row in sheet.rows if any(row.cells)]
        self.header = _find_header(filled)
        body = [row for row in filled if row.number > self.header.number]
        while body and _FOOTER.fullmatch(squash(body[-1][0])) and len(body) > 1:
            body.pop()
        self.headings = [unicodedata.normalize("NFKC", cell) for cell in self.header.cells]
        self.headings += [""] * (
            max((len(r.written) for r in body), default=0) - len(self.headings)
        )
        self.system, self.own_column = self._recognise(body)
        self.points_rows = [row for row in body if self._is_about_points(row)]
        self.rows = [row for row in body if not self._is_about_points(row)]
        if not self.rows:
            raise UsageError(f"{self.path} lists no students. Give a CSV with a row for each.")
        self.name_columns = self.columns("name")
        own = [] if self.own_column is None else [self.own_column]
        self.id_columns = list(dict.fromkeys([*own, *self.columns("id")]))

    def columns(self, kind: str) -> list[int]:
        # An assignment may be called anything, but its heading ends in (123), |123 or >.
        return [
            column
            for column, heading in enumerate(self.headings)
            if kind_of(heading) == kind and not re.search(r"\(\d+\)$|\|\d+$|>$", heading)
        ]

    def id_in(self, row: Row, column: int) -> str:
        if self.system == "moodle" and column == self.own_column:
            return re.sub(r"^\D+", "", row[column])
        # Brightspace puts # before an id. The other marks keep Excel from dropping zeros.
        return re.sub(r"""^[#']|^="(.*)"$""", r"\1", row[column]).strip()

    def name_in(self, row: Row) -> str:
        return self._name_from(row, self.name_columns)

    def own_name_in(self, row: Row) -> str:
        """As its bearer would write it, with the given name first."""
        columns = sorted(self.name_columns, key=lambda c: not self._heading_is(_GIVEN_NAME, c))
        last, _, first = (name := self._name_from(row, columns)).partition(",")
        suffix, _, given = first.partition(",")
        if given and _SUFFIX.fullmatch(squash(suffix)):
            return f"{given} {last}{suffix}".strip()
        if _SUFFIX.fullmatch(squash(first)):
            return name.replace(",", "")
        return f"{first} {last}".strip()

    def _name_from(self, row: Row, columns: list[int]) -> str:
        """Some sheets have the whole name beside its parts. But Jones is not all of Jo Jones."""
        names = {column: row[column] for column in columns if row[column]}
        words = {word for name in names.values() for word in name.replace(",", " ").split()}
        for column, name in names.items():
            within = name if len(names) > 2 else name.replace(",", " ").split()
            if not self._heading_is(_PART_OF_NAME, column) and all(w in within for w in words):
                return name
        return " ".join(names.values())

    def _heading_is(self, kind: str, column: int) -> bool:
        return bool(re.fullmatch(kind, squash(self.headings[column])))

    def student_in(self, row: Row, column: int | None = None) -> Student:
        """With the id in `column`, or else with the first that the row has."""
        columns = [*([] if column is None else [column]), *self.id_columns]
        ids = list(dict.fromkeys(filter(None, (self.id_in(row, c) for c in columns))))
        name = self.name_in(row)
        id, *other_ids = ids or [name or next(filter(None, row.cells))]
        return Student(id, name or id, tuple(other_ids))

    def _recognise(self, body: list[Row]) -> tuple[str, int | None]:
        """The course system, if the sheet has the ids of that system's downloads, and where."""
        plain = [squash(heading) for heading in self.headings]
        is_export = {"student", "section"} <= {*plain} or self.headings[:3] == _CANVAS_SPLIT_NAMES
        if "id" in plain and (is_export or "sisloginid" in plain):
            return "canvas", plain.index("id")
        if "canvasuserid" in plain:
            return "canvas", plain.index("canvasuserid")
        for column in dict.fromkeys([0, *self.columns("id")]):
            cells = [_PARTICIPANT.fullmatch(row[column][:100]) for row in body if row[column]]
            words = {squash(cell[1]) if cell else "" for cell in cells}
            is_worksheet = column == 0 and len(plain) >= 6 and self.maximum_or_scale(body)
            if len(words) == 1 and "" not in words and (is_worksheet or "participant" in words):
                return "moodle", column
        return "", None

    def maximum_or_scale(self, rows: list[Row]) -> int | None:
        """The column that follows a Moodle worksheet's marks, in whatever language.

        It has the same in every row: 100.00 or the like, or else the words of a scale.
        """
        for column in range(len(self.headings) - 1, 1, -1):
            cells = {row[column] for row in rows}
            is_maximum = kind_of(self.headings[column]) == "maximum"
            if len(cells) == 1 and (is_maximum or re.fullmatch(r"[1-9]\d*[.,]0+", cells.pop())):
                return column
        return next((c for c in range(2, len(self.headings)) if self.is_scale(c, rows)), None)

    def is_scale(self, column: int, rows: list[Row]) -> bool:
        """Moodle lists a scale's words a line each."""
        kind = kind_of(self.headings[column]) if column < len(self.headings) else "other"
        cells = {row[column] for row in rows}
        is_list = len(cells) == 1 and len(cells.pop().splitlines()) > 1
        return kind == "scale" or (not kind and is_list)

    def _is_about_points(self, row: Row) -> bool:
        """Canvas has up to two such rows, with no id, and labels them in the teacher's language."""
        if row.number > self.header.number + 3:
            return False
        if self.system == "canvas" and self.own_column is not None:
            return not row[self.own_column]
        return any(_POINTS_POSSIBLE.fullmatch(squash(cell)) for cell in row.cells[:10])


def read_roster(path: Path) -> Roster:
    return Roster(read_sheet(path))


def _find_header(rows: list[Row]) -> Row:
    """The first row that is neither a title nor a student's. A bare list has none."""
    counts = [sum(map(bool, row.cells)) for row in rows[:30]]
    wide = [row for row, count in zip(rows, counts, strict=False) if 2 * count > max(counts)]
    for row in wide:
        kinds = {
            kind_of(cell) for cell in row.cells if "@" not in cell and not re.search(r"\d", cell)
        }
        if kinds & {"id", "name"}:
            return row
    is_student = wide and any(re.search(r"^#?\d+$|@", cell) for cell in wide[0].cells)
    return wide[0] if wide and max(counts) > 1 and not is_student else Row(0, [], "")
