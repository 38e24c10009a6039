"""Moodle: `{name}_{participant or group id}_assignsubmission_file`, a folder or a name's start."""

from arena.classroom.systems.attempt import TEXT_ENTRY, Attempt, Reading
from arena.submissions.register import Student


def read(reading: Reading) -> None:
    for item, parts in reading.parts_of_names().items():
        if parts["kind"] == "file":
            key = parts["id"] or parts["name"]
            # Moodle takes underscores out of a name, so further parts are ids that a site adds.
            own = [id for id in (*parts["name"].split("_"), key) if id in reading.known.own_ids]
            student = Student(own[-1] if own else key, parts["name"])
            reading.add(item, parts["file"], Attempt([key], [student]))
        else:
            reading.skip(item, TEXT_ENTRY)
