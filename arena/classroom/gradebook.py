"""Writes each student's mark into their row of a gradebook, and says what it could not write."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from arena.classroom import marks
from arena.classroom.column import EXCUSED, Column
from arena.classroom.marks import Mark, Marking
from arena.classroom.matching import Match, may_be_a_group
from arena.classroom.roster import Roster
from arena.classroom.sheet import Row
from arena.errors import UsageError
from arena.standings import grades
from arena.submissions.owners import describe
from arena.text import name_key

# The headings of the notes, in the order that they are shown: those that need a decision last.
MARKS = "Marks"
OWN = "Marks of your own, from [grading.marks]"
CHANGED = "Marks that were already there"
LATE = "Late, with no penalty applied"
CANVAS = "Late in Canvas, which gives no times and has its own policy, so arena takes nothing off"
FAULTY = "Marked, but lost games to faults"
STARTER = "Handed in the untouched starter"
BY_NAME = "Matched by name alone"
GROUP = "Perhaps a group's: for its other members, import with a roster that has a Group column"
FAILED = "Failed bots"
MISSING = "No graded hand-in"
TOO_LATE = "Handed in only after the last day, and so taken as missing"
SET_ASIDE = "Excluded or disqualified"
UNGRADED = "Not graded yet, through no fault of the student's: run `arena grade` again"
UNTIMED = (
    "No time is known, so the late policy cannot be applied. Import again with the times (in "
    "Moodle, the worksheet as --roster), or set the mark under [grading.marks]"
)
REFUSED = "Not written as it stands, since the course system would misread it"
DOUBTFUL = "Rows that may or may not be a bot's"
NO_ROW = "Bots that match no row"
_HEADINGS = (
    *(MARKS, OWN, CHANGED, LATE, CANVAS, FAULTY, STARTER, BY_NAME, GROUP),
    *(FAILED, MISSING, TOO_LATE, SET_ASIDE, UNGRADED, UNTIMED, REFUSED, DOUBTFUL, NO_ROW),
)
_UNSCORED = {
    "failed": FAILED,
    "missing": TOO_LATE,
    "excluded": SET_ASIDE,
    "disqualified": SET_ASIDE,
    marks.UNGRADED: UNGRADED,
    marks.UNTIMED: UNTIMED,
}


class Filled(NamedTuple):
    content: bytes
    summary: str
    notes: dict[str, list[str]]  # lines under each heading
    points: float | None  # unless the rows have different maximums
    written: dict[str, list[str]]  # by a student's id, all that arena has ever put in their cell


def other_ids(marking: Marking, roster: Roster, matches: Sequence[Match]) -> dict[str, str]:
    """From each id of an extension or a mark that only the gradebook has, to the hand-in's own.

    Refuses one that is nobody's, or two students'.
    """
    holders: defaultdict[str, set[object]] = defaultdict(set)
    people = {row.number: roster.student_in(row) for row in roster.rows}
    for student in people.values():
        for id in student.ids:
            holders[name_key(id)].add(student)
    handed_in = {}
    for match in matches:
        own = set(map(name_key, match.student.ids))
        for id in own:
            holders[id].add(people[match.rows[0].number] if match.rows else match.student.id)
        for row in match.rows:
            for id in set(map(name_key, people[row.number].ids)) - own:
                handed_in[id] = match
    found = {}
    for table, ids in ("extensions", marking.late.extensions), ("marks", marking.own):
        for id in ids:
            if (count := len(holders[name_key(id)])) != 1:
                whose = "more than one student" if count else "nobody"
                raise UsageError(
                    f"Under [grading.{table}], {id} is the id of {whose} in {roster.path} or "
                    "among the hand-ins. Use a login or an id that is only theirs, or remove it."
                )
            # A group's extension is any member's, but a mark is one student's.
            if (known := handed_in.get(name_key(id))) and not (known.group and id in marking.own):
                found[id] = known.student.id
    return found


class Filler:
    """`matches` are for the owners of `earned`. `gone` bots give way to those still there."""

    def __init__(
        self,
        roster: Roster,
        column: Column,
        marking: Marking,
        earned: Sequence[Mark],
        gone: Collection[str],
        written: Mapping[str, list[str]],
    ) -> None:
        self._roster, self._column, self._marking = roster, column, marking
        self._earned, self._gone, self._written = earned, gone, dict(written)
        self._notes: dict[str, list[str]] = {heading: [] for heading in _HEADINGS}
        self._scored = 0
        self._filled: set[int] = set()  # the rows' numbers

    def fill(self, matches: Sequence[Match]) -> Filled:
        roster, column = self._roster, self._column
        sure: dict[int, dict[int, Match]] = defaultdict(dict)  # by row, then by bot
        doubtful: dict[int, list[Match]] = defaultdict(list)
        for match in matches:
            for row in match.rows:
                sure[row.number][match.hand_in] = match
            for row in match.doubtful:
                doubtful[row.number].append(match)
            if not (match.rows or self._is_absent(match)):
                self._notes[NO_ROW].append(f"{describe(match.student)}: {self._result(match)}")
        if not (sure or doubtful):
            raise UsageError(
                f"No row of {roster.path} matches a graded bot. It needs a column with the "
                "students' ids, logins or e-mail addresses, or import again with a --roster that "
                "has both kinds of id. The bots are those of:\n  "
                + "\n  ".join(self._notes[NO_ROW])
            )
        maximums = sorted({*map(column.maximum, roster.rows)})
        for row in roster.rows:
            self._fill_row(row, self._counting([*sure[row.number].values()]), doubtful[row.number])

        summary = (
            f"{self._scored:,} of {len(roster.rows):,} rows have a mark from a score, out of "
            f"{' or '.join(f'{points:g}' for points in maximums)}, "
            f"in the {'new ' * column.is_new}column {column.heading}."
        )
        notes = {heading: lines for heading, lines in self._notes.items() if lines}
        points = maximums[0] if len(maximums) == 1 else None
        return Filled(column.upload(), summary, notes, points, self._written)

    def _is_absent(self, match: Match) -> bool:
        return self._earned[match.hand_in].grade.status == grades.MISSING

    def _counting(self, matches: list[Match]) -> list[Match]:
        def standing(match: Match) -> tuple[bool, bool]:
            mark = self._earned[match.hand_in]
            return mark.case not in ("excluded", "missing"), mark.grade.name not in self._gone

        return [match for match in matches if standing(match) == max(map(standing, matches))]

    def _fill_row(self, row: Row, matches: list[Match], doubtful: list[Match]) -> None:
        ids = [id for match in matches if len(match.rows) == 1 for id in match.student.ids]
        own = self._marking.own_mark([*self._roster.student_in(row).ids, *ids])
        if own is not None:
            instead = "".join(f"; {self._working(row, match, 'else')}" for match in matches)
            self._note(OWN, row, f"{self._put(row, own)}{instead}")
        elif len(matches) == 1 and not self._is_absent(matches[0]):
            self._mark(row, matches[0])
        elif len(matches) > 1:
            self._undecided(row, matches, "Keep one, and `arena exclude` the rest")
        elif doubtful:
            self._undecided(row, doubtful, "Put its id in the right row")
        else:
            missing = self._marking.cases.get("missing")
            self._note(MISSING, row, self._put_share(row, missing, is_missing=True))

    def _mark(self, row: Row, match: Match) -> None:
        mark = self._earned[match.hand_in]
        grade, is_late = mark.grade, mark.is_late and mark.case in (marks.SCORED, "failed")
        remarks = {
            BY_NAME: match.by_name,
            GROUP: may_be_a_group(match, self._roster),
            CANVAS if mark.owner.source == "canvas" else LATE: is_late and not mark.penalty,
            STARTER: mark.is_starter,
        }
        for heading in (heading for heading, holds in remarks.items() if holds):
            self._note(heading, row, grade.name)
        cell = self._put_share(row, mark.share, is_missing=mark.case == "missing")
        if mark.case != marks.SCORED:
            self._note(_UNSCORED[mark.case], row, f"{cell}; {self._result(match)}")
        elif grade.faults:
            self._note(FAULTY, row, f"{grade.name}, {grade.faults:,} of {grade.games:,}")
        if isinstance(mark.share, int | float) and row.number in self._filled:
            self._scored += mark.case == marks.SCORED
            self._note(MARKS, row, self._working(row, match))

    def _working(self, row: Row, match: Match, last_title: str = "mark") -> str:
        *steps, (_, mark) = self._earned[match.hand_in].steps(self._column.maximum(row))
        return ", ".join(f"{title.lower()} {text}" for title, text in [*steps, (last_title, mark)])

    def _undecided(self, row: Row, matches: list[Match], remedy: str) -> None:
        bots = " or ".join(map(self._result, matches))
        self._note(DOUBTFUL, row, f"{self._leave(row)}; {bots}. {remedy}")

    def _put_share(self, row: Row, share: float | str | None, is_missing: bool) -> str:
        """A mark that the teacher gave with no hand-in stays."""
        if share is None or (is_missing and row[self._column.index] and not self._is_ours(row)):
            return self._leave(row)
        return self._put(
            row, share if isinstance(share, str) else share * self._column.maximum(row)
        )

    def _put(self, row: Row, mark: float | str) -> str:
        """Returns what became of the cell, in words."""
        column, id = self._column, self._roster.student_in(row).id
        before = row[column.index]
        if before.upper() == EXCUSED and not self._is_ours(row):
            self._note(CHANGED, row, "is excused, and stays so")
            return f"keeps {before}"
        if reason := column.put(row, mark):
            self._note(REFUSED, row, reason)
            if row[column.index] == before:
                return self._leave(row)
        if (text := row[column.index]) not in self._written.get(id, ()):
            self._written[id] = [*self._written.get(id, ()), text]
        if before not in ("", "-", text):
            self._note(CHANGED, row, f"{before} became {text}")
        self._filled.add(row.number)
        return f"has {text}"

    def _leave(self, row: Row) -> str:
        """A mark that arena wrote earlier, and would not write now, is taken out again."""
        before = row[self._column.index]
        if self._is_ours(row):
            self._roster.sheet.put(row, self._column.index, "")
            self._note(
                CHANGED, row, f"{before} no longer holds. Remove it in the course system too"
            )
        return f"keeps {kept}" if (kept := row[self._column.index]) else "left blank"

    def _is_ours(self, row: Row) -> bool:
        written = self._written.get(self._roster.student_in(row).id, ())
        return row[self._column.index] in written

    def _result(self, match: Match) -> str:
        grade = self._earned[match.hand_in].grade
        if grade.score is not None:
            return f"{grade.name} scored {grade.score:.1%}"
        reason = (grade.reason or "").strip().partition("\n")[0][:200]
        return f"{grade.name} is {grade.status}" + (f" ({reason})" if reason else "")

    def _note(self, heading: str, row: Row, text: str) -> None:
        student = self._roster.student_in(row)
        self._notes[heading].append(f"row {row.number}, {student.name} [{student.id}]: {text}")
