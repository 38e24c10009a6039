"""Tells which course system a download is from, and finds the attempts in it.

Each system has a module here, whose `read` fills in a `Reading`.
"""

import re
from collections import defaultdict
from importlib import import_module

from arena.classroom.download import Download, Item
from arena.classroom.systems.attempt import Attempt, Known, Reading
from arena.classroom.words import squash
from arena.errors import UsageError
from arena.submissions.course_names import PATTERNS
from arena.submissions.filetypes import is_clutter, is_document, is_set_aside
from arena.submissions.register import Student

MAX_ATTEMPTS = 20_000
_MOST_WRAPPERS = 8
_REPOSITORIES = "repositories"


def read_download(download: Download, name: str, known: Known) -> Reading:
    """`name` is the download's own."""
    items, outside = download.items(), list[Item]()
    for _ in range(_MOST_WRAPPERS):
        if (wrapper := _wrapper(download, items)) is None:
            break
        outside += [item for item in items if item != wrapper]
        name, items = wrapper.name, download.items(wrapper.path)

    system = max((*PATTERNS, _REPOSITORIES), key=lambda system: len(_claimed_by(system, items)))
    claimed = _claimed_by(system, items)
    if not claimed or (system == _REPOSITORIES and len(_programs(items)) >= len(claimed)):
        raise UsageError(
            f"{name} is not a download from Canvas, Moodle, Blackboard, Brightspace or Gradescope, "
            "nor a folder of cloned repositories. Give it as it was downloaded, with no file "
            "renamed. For one bot, use `arena submit`."
        )
    if system == _REPOSITORIES and all(_hand_ins(download.items(f.path)) for f in claimed):
        raise UsageError(f"{name} holds several downloads. Import them one after the other.")
    reading = Reading(system, download, name, claimed, known)
    for item in {*outside, *items}.difference(claimed):
        reading.skip(item, "Its name does not say whose it is.")
    import_module(f"{__name__}.{system}").read(reading)
    if len(reading.attempts) > MAX_ATTEMPTS:
        raise UsageError(f"{name} holds over {MAX_ATTEMPTS:,} attempts. Download it in parts.")
    if system in ("canvas", "moodle", "brightspace"):
        _tell_apart(list(reading.attempts.values()), system, known)
    return reading


def _claimed_by(system: str, items: list[Item]) -> list[Item]:
    """Those that look like its own."""
    if system == _REPOSITORIES:
        return [item for item in items if item.is_folder and not is_set_aside(item.name)]
    named = [it for it in items if len(it.name) <= 1000 and re.fullmatch(PATTERNS[system], it.name)]
    # Any folder's name may have two numbers in it, and Canvas itself makes only files.
    return [] if system == "canvas" and all(item.is_folder for item in named) else named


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
    folders, hand_ins = _claimed_by(_REPOSITORIES, items), _hand_ins(items)
    if len(folders) != 1 or folders[0] in hand_ins:
        return None
    inner = download.items(folders[0].path)
    if hand_ins or _hand_ins(inner):
        return folders[0] if len(_hand_ins(inner)) > len(hand_ins) else None
    is_clone = ".git" in download.listing(folders[0].path)
    is_a_bot = len(_programs(inner)) >= len(_claimed_by(_REPOSITORIES, inner))
    return None if is_clone or is_a_bot else folders[0]


def _hand_ins(items: list[Item]) -> list[Item]:
    return max((_claimed_by(system, items) for system in PATTERNS), key=len)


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
