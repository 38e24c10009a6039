"""Brightspace: `{user id}-{id} - {name} - {time}`, a folder or followed by ` - {file}`."""

import re

from arena.classroom.systems.attempt import Attempt, Reading
from arena.classroom.times import read_written_time
from arena.submissions.register import Student

# A name and a file's name may hold " - " too. The time is the first part with a year and a clock.
PATTERN = re.compile(
    r"(?P<id>\d+)-\d+ ?- (?P<name>.+?) ?- "
    r"(?P<time>(?:(?! - ).){0,30}(?<!\d)20\d\d(?!\d)(?:(?! - ).){0,20}\d\d(?:(?! - ).){0,10})"
    r"(?: - (?P<file>.+))?",
    re.DOTALL,
)


def read(reading: Reading) -> None:
    for item in reading.items:
        parts = PATTERN.fullmatch(item.name)
        assert parts
        student = Student(parts["id"], parts["name"])
        attempt = Attempt([student.id], [student], read_written_time(parts["time"]))
        reading.add(item, parts["file"], attempt, parts["time"])
