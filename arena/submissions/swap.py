"""Swaps entries of a bots folder so that a kill at any moment leaves one version of the bot.

That can take several renames, so a plan is written first. Whoever next holds the folder's lock
settles it: forwards if the new version is in place, and backwards if not.
"""

import os
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec

from arena.files import file_stem, flush_to_disk, flush_tree, replace_file

ARCHIVE = "_replaced"  # a tournament skips names that start with _
_INCOMING = ".incoming"  # on the same disk, from where one rename installs a draft
_PLAN = ".plan"
_AT_CURRENT_FOLDER = -100  # AT_FDCWD
_RENAME_EXCHANGE = 2


class _Plan(msgspec.Struct):
    new: str
    old: list[str]
    backup: str  # like the others, relative to the bots folder


def put_in_place(
    make: Callable[[Path], object], target: Path, old: list[Path], name: str
) -> Path | None:
    """What `make` writes becomes `target`, whose folder is locked. Returns where `old` is kept."""
    bots = target.parent
    settle(bots)
    stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    stamps = (f"{stamp}-{number}" if number > 1 else stamp for number in count(1))
    archive = bots / ARCHIVE / file_stem(name)
    backup = next(archive / one for one in stamps if not (archive / one).exists())
    folder = bots / _INCOMING
    draft = folder / target.name
    folder.mkdir()
    try:
        make(draft)
        if old:
            plan = _Plan(target.name, [path.name for path in old], str(backup.relative_to(bots)))
            replace_file(folder / _PLAN, msgspec.json.encode(plan))
            backup.mkdir(parents=True)
        flush_tree(folder)
        if in_the_way := next((path for path in old if is_same(path, target)), None):
            if in_the_way.name == target.name:
                waiting = draft.rename(backup / target.name)
                if _exchange(waiting, target):
                    return backup
                waiting.rename(draft)
            in_the_way.rename(backup / in_the_way.name)
        draft.rename(target)
    finally:
        settle(bots)
        flush_to_disk(bots)
    return backup if old else None


def settle(bots: Path) -> None:
    """Finishes or undoes a swap, if one was begun. The caller has locked `bots`."""
    folder = bots / _INCOMING
    if plan := _read_plan(bots):
        backup = bots / plan.backup
        is_done = os.path.lexists(bots / plan.new) and not os.path.lexists(folder / plan.new)
        source, goal = (bots, backup) if is_done else (backup, bots)
        for name in plan.old:
            if os.path.lexists(source / name) and not os.path.lexists(goal / name):
                (source / name).rename(goal / name)
        (folder / _PLAN).unlink()  # before the draft, whose absence would mean that it is in place
        with suppress(OSError):
            backup.rmdir()  # if it is empty
    shutil.rmtree(folder, ignore_errors=True)


def is_same(one: Path, other: Path) -> bool:
    """A disk may take two spellings for one name."""
    with suppress(FileNotFoundError):
        return os.path.samestat(one.lstat(), other.lstat())
    return False


def _read_plan(bots: Path) -> _Plan | None:
    """One that leads out of the folder is not arena's: it may have come with a pull request."""
    path = bots / _INCOMING / _PLAN
    with suppress(OSError, ValueError, msgspec.DecodeError):
        plan = msgspec.json.decode(path.read_bytes() if path.is_file() else b"", type=_Plan)
        folders = (bots / name for name in (_INCOMING, plan.backup))
        if all(name == os.path.basename(name) for name in (plan.new, *plan.old)) and all(
            bots.resolve() in folder.resolve().parents for folder in folders
        ):
            return plan
    return None


def _exchange(one: Path, other: Path) -> bool:
    """Swap two entries in one step, if this system and disk can."""
    if sys.platform != "linux":
        return False
    import ctypes

    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    here = _AT_CURRENT_FOLDER
    return bool(rename and rename(here, bytes(one), here, bytes(other), _RENAME_EXCHANGE) == 0)
