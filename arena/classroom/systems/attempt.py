"""What each course system's reader makes of a download."""

import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from arena.classroom.download import Download, Item
from arena.classroom.words import squash
from arena.submissions.course_names import PATTERNS
from arena.submissions.register import Register, Student

TEXT_ENTRY = "It is text or a link typed into the course system, and not a file."
_UNPACKED = "It is a folder beside the student's own files, probably one of them unpacked."


@dataclass
class Attempt:
    """What one student or group handed in at one time."""

    keys: list[str]  # one for each student, the same in all their attempts and every download
    students: list[Student]
    submitted: datetime | None = None
    late: bool = False  # as the course system marked it
    folder: Item | None = None
    files: dict[str, Item] = field(default_factory=dict)  # by the names that the student gave
    rank: int = 0  # orders attempts that have no time

    @property
    def items(self) -> list[Item]:
        return [self.folder] if self.folder else list(self.files.values())


class Skipped(NamedTuple):
    path: str
    reason: str


class Known(NamedTuple):
    """What the roster and earlier imports tell. It settles names that can be read in two ways."""

    names: Mapping[str, str]  # by any id, in lower case
    own_ids: Container[str]  # those that are a course system's own
    register: Register


@dataclass
class Reading:
    """A reader takes the `items`, and adds each to an attempt or skips it."""

    source: str  # the course system
    download: Download
    folder: str  # the name of the folder that holds the items
    items: list[Item]
    known: Known
    assignment: set[str] = field(default_factory=set)  # what the names call it, if anything
    attempts: dict[object, Attempt] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def earlier_assignment(self) -> list[str]:
        """What this system's earlier downloads called it."""
        return self.known.register.assignment.get(self.source, [])

    def parts_of_names(self) -> dict[Item, re.Match[str]]:
        pattern = PATTERNS[self.source]
        return {item: parts for item in self.items if (parts := re.fullmatch(pattern, item.name))}

    def skip(self, item: Item, reason: str) -> None:
        self.skipped.append(Skipped(item.path, reason))

    def add(self, item: Item, own_name: str | None, attempt: Attempt, when: str = "") -> Attempt:
        """Items with the same keys, name and `when` join one attempt. A later one wins a clash."""
        who = (*attempt.keys, squash(attempt.students[0].name))
        attempt = self.attempts.setdefault((*who, when), attempt)
        if item.is_folder and not attempt.items:
            attempt.folder = item
        elif item.is_folder:
            self.skip(item, _UNPACKED)
        else:
            if attempt.folder:
                self.skip(attempt.folder, _UNPACKED)
                attempt.folder = None
            name = own_name or item.name
            if name in attempt.files:
                self.skip(attempt.files[name], f"The same student has a newer {name}.")
            attempt.files[name] = item
        return attempt


def shared_start(names: Iterable[str], separator: str) -> list[str]:
    """The parts that all the names start with. A name's last part is never one."""
    columns = zip(*(name.split(separator)[:-1] for name in names), strict=False)
    return [parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, columns)]
