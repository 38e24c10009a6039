"""Brightspace: `{user id}-{folder} - {name} - {time}`, a folder or followed by ` - {file}`."""

from arena.classroom.systems.attempt import Attempt, Reading
from arena.classroom.times import read_written_time
from arena.submissions.register import Student


def read(reading: Reading) -> None:
    named = reading.parts_of_names()
    ids, folders = ({parts[key] for parts in named.values()} for key in ("id", "folder"))
    # Where a site puts the numbers the other way round, the first is the one that all share.
    is_swapped = len(ids) == 1 and (len(folders) > 1 or ids.issubset(reading.earlier_assignment))
    if is_swapped or len(folders) == 1:
        reading.assignment |= ids if is_swapped else folders
    for item, parts in named.items():
        student = Student(parts["folder" if is_swapped else "id"], parts["name"])
        attempt = Attempt([student.id], [student], read_written_time(parts["time"]))
        reading.add(item, parts["file"], attempt, parts["time"])
