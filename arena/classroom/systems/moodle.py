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
            student = _student(parts["name"], parts["id"], reading)
            reading.add(item, parts["file"], Attempt([student.id], [student]))
        else:
            reading.skip(item, TEXT_ENTRY)


def _student(name: str, id: str | None, reading: Reading) -> Student:
    """Moodle takes underscores out of a name, so further parts are ids that the site has added."""
    parts = [*name.split("_"), *filter(None, [id])]
    own = [part for part in parts if part in reading.known.own_ids]
    if own and id not in own:
        return Student(own[-1], "_".join(part for part in parts if part != own[-1]))
    return Student(id or name, name)
