"""Writes each student's mark into their row of a gradebook, and says what it could not write."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from arena.classroom.column import Column
from arena.classroom.grading import Grading
from arena.classroom.matching import Match, match_students, may_be_a_group
from arena.classroom.owners import Owner, describe, read_owner
from arena.classroom.roster import Roster
from arena.classroom.sheet import Row
from arena.errors import UsageError
from arena.standings.grades import UNFINISHED, Grade

_EXCUSED = "EX"  # Canvas's mark for a student who need not hand in
_NOT_THE_STUDENTS_DOING = (UNFINISHED, "toolchain_missing")
_SET_ASIDE = ("excluded", "disqualified")

# The headings of the notes, in the order that they are shown.
FAILED = "Failed bots"
MISSING = "No graded hand-in"
SET_ASIDE = "Excluded or disqualified"
UNGRADED = "Not graded yet, through no fault of the student's: run `arena grade` again"
DOUBTFUL = "Rows that may or may not be a bot's"
NO_ROW = "Bots that match no row"
BY_NAME = "Matched by name alone"
GROUP = "Perhaps a group's: for its other members, import with a roster that has a Group column"
FAULTY = "Marked, but lost games to faults"
LATE = "Late, with no penalty applied"
CHANGED = "Marks that were already there"
_HEADINGS = (
    *(FAILED, MISSING, SET_ASIDE, UNGRADED, DOUBTFUL, NO_ROW),
    *(BY_NAME, GROUP, FAULTY, LATE, CHANGED),
)


class Filled(NamedTuple):
    content: bytes
    summary: str
    notes: dict[str, list[str]]  # lines under each heading


def fill(roster: Roster, column: Column, grades: Sequence[Grade], grading: Grading) -> Filled:
    return _Filler(roster, column, grades, grading).fill()


def owner_of(grade: Grade) -> Owner:
    """A bot that was not imported goes by its name."""
    return read_owner(grade.owner or grade.name)


class _Filler:
    def __init__(
        self, roster: Roster, column: Column, grades: Sequence[Grade], grading: Grading
    ) -> None:
        self._roster, self._column, self._grades, self._grading = roster, column, grades, grading
        self._owners = list(map(owner_of, grades))
        self._notes: dict[str, list[str]] = {heading: [] for heading in _HEADINGS}
        self._scored = 0

    def fill(self) -> Filled:
        roster, column = self._roster, self._column
        sure: dict[int, dict[int, Match]] = defaultdict(dict)  # by row, then by bot
        doubtful: dict[int, list[Match]] = defaultdict(list)
        for match in match_students(roster, self._owners):
            for row in match.rows:
                sure[row.number][match.hand_in] = match
            for row in match.doubtful:
                doubtful[row.number].append(match)
            if not match.rows:
                self._notes[NO_ROW].append(f"{describe(match.student)}: {self._result(match)}")
        if not (sure or doubtful):
            raise UsageError(
                f"No row of {roster.path} matches a graded bot. It needs a column with the "
                "students' ids, logins or e-mail addresses, or import again with a --roster that "
                "has both kinds of id. The bots are those of:\n  "
                + "\n  ".join(self._notes[NO_ROW])
            )
        for row in roster.rows:
            matches = list(sure[row.number].values())
            counting = [m for m in matches if self._grades[m.hand_in].status != "excluded"]
            if len(counting or matches) == 1:
                self._mark(row, (counting or matches)[0])
            elif matches:
                self._undecided(row, matches, "Keep one, and `arena exclude` the rest")
            elif doubtful[row.number]:
                self._undecided(row, doubtful[row.number], "Put its id in the right row")
            else:
                self._note(MISSING, row, self._put_case(row, "missing"))

        most = " or ".join(f"{points:g}" for points in sorted({*map(column.maximum, roster.rows)}))
        summary = (
            f"{self._scored:,} of {len(roster.rows):,} rows have a mark from a score, "
            f"out of {most}, in the {'new ' * column.is_new}column {column.heading}."
        )
        notes = {heading: lines for heading, lines in self._notes.items() if lines}
        return Filled(roster.sheet.to_bytes(), summary, notes)

    def _mark(self, row: Row, match: Match) -> None:
        grade = self._grades[match.hand_in]
        if match.by_name:
            self._note(BY_NAME, row, grade.name)
        if may_be_a_group(match, self._roster):
            self._note(GROUP, row, grade.name)
        if self._owners[match.hand_in].late:
            self._note(LATE, row, grade.name)
        if grade.score is not None:
            self._scored += row[self._column.index].upper() != _EXCUSED
            self._put(row, self._grading.share(grade.score))
            if grade.faults:
                self._note(FAULTY, row, f"{grade.name}, {grade.faults:,} of {grade.games:,}")
        elif grade.status in _NOT_THE_STUDENTS_DOING:
            self._note(UNGRADED, row, f"{self._left(row)}; {self._result(match)}")
        else:
            case = grade.status if grade.status in _SET_ASIDE else "failed"
            heading = FAILED if case == "failed" else SET_ASIDE
            self._note(heading, row, f"{self._put_case(row, case)}; {self._result(match)}")

    def _undecided(self, row: Row, matches: list[Match], remedy: str) -> None:
        bots = " or ".join(map(self._result, matches))
        self._note(DOUBTFUL, row, f"{self._left(row)}; {bots}. {remedy}")

    def _put_case(self, row: Row, case: str) -> str:
        """What became of the cell. A mark that the teacher gave with no hand-in stays."""
        mark = self._grading.marks.get(case)
        if mark is None or (case == "missing" and row[self._column.index]):
            return self._left(row)
        self._put(row, mark)
        return f"has {row[self._column.index]}"

    def _put(self, row: Row, mark: float | str) -> None:
        column = self._column
        before = row[column.index]
        if before.upper() == _EXCUSED:
            self._note(CHANGED, row, "is excused, and stays so")
            return
        text = mark if isinstance(mark, str) else column.number(mark * column.maximum(row))
        if before not in ("", "-", text):
            self._note(CHANGED, row, f"{before} became {text}")
        self._roster.sheet.put(row, column.index, text)

    def _left(self, row: Row) -> str:
        before = row[self._column.index]
        return f"keeps {before}" if before else "left blank"

    def _result(self, match: Match) -> str:
        grade = self._grades[match.hand_in]
        if grade.score is not None:
            return f"{grade.name} scored {grade.score:.1%}"
        reason = (grade.reason or "").strip().partition("\n")[0][:200]
        return f"{grade.name} is {grade.status}" + (f" ({reason})" if reason else "")

    def _note(self, heading: str, row: Row, text: str) -> None:
        student = self._roster.student_in(row)
        self._notes[heading].append(f"row {row.number}, {student.name} [{student.id}]: {text}")
