"""Refuses a download that is plainly of another assignment than a folder's earlier ones."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from arena.classroom.systems.attempt import Reading
from arena.classroom.words import fold
from arena.errors import UsageError
from arena.submissions.register import Register, Sender, Student
from arena.text import shell_word


def require_same_assignment(reading: Reading, register: Register, folder: Path) -> None:
    """Also notes in the register what the download calls it."""
    senders = [sender for sender in register.senders if sender.source == reading.source]
    before = register.assignment.get(reading.source, [])
    if why := _renumbered(reading, senders) or _named_otherwise(reading, senders, before):
        raise UsageError(
            f"This download is of another assignment than the hand-ins in {folder}: {why}.\n"
            + next_assignment()
        )
    if reading.assignment:
        register.assignment[reading.source] = sorted({*before, *reading.assignment})


def next_assignment(name: str = "hw2") -> str:
    """What to tell a teacher who may be putting a second assignment into the folder."""
    return (
        "Each assignment needs a folder of its own. For a new one, type this here, and import its "
        f"download there:\n  arena init --class {shell_word(Path('..', name))} --like ."
    )


def _named_otherwise(reading: Reading, senders: list[Sender], before: list[str]) -> str | None:
    # The sign is Blackboard's name, the number in Brightspace or Gradescope, or the clones' prefix.
    now, attempts = reading.assignment, reading.attempts.values()
    if not (now and before) or now.intersection(before):
        return None
    if reading.source == "blackboard":
        # An assignment that was renamed still has its earlier attempts.
        times = {(*s.named, time) for s in senders for kept in s.attempts for time in kept.times}
        if any(a.submitted and (*a.keys, a.submitted.isoformat()) in times for a in attempts):
            return None
    if reading.source in ("blackboard", "repositories"):
        # Part of a username may have been taken for the assignment's name, unless it comes again.
        ids = {student.id for sender in senders for student in sender.named.values()}
        overlap = any(new.startswith(old) or old.startswith(new) for new in now for old in before)
        if overlap and ids.isdisjoint(attempt.students[0].id for attempt in attempts):
            return None
    return f"its names have {min(now).strip('-_')!r}, and theirs had {before[0].strip('-_')!r}"


def _renumbered(reading: Reading, senders: list[Sender]) -> str | None:
    """Moodle numbers the participants afresh for each assignment."""
    if reading.source != "moodle":
        return None
    before = _numbers(pair for sender in senders for pair in sender.named.items())
    now = _numbers((one.keys[0], one.students[0]) for one in reading.attempts.values())
    both = before.keys() & now.keys()
    shared = set().union(*before.values()) & set().union(*now.values())
    # One name alone may be a namesake's, which a number that stays shows.
    if len(both) > bool(shared) and not any(before[name] & now[name] for name in both):
        return "the same students have other participant numbers"
    return None


def _numbers(students: Iterable[tuple[str, Student]]) -> dict[str, set[str]]:
    numbers = defaultdict(set)
    for key, student in students:
        if " " in student.name:  # in an anonymous download all have one word for a name
            numbers[fold(student.name)].add(key)
    return numbers
