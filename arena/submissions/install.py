"""Puts a submission into a bots folder, so that a tournament never finds half of it."""

import os
import shutil
import tempfile
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError, UsageError
from arena.files import file_stem, locked, replace_file
from arena.submissions import Submission, filetypes, find_submissions, read_entries, settle_names
from arena.submissions.swap import is_same, put_in_place, settle
from arena.submissions.tree import Unreadable
from arena.submissions.unpacking import read_file, write_tree
from arena.text import name_key

_HANDED_IN = ".handed-in-as"  # the file name of each bot that was installed under another


class Installed(NamedTuple):
    path: Path
    changed: bool
    replaced: list[Submission]
    kept_in: Path | None = None


def require_destination(source: Path, bots: Path) -> None:
    if os.path.lexists(bots) and not bots.is_dir():
        raise UsageError(f"{bots} is not a folder. Give --to the folder that holds the bots.")
    if not bots.absolute().parent.is_dir():
        raise UsageError(f"There is no folder {bots.parent}. Check the path after --to.")
    if bots.resolve().is_relative_to(source.resolve()):
        raise UsageError(f"{bots} is inside {source}. Submit one bot's own file or folder.")


@contextmanager
def private_copy(bot: Submission, suffixes: Container[str]) -> Iterator[Submission]:
    """A private copy, as a tournament will read it. Its author's later edits cannot reach it."""
    if bot.problem is not None:
        yield bot
        return
    with tempfile.TemporaryDirectory(prefix="arena-submit-") as scratch:
        entry = Path(scratch, _entry_name(bot))
        try:
            if bot.source.is_dir():
                shutil.copytree(bot.snapshot, entry)
            else:
                write_tree({entry.name: read_file(os.path.realpath(bot.source))}, entry.parent)
        except Unreadable as error:
            raise ArenaError(f"{bot.source} changed while it was read. Submit it again.") from error
        try:
            (copy,) = find_submissions(entry.parent, suffixes)
        except UsageError:
            raise UsageError(
                f"A tournament would skip {entry.name}, as it does notes, data and names that "
                "start with . or _. Rename it, or submit the bot's source."
            ) from None
        yield replace(copy, handed_in_as=bot.stem)


def install(
    bot: Submission, bots: Path, suffixes: Container[str], *, forced: bool = False
) -> Installed:
    """Install a `private_copy` in place of its earlier version, which is moved to the archive."""
    bots.mkdir(exist_ok=True)
    with locked(bots):
        settle(bots)
        old = replaced_by(bot, bots, suffixes, forced=forced)
        if _is_installed(bot, old):
            return Installed(old[0].source, False, [])
        target = bots / bot.source.name
        if os.path.lexists(target) and not any(is_same(target, other.source) for other in old):
            raise ArenaError(f"{target} is already there, and is not {bot.name}. Rename your bot.")
        record = _hand_in_record(bots, bot)
        if bot.handed_in_as not in (None, bot.stem):  # first, or a kill could lock its author out
            record.parent.mkdir(exist_ok=True)
            replace_file(record, _signature(bot))
        name = old[0].name if old else bot.name
        copy = partial(shutil.copytree if bot.source.is_dir() else shutil.copy, bot.source)
        backup = put_in_place(copy, target, [other.source for other in old], name)
        if bot.handed_in_as in (None, bot.stem):
            record.unlink(missing_ok=True)
    return Installed(target, True, old, backup)


def replaced_by(
    bot: Submission, bots: Path, suffixes: Container[str], *, forced: bool
) -> list[Submission]:
    """The bots of that name. Unless `forced`, raises ArenaError if one is somebody else's."""
    entries = read_entries(bots, suffixes) if bots.is_dir() else []
    name = name_key(bot.name)
    rivals = [other for other in entries if name_key(other.name) == name]
    # One that only claims the name of the bot that has it cannot keep that bot from a new version.
    holders = [other for other in settle_names(rivals) if name_key(other.name) == name]
    old = holders or rivals
    others = [other for other in old if not _is_new_version(bot, other, bots)]
    if others and not forced and not _is_installed(bot, old):
        by = f", by {others[0].author}" if others[0].author else ""
        raise ArenaError(
            f"The name {bot.name} belongs to {others[0].source}{by}, so nothing was submitted. "
            "Give your bot another name, or pass --replace if it is to take that one's place."
        )
    return old


def _is_installed(bot: Submission, old: list[Submission]) -> bool:
    return [(other.name, other.version) for other in old] == [(bot.name, bot.version)]


def _is_new_version(bot: Submission, old: Submission, bots: Path) -> bool:
    if name_key(bot.handed_in_as or bot.stem) == name_key(old.file_name):
        return True
    if not (bot.claim and old.claim) or name_key(bot.author or "") != name_key(old.author or ""):
        return False
    if bot.author:
        return True
    # With no author to go by, it has to come under the file name that it came under before.
    record = _hand_in_record(bots, bot)
    return record.is_file() and record.read_bytes() == _signature(bot)


def handed_in_name(bot: Submission) -> str:
    """The name of its file or folder as it came, on which its bot.toml had no bearing."""
    record = _hand_in_record(bot.source.parent, bot)
    if name_key(bot.file_name) == name_key(file_stem(bot.name)) and record.is_file():
        return record.read_text(encoding="utf-8", errors="replace")
    return bot.file_name


def _hand_in_record(bots: Path, bot: Submission) -> Path:
    return bots / _HANDED_IN / file_stem(name_key(bot.name))


def _signature(bot: Submission) -> bytes:
    return name_key(bot.handed_in_as or bot.stem).encode()


def _entry_name(bot: Submission) -> str:
    """Named after the bot if bot.toml names it: a whole class may hand in submission.zip."""
    given = os.path.basename(os.path.abspath(bot.source))
    if bot.manifest.name is None:
        return given
    suffix = "" if bot.source.is_dir() else given.removeprefix(filetypes.stem_of(given))
    return file_stem(bot.name) + suffix
