"""Puts a submission into a bots folder, so that a tournament never finds half of it."""

import os
import shutil
import tempfile
import time
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError, UsageError
from arena.files import file_stem, locked
from arena.submissions import Submission, filetypes, find_submissions, read_entries
from arena.submissions.tree import Unreadable
from arena.submissions.unpacking import read_file, write_tree
from arena.text import name_key

ARCHIVE = "_replaced"  # a tournament skips names that start with _
_DRAFT = ".incoming"
_AT_CURRENT_FOLDER = -100  # AT_FDCWD
_RENAME_EXCHANGE = 2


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
        yield copy


def install(bot: Submission, bots: Path, suffixes: Container[str]) -> Installed:
    """Install a `private_copy` in place of any of its name. Those are moved to the archive."""
    bots.mkdir(exist_ok=True)
    with locked(bots):
        entries = read_entries(bots, suffixes)
        old = [other for other in entries if name_key(other.name) == name_key(bot.name)]
        if [(other.name, other.version) for other in old] == [(bot.name, bot.version)]:
            return Installed(old[0].source, False, [])
        target = bots / bot.source.name
        if os.path.lexists(target) and not any(_same(target, other.source) for other in old):
            raise ArenaError(f"{target} is already there, and is not {bot.name}. Rename your bot.")
        with _draft(bot.source, bots) as draft:
            backup = _new_backup_folder(bots / ARCHIVE / file_stem(old[0].name)) if old else None
            if backup:
                _replace([other.source for other in old], draft, target, backup)
            else:
                draft.rename(target)
        _flush(bots)
    return Installed(target, True, old, backup)


def _entry_name(bot: Submission) -> str:
    """Named after the bot if bot.toml names it: a whole class may hand in submission.zip."""
    given = os.path.basename(os.path.abspath(bot.source))
    if bot.manifest.name is None:
        return given
    suffix = "" if bot.source.is_dir() else given.removeprefix(filetypes.stem_of(given))
    return file_stem(bot.name) + suffix


@contextmanager
def _draft(entry: Path, bots: Path) -> Iterator[Path]:
    """A copy on the same disk, from where one rename installs it."""
    folder = bots / _DRAFT
    shutil.rmtree(folder, ignore_errors=True)  # what a submit that was killed has left
    folder.mkdir()
    try:
        draft = folder / entry.name
        (shutil.copytree if entry.is_dir() else shutil.copy)(entry, draft)
        for path in folder.rglob("*"):
            _flush(path)
        yield draft
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _new_backup_folder(parent: Path) -> Path:
    stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    choices = (parent / (f"{stamp}-{number}" if number > 1 else stamp) for number in count(1))
    backup = next(backup for backup in choices if not backup.exists())
    backup.mkdir(parents=True)
    return backup


def _replace(old: list[Path], draft: Path, target: Path, backup: Path) -> None:
    """At no moment are there two versions in the folder, or is an old one in neither place."""
    if [path.name for path in old] == [target.name]:
        waiting = draft.rename(backup / target.name)
        if _exchange(waiting, target):
            return
        waiting.rename(draft)
    try:
        for path in old:
            path.rename(backup / path.name)
        draft.rename(target)
    except BaseException:
        if os.path.lexists(draft):
            for path in old:
                with suppress(FileNotFoundError):
                    (backup / path.name).rename(path)
            backup.rmdir()
        raise


def _exchange(one: Path, other: Path) -> bool:
    """Swap two entries in one step, if this system and disk can."""
    import ctypes

    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    here = _AT_CURRENT_FOLDER
    return bool(rename and rename(here, bytes(one), here, bytes(other), _RENAME_EXCHANGE) == 0)


def _same(one: Path, other: Path) -> bool:
    return os.path.samestat(one.lstat(), other.lstat())
