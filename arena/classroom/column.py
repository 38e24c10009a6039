"""The gradebook's column for the marks: which it is, its maximum, and how numbers look in it."""

import re
from collections import Counter
from contextlib import suppress

from arena.classroom.headings import kind_of
from arena.classroom.roster import Roster
from arena.classroom.sheet import Row
from arena.classroom.words import fold, squash
from arena.errors import UsageError
from arena.publish.cells import spreadsheet_cell

DEFAULT_MAXIMUM = 100.0
_NUMBER = r"\d[\d.,'\u00a0\u202f]*"
_CANVAS_ID = re.compile(r" \(\d+\)$")
_CANVAS_DROPS = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)")
_BLACKBOARD = re.compile(rf" *\[[^\[\]\d]*({_NUMBER})?[^\[\]]*\] *\|\d+$")
_BRIGHTSPACE = re.compile(rf"(?: Points Grade)? *<[^<>]*?MaxPoints:({_NUMBER})[^<>]*>$")
_OUT_OF = re.compile(
    rf"(?:out of|max\.?:?|[ (]/) *({_NUMBER})\W*$|\(({_NUMBER}) *(?:pts|points)\)$", re.IGNORECASE
)
_NOT_FOR_MARKS = re.compile(r"section|phone|address|status|date|access|institution|department")
_DECIMALS = re.compile(r"-?\d+([.,])(?:\d\d?|\d{4,}) ?%?")  # three digits may be thousands


class Column:
    def __init__(self, roster: Roster, wanted: str | None) -> None:
        self._roster = roster
        self.is_new = False
        self.index = self._choose(wanted)
        self.heading = roster.headings[self.index]
        self._maximum_columns = self._find_maximum_columns()
        self._mark = self._decimal_mark()

    @property
    def is_dropped_by_canvas(self) -> bool:
        return self._roster.system == "canvas" and bool(_CANVAS_DROPS.search(self.heading))

    def maximum(self, row: Row) -> float:
        roster, heading = self._roster, self.heading[-300:]
        # Canvas may have a row above, with words such as Manual Posting and no label.
        cells = [
            points[self.index] for points in roster.points_rows[-1:] if self._has_maximum(points)
        ]
        for pattern in (_BLACKBOARD, _BRIGHTSPACE, _OUT_OF):
            if found := pattern.search(heading):
                cells += filter(None, found.groups())
        cells += [row[column] for column in self._maximum_columns]
        stated = (self._read_maximum(cell) for cell in cells if cell)
        return next(filter(None, stated), DEFAULT_MAXIMUM)

    def _has_maximum(self, row: Row) -> bool:
        return bool(row[0]) or any(map(str.isdigit, row[self.index]))

    def number(self, points: float) -> str:
        return f"{points:.2f}".replace(".", self._mark)

    def _find_maximum_columns(self) -> list[int]:
        beside = self.index + 1
        headings = [*self._roster.headings, ""]
        is_beside = headings[beside] == f"{self.heading} - Max Points" or (  # Gradescope's
            self._roster.system == "moodle" and self._moodle_maximum() == beside
        )
        return [beside] if is_beside else self._roster.columns("maximum")

    def _moodle_maximum(self) -> int | None:
        return self._roster.constant_column(self._roster.rows[:50])

    def _choose(self, wanted: str | None) -> int:
        roster = self._roster
        headings, marked = roster.headings, self._assignments()
        fixed = {*roster.id_columns, *roster.name_columns, *roster.columns("maximum")}
        if roster.system == "canvas":  # it works out its totals itself
            fixed |= {c for c, h in enumerate(headings) if _CANVAS_DROPS.search(h)} - {*marked}
        free = [column for column in range(len(headings)) if column not in fixed]
        if wanted:
            exact = [c for c in free if fold(wanted) in (fold(headings[c]), _title(headings[c]))]
            partial = [c for c in marked or free if fold(wanted) in fold(headings[c])]
            found = exact or partial
        else:
            found = marked
        if len(found) == 1:
            return found[0]
        if found or marked or (wanted and any(fold(wanted) == fold(h) for h in headings)):
            problem = "more than one column" if found else "no column"
            choices = "".join(f"\n  {headings[column]}" for column in found or marked)
            raise UsageError(
                f"{roster.path} has {problem} for marks{f' called {wanted!r}' if wanted else ''}. "
                f"Name one with --column{':' if choices else '.'}{choices}"
            )
        return self._add(wanted or "Grade")

    def _assignments(self) -> list[int]:
        """The columns that are meant for marks."""
        roster = self._roster
        headings = [heading[-300:] for heading in roster.headings]
        numbered = [column for column, heading in enumerate(headings) if _CANVAS_ID.search(heading)]
        if numbered and (roster.system == "canvas" or roster.points_rows):
            return numbered
        if named := roster.columns("grade"):
            return named
        if roster.system == "moodle" and (maximum := self._moodle_maximum()):
            return [maximum - 1]
        marked = [
            column
            for column, heading in enumerate(headings)
            if any(pattern.search(heading) for pattern in (_BLACKBOARD, _BRIGHTSPACE, _OUT_OF))
            or heading.endswith(" Points Grade")
            or f"{heading} - Max Points" in headings[column + 1 : column + 2]
        ]
        return marked or [
            column
            for column, heading in enumerate(headings)
            if heading and not kind_of(heading) and not _NOT_FOR_MARKS.search(fold(heading))
            if not _CANVAS_DROPS.search(heading)
            if not any(row[column] for row in roster.rows)
        ]

    def _add(self, heading: str) -> int:
        roster = self._roster
        if squash(roster.headings[-1]) == "endoflineindicator":
            raise UsageError(f"{roster.path} has no grade item. Export it again with one chosen.")
        self.is_new = True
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


def _title(heading: str) -> str:
    """The assignment's name, without what the course system adds."""
    for pattern in (_CANVAS_ID, _BLACKBOARD, _BRIGHTSPACE):
        heading = pattern.sub("", heading[:300])
    return fold(heading)
