"""Puts a download's hand-ins into a bots folder, and keeps its register."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain, count
from pathlib import Path
from typing import Literal, NamedTuple

from arena.classroom.download import Download
from arena.classroom.owners import Owner, read_owner
from arena.classroom.systems.attempt import Attempt
from arena.classroom.systems.canvas import undo_numbering
from arena.classroom.times import is_late
from arena.submissions import read_submission
from arena.submissions.filetypes import clean_name, is_clutter, is_set_aside, stem_of
from arena.submissions.install import ARCHIVE, put_in_place
from arena.submissions.register import UNREADABLE, ImportedBot, Register
from arena.submissions.tree import Tree, Unreadable, version_of
from arena.submissions.unpacking import read_folder, unwrap, write_tree
from arena.text import name_key, printable

Change = Literal["new", "updated", "unchanged", "kept"]


class Outcome(NamedTuple):
    bot: ImportedBot
    change: Change
    size: int = 0  # of the hand-in, in bytes
    replaced: Path | None = None  # the folder that holds the version before
    why_kept: str = ""


class Importer:
    """The caller holds the folder's lock, and writes the register."""

    def __init__(
        self, folder: Path, register: Register, source: str, suffixes: Container[str]
    ) -> None:
        self._folder, self._register, self._source = folder, register, source
        self._suffixes = suffixes
        self._entries: dict[str, list[Path]] = {}
        for path in sorted(folder.iterdir()):
            is_note = path.suffix and is_clutter(path.name) and path.is_file()
            if not (is_set_aside(path.name) or is_note):
                name = clean_name(path.name if path.is_dir() else stem_of(path.name))
                self._entries.setdefault(name_key(name), []).append(path)

    def register(self, attempts: list[Attempt], owners: list[Owner] | None) -> list[ImportedBot]:
        """Each attempt's record, new if its students have none. `owners` are from a roster."""
        earlier = self._earlier(attempts)
        taken, wanted = self._taken_names(), Counter(map(_plain_name, attempts))
        records = []
        for index, attempt in enumerate(attempts):
            bot = earlier.get(index)
            if bot is None:
                names = _names(attempt, is_shared=wanted[_plain_name(attempt)] > 1)
                name = next(name for name in names if name_key(name) not in taken)
                taken.add(name_key(name))
                bot = ImportedBot(name, self._source, [], [], None, "", None, False)
                self._register.bots.append(bot)
            # What a roster told once still holds when the next import has none.
            if owners or not (bot.group or bot.keys == attempt.keys):
                owner = owners[index] if owners else Owner(attempt.students, self._source)
                bot.students, bot.group = owner.students, attempt.group
                bot.owner = str(owner._replace(late=bot.late))
            bot.keys = attempt.keys
            records.append(bot)
        return records

    def _earlier(self, attempts: list[Attempt]) -> dict[int, ImportedBot]:
        """By the attempt's index. If partners have split up, the bot stays with its namesake."""
        known: dict[str, ImportedBot] = {}
        for old in self._register.bots:
            if old.source == self._source:
                # Canvas may name a group's files after another member each time.
                members = [s.id for s in old.students if old.group and old.source == "canvas"]
                known |= dict.fromkeys([*members, *old.keys], old)
        claims = [
            (bot.keys != attempt.keys, not bot.name.startswith(_plain_name(attempt)), index, key)
            for index, attempt in enumerate(attempts)
            for key in attempt.keys
            if (bot := known.get(key)) is not None
        ]
        found, names = dict[int, ImportedBot](), set()
        for *_, index, key in sorted(claims):
            if index not in found and known[key].name not in names:
                found[index] = known[key]
                names.add(known[key].name)
        return found

    def retire(self, current: list[ImportedBot]) -> Iterator[tuple[ImportedBot, Path]]:
        """Sets aside each earlier bot whose students are all in one of the `current` bots now."""
        names = {bot.name for bot in current}
        keys = {key for bot in current for key in bot.keys}
        students = {student for bot in current for student in bot.students}
        for bot in [bot for bot in self._register.bots if bot.name not in names]:
            has_moved = keys.issuperset(bot.keys) or students.issuperset(bot.students)
            entries = self._entries.get(name_key(bot.name), [])
            if bot.source == self._source and has_moved and self._is_ours(bot, entries):
                yield bot, self._set_aside(bot, entries)
                self._register.bots.remove(bot)

    def install(
        self, bot: ImportedBot, attempt: Attempt, download: Download, due: datetime | None
    ) -> Outcome:
        entries = self._entries.get(name_key(bot.name), [])
        if entries and self._is_older(attempt, bot):
            why = f"{self._folder / bot.name} holds a later attempt, of {bot.submitted}."
            return Outcome(bot, "kept", why_kept=why)
        tree, problem = self._read(attempt, download)
        digest, size = version_of(tree), sum(map(len, tree.values()))
        change: Change = "updated" if entries else "new"
        backup = None
        if entries and digest in (bot.digest, _digest_of(entries)):
            change = "unchanged"
        elif not self._is_ours(bot, entries):
            why = f"{entries[0]} is not what the last import put there. Move it, and import again."
            return Outcome(bot, "kept", size, why_kept=why)
        else:
            with tempfile.TemporaryDirectory(prefix="arena-import-") as scratch:
                write_tree(tree, Path(scratch, bot.name))
                backup = put_in_place(Path(scratch, bot.name), self._folder, entries, bot.name)

        if attempt.submitted or change != "unchanged":
            bot.submitted = attempt.submitted.isoformat() if attempt.submitted else None
        submitted = bot.submitted and datetime.fromisoformat(bot.submitted)
        bot.late = attempt.late or bool(submitted and due and is_late(submitted, due))
        bot.owner = str(read_owner(bot.owner)._replace(late=bot.late))
        bot.digest, bot.problem, bot.stem = digest, problem, _stem(tree)
        return Outcome(bot, change, size, backup)

    def _read(self, attempt: Attempt, download: Download) -> tuple[Tree, str | None]:
        """The files as they were handed in, and why a tournament cannot use them, if it cannot."""
        tree: Tree = {}
        try:
            if attempt.folder:
                tree = download.read_folder(attempt.folder)
            else:
                tree = download.read_files(attempt.files)
            if self._source == "canvas":
                tree = undo_numbering(tree, self._suffixes)
            unwrap(tree)
        except Unreadable as error:
            problem = printable(str(error))
            return tree or {UNREADABLE: f"{problem}\n".encode()}, problem
        return tree, None

    def _set_aside(self, bot: ImportedBot, entries: list[Path]) -> Path:
        archive = self._folder / ARCHIVE / bot.name
        archive.mkdir(parents=True, exist_ok=True)
        backup = Path(tempfile.mkdtemp(prefix="regrouped-", dir=archive))
        for entry in entries:
            entry.rename(backup / entry.name)
        return backup

    def _is_ours(self, bot: ImportedBot, entries: list[Path]) -> bool:
        return not entries or _digest_of(entries) == bot.digest

    def _is_older(self, attempt: Attempt, bot: ImportedBot) -> bool:
        """Their downloads hold every attempt. Elsewhere a student may go back to an earlier one."""
        if self._source in ("blackboard", "brightspace") and attempt.submitted and bot.submitted:
            return attempt.submitted.isoformat() < bot.submitted
        return False

    def _taken_names(self) -> set[str]:
        imported = self._register.by_name()
        others = [
            read_submission(path).name
            for name, paths in self._entries.items()
            if name not in imported
            for path in paths
            if not path.is_symlink()
        ]
        return {*imported, *self._entries, *map(name_key, others)}


def _slug(text: str) -> str:
    return re.sub(r"[^\w]+", "-", clean_name(text).lower())[:28].strip("-_")


def _plain_name(attempt: Attempt) -> str:
    return _slug(attempt.students[0].name) or "student"


def _names(attempt: Attempt, is_shared: bool) -> Iterator[str]:
    """The id is only added where it is needed, since a bot's name may be published."""
    plain = _plain_name(attempt)
    with_id = f"{plain}-{_slug(attempt.students[0].id)[:15]}".rstrip("-")
    numbered = (f"{with_id}-{number}" for number in count(2))
    return chain([with_id] if is_shared else [plain, with_id], numbered)


def _digest_of(entries: list[Path]) -> str | None:
    if len(entries) == 1 and os.path.isdir(entries[0]) and not entries[0].is_symlink():
        with suppress(Unreadable, OSError):
            return version_of(read_folder(entries[0]))
    return None


def _stem(tree: Tree) -> str:
    """greedy.zip should start greedy.py, as it did on the student's own machine."""
    tops = {path.partition("/")[0] for path in tree}
    return printable(stem_of(tops.pop())) if len(tops) == 1 else ""
