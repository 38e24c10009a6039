"""The gradebook's column for the marks, filled so that the course system takes it as meant."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from arena.classroom.mark_columns import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    CANVAS_TOTAL,
    assignments,
    choose_column,
    maximum_in,
    why_not_points,
)
from arena.classroom.roster import Roster
from arena.classroom.sheet import Row
from arena.classroom.words import fold, squash
from arena.errors import UsageError
from arena.tables import spreadsheet_cell
from arena.text import listed

_DECIMALS = re.compile(r"-?\d+([.,])(?:\d\d?|\d{4,}) ?%?")  # three digits may be thousands
_GRADE_WORD = re.compile(r"[a-f][+-]?|(in)?complete|pass(ed)?|fail(ed)?")
EXCUSED, _UNASSIGNED = "EX", "N/A"  # Canvas's, for one who need not hand in or was not asked to
_CANVAS_STUDENT = {"id", "sisuserid", "sisloginid", "integrationid", "rootaccount", "section"}
_NO = {"no", "nein", "non", "nao", "nee", "nej", "nie", "hayır", "нет"}  # noqa: RUF001
_WORDS_IN = {
    "Canvas": "knows no word but EX",
    "Moodle": "would read it as 0",
    "Blackboard": "wants a number there",
    "Brightspace": "wants a number there",
}
_ABOVE_MAXIMUM_IN = {
    "Moodle": "which is written instead, or Moodle would drop the row. Give the rest by hand there",
    "Brightspace": "and Brightspace cuts it down unless you tick Can Exceed for the grade item",
}


class Column:
    def __init__(
        self, roster: Roster, wanted: str | None, points: float | None = None, game: str = "Palace"
    ) -> None:
        """`points` is the maximum, for a file that states none. A column may be named `game`."""
        if points is not None and not 0 < points < 1e9:
            raise UsageError(f"--points is {points:g}. Give the assignment's maximum, such as 20.")
        self._roster, self._points = roster, points
        self._system = _system_of(roster)
        self._assignments = assignments(roster, game)
        chosen = choose_column(roster, wanted, game)
        self.is_new = chosen is None
        self.index = self._add(wanted or "Grade") if chosen is None else chosen
        self.heading = roster.headings[self.index]
        if why := why_not_points(self.heading) or self._why_in_words():
            raise UsageError(f"In {roster.path}, the column {self.heading} {why}.")
        self._maximum_columns = self._find_maximum_columns()
        self._mark = self._decimal_mark()
        self._written: list[Row] = []
        if self.is_new and points and roster.points_rows:
            roster.sheet.put(roster.points_rows[-1], self.index, self.number(points))

    def maximum(self, row: Row) -> float:
        roster = self._roster
        # Canvas may have a row above, with words such as Manual Posting and no label.
        cells = [r[self.index] for r in roster.points_rows[-1:] if self._has_maximum(r)]
        cells += [maximum_in(self.heading), *(row[column] for column in self._maximum_columns)]
        stated = next((self._read_maximum(cell) for cell in cells if cell), self._points)
        if stated is None:
            where = f" in row {row.number}" if self._maximum_columns else ""
            raise UsageError(
                f"{roster.path} does not say how many points {self.heading} is out of{where}. "
                "Give the maximum with --points N."
            )
        if not stated:
            raise UsageError(
                f"In {roster.path}, {self.heading} is out of 0 points. Give the assignment its "
                "points in the course system and download the file again, or correct the file."
            )
        if self._points not in (None, stated):
            raise UsageError(
                f"--points is {self._points:g}, but {roster.path} says that {self.heading} is out "
                f"of {stated:g}. Leave out --points, or change the assignment's points."
            )
        return stated

    def number(self, points: float) -> str:
        return f"{points:.2f}".replace(".", self._mark)

    def put(self, row: Row, mark: float | str) -> str | None:
        """Writes points or a word. If it cannot as they stand, returns why and what to do."""
        system, reason = self._system, None
        if system == "Canvas" and row[self.index] == _UNASSIGNED:
            return "Canvas takes no mark until you assign the assignment to this student"
        if isinstance(mark, str):
            if system and not (system == "Canvas" and mark.upper() == EXCUSED):
                return f"{mark} is left out, as {system} {_WORDS_IN[system]}: set it by hand there"
        else:
            most = self.maximum(row)
            if round(mark, 2) > round(most, 2) and system in _ABOVE_MAXIMUM_IN:
                reason = f"{self.number(mark)} is above the maximum, {_ABOVE_MAXIMUM_IN[system]}"
            if system == "Moodle":  # which drops a mark that is above it only by rounding too
                mark = min(mark, math.floor(round(most * 100, 6)) / 100)
            mark = self.number(mark)
        self._roster.sheet.put(row, self.index, mark)
        self._written.append(row)
        return reason

    def upload(self) -> bytes:
        """Canvas applies every column that it is given, which would undo marks given since."""
        roster = self._roster
        if self._system != "Canvas":
            return roster.sheet.to_bytes()
        headings = roster.headings
        last = max(c for c, heading in enumerate(headings) if squash(heading) in _CANVAS_STUDENT)
        students = {*range(last + 1), *roster.id_columns, *roster.name_columns}
        students |= {*roster.columns("group")}  # so that a second filling finds the same rows
        kept = {c for c in students - {*self._assignments} if not CANVAS_TOTAL.search(headings[c])}
        return roster.sheet.to_bytes(sorted({*kept, self.index}))

    def advice(self) -> Iterator[str]:
        """What the teacher must do, so that the course system drops none of what was put."""
        roster, system, encoding = self._roster, self._system, self._roster.sheet.encoding
        if system == "Canvas" and CANVAS_TOTAL.search(self.heading):
            yield f"Canvas ignores a column called {self.heading}. Rename the assignment."
        if system == "Moodle":
            yield from self._moodle_advice()
        if system == "Blackboard" and not re.search(r"\|\d+$", self.heading):
            yield (
                f"The heading {self.heading} lacks the column's id, so Blackboard may make a new "
                "column of it. Check the match on its confirmation page."
            )
        others = [roster.headings[column] for column in self._assignments if column != self.index]
        if system in ("Blackboard", "Brightspace") and others:
            yield (
                f"{system} also uploads {listed(others)}, which undoes any marks given there since "
                "this download. Download only this assignment's column, and fill that."
            )
        # Blackboard's own downloads are in UTF-16.
        if system not in (None, "Blackboard") and encoding != "utf-8":
            yield (
                f"The file is in {encoding.upper()}, and {system} wants UTF-8. Save it as CSV "
                "UTF-8 before you upload it, or fill the file just as you downloaded it."
            )

    def _moodle_advice(self) -> Iterator[str]:
        yield (
            "Moodle skips a row whose grade is newer than its Last modified (grade), as after an "
            "earlier upload. Download a new worksheet for each upload, or tick 'Allow updating "
            "records that have been modified more recently in Moodle than in the spreadsheet'."
        )
        columns = self._roster.columns("changeable")
        if locked := [row for row in self._written if any(fold(row[c]) in _NO for c in columns)]:
            names = (f"row {row.number}, {self._roster.student_in(row).name}" for row in locked)
            yield (
                "Moodle skips a grade that is locked or overridden in its gradebook. Unlock these "
                f"before you upload: {'; '.join(names)}."
            )

    def _why_in_words(self) -> str | None:
        roster = self._roster
        remedy = "Set the assignment to be graded in points, and download the file again"
        if self._system == "Moodle" and roster.is_scale(self.index + 1, roster.rows[:50]):
            return f"is graded on a scale of words, and Moodle drops any number. {remedy}"
        cells = [row[self.index] for row in roster.rows]
        if self._system == "Canvas":
            neither = (EXCUSED, _UNASSIGNED)
            words = [cell for cell in cells if cell[:1].isalpha() and cell.upper() not in neither]
        elif any(cell[:1].isdigit() for cell in cells):
            words = []
        else:  # any other word is more likely a remark, such as `absent` or `Needs Grading`
            words = [cell for cell in cells if _GRADE_WORD.fullmatch(fold(cell))]
        return f"is graded in words, such as {words[0]!r}. {remedy}" if words else None

    def _has_maximum(self, row: Row) -> bool:
        return bool(row[0]) or any(map(str.isdigit, row[self.index]))

    def _find_maximum_columns(self) -> list[int]:
        """One at most, and never another assignment's."""
        roster, beside = self._roster, self.index + 1
        named = roster.columns("maximum")
        if (
            beside in named
            or f"{self.heading} - Max Points" in roster.headings[beside : beside + 1]  # Gradescope
            or (self._system == "Moodle" and roster.maximum_or_scale(roster.rows[:50]) == beside)
        ):
            return [beside]
        return named if len(named) == 1 and named[0] - 1 not in self._assignments else []

    def _add(self, heading: str) -> int:
        roster = self._roster
        if self._system in ("Moodle", "Brightspace"):
            raise UsageError(
                f"{roster.path} has no column that {self._system} takes marks from. Download it "
                "again, with the assignment's grade item."
            )
        for row in (*roster.points_rows, *roster.rows):
            roster.sheet.put(row, len(roster.headings), "")
        roster.sheet.put(roster.header, len(roster.headings), spreadsheet_cell(heading))
        roster.headings.append(heading)
        return len(roster.headings) - 1

    def _decimal_mark(self) -> str:
        """That of the file's own numbers. Where it has none, semicolons mean decimal commas."""
        roster = self._roster
        others = [c for c in range(len(roster.headings)) if c not in roster.id_columns]
        for columns in ([self.index], self._maximum_columns, others):
            cells = (row[c] for row in (*roster.points_rows, *roster.rows[:200]) for c in columns)
            if marks := Counter(m[1] for cell in cells if (m := _DECIMALS.fullmatch(cell))):
                return marks.most_common(1)[0][0]
        return "," if roster.sheet.separator == ";" else "."

    def _read_maximum(self, cell: str) -> float:
        text = re.sub(r"[\s']", "", fold(cell))
        *whole, last = re.split(r"[.,]", text)
        is_whole = not whole or (len(last) == 3 and last.isdecimal() and text[-4] != self._mark)
        with suppress(ValueError):
            number = float("".join(whole) + ("" if is_whole else ".") + last)
            if 0 <= number < 1e9:
                return number
        raise UsageError(
            f"In {self._roster.path}, the maximum for {self.heading} is {cell!r}, which is not a "
            "number of points. Correct it, or name another column with --column."
        )


def _system_of(roster: Roster) -> str | None:
    """The course system that this file is uploaded to, if any."""
    plain = {squash(heading) for heading in roster.headings}
    headings = [heading[-300:] for heading in roster.headings]
    # A teacher's own sheet may have Student, ID and Section too, and must lose no column.
    if roster.system == "canvas" and "id" in plain and any(map(CANVAS.search, headings)):
        return "Canvas"
    if roster.system == "moodle":
        return "Moodle"
    if "endoflineindicator" in plain or any("<" in h and BRIGHTSPACE.search(h) for h in headings):
        return "Brightspace"
    return "Blackboard" if any(map(BLACKBOARD.search, headings)) else None
