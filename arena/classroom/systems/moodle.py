"""Moodle: `{name}_{participant or group id}_assignsubmission_file`, a folder or a name's start."""

import re

from arena.classroom.systems.attempt import TEXT_ENTRY, Attempt, Reading
from arena.submissions.register import Student

# Those who are in no group hand in as the default group, which has no id.
PATTERN = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?", re.DOTALL
)


def read(reading: Reading) -> None:
    for item in reading.items:
        parts = PATTERN.fullmatch(item.name)
        assert parts
        if parts["kind"] == "file":
            student = Student(parts["id"] or parts["name"], parts["name"])
            reading.add(item, parts["file"], Attempt([student.id], [student]))
        else:
            reading.skip(item, TEXT_ENTRY)
