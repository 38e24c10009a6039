"""Adds a download's attempts to those that a bots folder has kept."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from arena.classroom.bots_folder import BotsFolder
from arena.classroom.systems.attempt import Attempt, Reading
from arena.classroom.systems.canvas import undo_numbering
from arena.classroom.words import squash
from arena.errors import ArenaError
from arena.submissions.filetypes import is_litter, stem_of
from arena.submissions.register import UNREADABLE, KeptAttempt, Register, Sender, Student
from arena.submissions.tree import Tree, Unreadable
from arena.submissions.unpacking import unwrap
from arena.text import printable

MAX_BYTES = 16 << 30  # of all the hand-ins together


class Arrival(NamedTuple):
    attempt: Attempt  # as the download has it
    sender: Sender
    kept: KeptAttempt


def take_in(
    reading: Reading, bots: BotsFolder, register: Register, suffixes: Container[str]
) -> Iterator[Arrival]:
    """Keeps the files of each attempt. The caller writes the register."""
    source, size = reading.source, 0
    senders = {frozenset(one.named): one for one in register.senders if one.source == source}
    seen = 1 + max((kept.seen for one in register.senders for kept in one.attempts), default=0)
    downloaded = reading.download.date
    for attempt in reading.attempts.values():
        tree, problem = _read(attempt, reading, suffixes)
        if (size := size + sum(map(len, tree.values()))) > MAX_BYTES:
            raise ArenaError(
                f"The hand-ins come to over {MAX_BYTES >> 30} GiB. Download the class in parts."
            )
        try:
            digest = bots.keep(tree)
        except Unreadable as error:  # this machine cannot have one of its names
            tree, problem = _unreadable({}, error)
            digest = bots.keep(tree)

        named = dict(zip(attempt.keys, attempt.students, strict=True))
        sender = senders.get(frozenset(named))
        if sender is None:
            sender = senders[frozenset(named)] = _new_sender(source, named, register)
            register.senders.append(sender)
        elif sender.members == sender.named:  # no roster has said more
            sender.members = dict(named)
        sender.named = named

        times = [attempt.submitted.isoformat()] if attempt.submitted else []
        new = KeptAttempt(
            digest, downloaded, seen, times, attempt.rank, attempt.late, None, _stem(tree), problem
        )
        yield Arrival(attempt, sender, _merge(new, sender.attempts))


def _new_sender(source: str, named: dict[str, Student], register: Register) -> Sender:
    """What a roster told once still holds when the next import has none."""
    (key, student), *others = named.items()
    for old in register.senders:
        if not old.group or old.source != source or others:
            continue
        if source in ("blackboard", "repositories"):  # where the key is not the username itself
            old.members = {
                key if one.id.lower() == student.id.lower() and at not in old.named else at: one
                for at, one in old.members.items()
            }
        if key in old.members:
            # Canvas may name a group's files after another member each time.
            names = map(squash, (student.name, student.name.partition("-")[0]))
            is_group = squash(old.group) in names
            return Sender(source, named, {**old.members}, old.id_source, old.group, is_group)
    return Sender(source, named, dict(named), source)


def _merge(new: KeptAttempt, attempts: list[KeptAttempt]) -> KeptAttempt:
    for old in attempts:
        is_same_time = not (old.times and new.times) or new.times[0] in old.times
        if old.digest == new.digest and is_same_time and old.rank in (0, new.rank):
            old.times, old.downloaded = old.times or new.times, min(old.downloaded, new.downloaded)
            # Canvas takes its mark back when a student is given more time.
            old.late, old.rank = new.late and (old.late or not old.rank), new.rank
            return old
    attempts.append(new)
    return new


def _read(attempt: Attempt, reading: Reading, suffixes: Container[str]) -> tuple[Tree, str | None]:
    """The files as they were handed in, and why a tournament cannot use them, if it cannot."""
    tree: Tree = {}
    try:
        if attempt.folder:
            tree = reading.download.read_folder(attempt.folder.path)
        else:
            tree = reading.download.read_files(attempt.files)
        if reading.source == "canvas":
            tree = undo_numbering(tree, suffixes)
            tree = {path: tree[path] for path in tree if not is_litter(path, tree.__contains__)}
        unwrap(tree)
    except Unreadable as error:
        return _unreadable(tree, error)
    return tree, None


def _unreadable(tree: Tree, error: Unreadable) -> tuple[Tree, str]:
    problem = printable(str(error))
    return tree or {UNREADABLE: f"{problem}\n".encode()}, problem


def _stem(tree: Tree) -> str:
    """greedy.zip should start greedy.py, as it did on the student's own machine."""
    tops = {path.partition("/")[0] for path in tree}
    return printable(stem_of(tops.pop())) if len(tops) == 1 else ""
