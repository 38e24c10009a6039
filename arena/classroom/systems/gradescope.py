"""Gradescope: a folder `submission_{id}` for each hand-in, and one file that says whose it is."""

import re
from typing import Any

from arena.classroom.download import Item
from arena.classroom.systems.attempt import Attempt, Reading
from arena.classroom.times import read_timestamp
from arena.decoding import decode
from arena.errors import UsageError
from arena.submissions.filetypes import clean_name, stem_of
from arena.submissions.register import Student
from arena.submissions.tree import Unreadable

METADATA = "submission_metadata.yml"


def read(reading: Reading) -> None:
    items = {stem_of(item.name): item for item in reading.items}
    metadata = _read_metadata(reading, items.pop(stem_of(METADATA), None))
    reading.assignment.update(re.findall(r"^assignment_\d+_export", reading.folder))
    for name in sorted({*items, *metadata}):
        details = metadata.get(name, {})
        submitters = details.get(":submitters")
        people = [p for p in submitters if isinstance(p, dict)] if type(submitters) is list else []
        students = [student for student in map(_student, people) if student.id]
        if not students:
            reading.warnings.append(f"{METADATA} does not say whose {name} is.")
            students = [Student(name, name)]
        # Students type their own student numbers, so the address is the surer mark.
        keys = [student.ids[-1].lower() for student in students]
        attempt = Attempt(keys, students, read_timestamp(_text(details, ":created_at")))
        if name in items:
            reading.add(items[name], None, attempt, name)
        else:  # it stands even if its folder is missing
            reading.attempts[name] = attempt


def _read_metadata(reading: Reading, file: Item | None) -> dict[str, dict[str, Any]]:
    import yaml

    remedy = "Export the submissions again, and import the whole download."
    if file is None:
        raise UsageError(f"{METADATA}, which says whose each submission is, is missing. {remedy}")
    # The base loader leaves every value as text, so that an id keeps its zeros.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        metadata = yaml.load(decode(reading.download.read(file)), loader)
        if not isinstance(metadata, dict):
            raise ValueError("it lists no submissions")
    except (yaml.YAMLError, Unreadable, RecursionError, ValueError) as error:
        problem = " ".join(str(error).split())[:200]
        raise UsageError(f"{METADATA} cannot be read ({problem}). {remedy}") from error
    return {stem_of(name): value for name, value in metadata.items() if isinstance(value, dict)}


def _student(person: dict[str, Any]) -> Student:
    name = _text(person, ":name")
    id, *other_ids = [*filter(None, (_text(person, ":sid"), _text(person, ":email")))] or [name]
    return Student(id, name or id, tuple(other_ids))


def _text(table: dict[str, Any], key: str) -> str:
    value = table.get(key)
    is_text = isinstance(value, str) and value not in ("~", "null")
    return clean_name(str(value).strip()) if is_text else ""
