"""A bot's `owner`: the line of text in which its students' ids travel to the results.

    Student One [1001, one@example.org]; Student Two [1002] (canvas, late)

Results keep this text for good, so later releases have to go on reading it.
"""

import re
from typing import NamedTuple

from arena.submissions.register import Student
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
