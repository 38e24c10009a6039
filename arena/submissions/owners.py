"""A bot's `owner`: the line of text in which its students' ids travel to the results.

    Student One [1001, one@example.org]; Student Two [1002] (canvas, late)

Results keep this text for good, so later releases have to go on reading it.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from arena.submissions.register import SERVER, Student
from arena.text import printable

_OWNER = re.compile(r"(.*\]) \((\w+)(, late)?\)")
_STUDENT = re.compile(r"([^\[\];]*)\[([^\[\]]*)\]")
_IN_NAMES = str.maketrans("[];", "(),")
_IN_IDS = str.maketrans("[];,", "()  ")


class Owner(NamedTuple):
    students: list[Student]
    source: str = ""  # the course system, which tells what kind of id the students have
    late: bool = False

    def __str__(self) -> str:
        students = "; ".join(map(describe, self.students))
        return f"{students} ({self.source}{', late' if self.late else ''})"


def describe(student: Student) -> str:
    ids = ", ".join(id.translate(_IN_IDS) for id in student.ids)
    return printable(f"{student.name.translate(_IN_NAMES)} [{ids}]".strip())


def read_owner(text: str) -> Owner:
    """Text that no import wrote, such as an account's name, is one student's id and name."""
    whole = _OWNER.fullmatch(text)
    if whole is None:
        return Owner([Student(text, text)])
    students = []
    for name, ids in _STUDENT.findall(whole[1]):
        id, *other_ids = ids.split(", ")
        students.append(Student(id, name.strip(), tuple(other_ids)))
    return Owner(students, whole[2], bool(whole[3]))


def has_students(owners: Iterable[str | None]) -> bool:
    """Whether a bot came from a course import or a roster. Its author never chose to be named.

    So a line that looks like an `Owner` counts, unless it is exactly that of a club's team.
    """
    return any("] (" in line and not _is_a_clubs(line) for line in owners if line)


def _is_a_clubs(line: str) -> bool:
    """On a server, only a roster gives more ids than the name of the account."""
    owner = read_owner(line)
    has_ids = any(student.other_ids for student in owner.students)
    return owner.source == SERVER and not has_ids and str(owner) == line
