"""Tells which course system a download is from, and finds the attempts in it."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from arena.classroom.download import Download, Item
from arena.classroom.systems import (
    blackboard,
    brightspace,
    canvas,
    gradescope,
    moodle,
    repositories,
)
from arena.classroom.systems.attempt import Attempt, Known, Reading, Skipped
from arena.classroom.words import squash
from arena.errors import UsageError
from arena.submissions import course_names
from arena.submissions.filetypes import is_clutter, is_document, is_set_aside
from arena.submissions.register import Student

MAX_ATTEMPTS = 20_000
_MOST_WRAPPERS = 8


class System(NamedTuple):
    name: str
    claims: Callable[[list[Item]], list[Item]]  # picks those that look like its own
    read: Callable[[Reading], None]


def _named(pattern: str, items: list[Item]) -> list[Item]:
    return [item for item in items if len(item.name) <= 1000 and re.fullmatch(pattern, item.name)]


def _from_canvas(items: list[Item]) -> list[Item]:
    """Any folder's name may have two numbers in it, and Canvas itself makes only files."""
    named = _named(course_names.CANVAS, items)
    return [] if all(item.is_folder for item in named) else named


def _folders(items: list[Item]) -> list[Item]:
    return [item for item in items if item.is_folder and not is_set_aside(item.name)]


# The system that claims most of the items wins, and the earlier one if two claim as many.
_COURSE_SYSTEMS = (
    System("moodle", partial(_named, course_names.MOODLE), moodle.read),
    System("blackboard", partial(_named, course_names.BLACKBOARD), blackboard.read),
    System("brightspace", partial(_named, course_names.BRIGHTSPACE), brightspace.read),
    System("gradescope", partial(_named, course_names.GRADESCOPE), gradescope.read),
    System("canvas", _from_canvas, canvas.read),
)
_REPOSITORIES = System("repositories", _folders, repositories.read)


class Contents(NamedTuple):
    source: str
    attempts: list[Attempt]
    assignment: set[str]
    skipped: list[Skipped]
    warnings: list[str]


def read_download(download: Download, name: str, known: Known) -> Contents:
    """`name` is the download's own."""
    items, outside = download.items(), list[Item]()
    for _ in range(_MOST_WRAPPERS):
        if (wrapper := _wrapper(download, items)) is None:
            break
        outside += [item for item in items if item != wrapper]
        name, items = wrapper.name, download.items(wrapper.path)

    system = max((*_COURSE_SYSTEMS, _REPOSITORIES), key=lambda system: len(system.claims(items)))
    claimed = system.claims(items)
    if not claimed or (system is _REPOSITORIES and len(_programs(items)) >= len(claimed)):
        raise UsageError(
            f"{name} is not a download from Canvas, Moodle, Blackboard, Brightspace or Gradescope, "
            "nor a folder of cloned repositories. Give it as it was downloaded, with no file "
            "renamed. For one bot, use `arena submit`."
        )
    if system is _REPOSITORIES and all(_hand_ins(download.items(f.path)) for f in claimed):
        raise UsageError(f"{name} holds several downloads. Import them one after the other.")
    reading = Reading(download, name, claimed, known)
    for item in {*outside, *items}.difference(claimed):
        reading.skip(item, "Its name does not say whose it is.")
    system.read(reading)
    if len(reading.attempts) > MAX_ATTEMPTS:
        raise UsageError(f"{name} holds over {MAX_ATTEMPTS:,} attempts. Download it in parts.")
    attempts = list(reading.attempts.values())
    if system.name in ("canvas", "moodle", "brightspace"):
        _tell_apart(attempts, system.name, known)
    return Contents(system.name, attempts, reading.assignment, reading.skipped, reading.warnings)


def _programs(items: list[Item]) -> list[Item]:
    """The files that could be a bot's own."""
    return [
        item
        for item in items
        if not (item.is_folder or is_set_aside(item.name))
        and not (is_clutter(item.name) or is_document(item.name))
    ]


def _wrapper(download: Download, items: list[Item]) -> Item | None:
    """The one folder that holds the hand-ins, unless it is a hand-in itself."""
    folders, hand_ins = _folders(items), _hand_ins(items)
    if len(folders) != 1 or folders[0] in hand_ins:
        return None
    inner = download.items(folders[0].path)
    if hand_ins or _hand_ins(inner):
        return folders[0] if len(_hand_ins(inner)) > len(hand_ins) else None
    is_clone = ".git" in download.listing(folders[0].path)
    return None if is_clone or len(_programs(inner)) >= len(_folders(inner)) else folders[0]


def _hand_ins(items: list[Item]) -> list[Item]:
    return max((system.claims(items) for system in _COURSE_SYSTEMS), key=len)


def _tell_apart(attempts: list[Attempt], source: str, known: Known) -> None:
    """A number that comes with two names is nobody's own, so the name joins it in the key."""

    def name_of(student: Student) -> str:
        return squash(student.name.partition(" - ")[0])  # Brightspace adds who sent a group's

    names: dict[str, set[str]] = defaultdict(set)
    for attempt in attempts:
        names[attempt.keys[0]].add(name_of(attempt.students[0]))
    earlier: dict[str, dict[str, str]] = defaultdict(dict)  # keys, by number and name
    for sender in known.register.senders:
        if sender.source == source:
            for key, student in sender.named.items():
                earlier[key.partition(" ")[0]][name_of(student)] = key
    # Brightspace's number may be the same for everybody, which one number alone does not show.
    is_proven = source != "brightspace" or len(names) > 1
    for attempt in attempts:
        id, name = attempt.keys[0], name_of(attempt.students[0])
        keys = earlier[id]
        if name in keys:
            attempt.keys = [keys[name]]
        elif len(names[id]) > 1 or len(keys) > 1 or (keys and not is_proven):
            attempt.keys = [f"{id} {name}"]
        else:  # new, or under a new name
            attempt.keys = [*keys.values()] or [id]
