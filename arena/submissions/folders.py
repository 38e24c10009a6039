"""Moves a tree of files between the disk and memory."""

import os
import stat
from functools import partial
from pathlib import Path

from arena.submissions.names import is_litter
from arena.submissions.tree import (
    MAX_LISTED,
    Member,
    Tree,
    Unreadable,
    check_count,
    check_size,
    collect,
    safe_path,
)


def read_folder(folder: Path) -> Tree:
    top = os.path.realpath(folder)
    on_disk = _OnDisk(top)
    members: list[Member] = []
    pending = [""]
    listed = 0
    while pending:
        prefix = pending.pop()
        with os.scandir(f"{top}/{prefix}") as entries:
            for entry in entries:
                listed += 1
                check_count(listed, MAX_LISTED)
                path = prefix + entry.name
                if is_litter(path, on_disk):
                    continue
                if entry.is_symlink():
                    target = os.path.relpath(os.path.realpath(entry.path), top)
                    members.append(Member(path, link=target))
                elif entry.is_dir():
                    safe_path(path)
                    pending.append(f"{path}/")
                elif entry.is_file():
                    members.append(
                        Member(path, entry.stat().st_size, partial(read_file, entry.path))
                    )
                check_count(len(members))
    return collect(sorted(members, key=lambda member: member.path))


def read_file(path: str) -> bytes:
    """Never waits on a pipe or follows a link, even one swapped in since the listing."""
    with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("It is neither a file nor a folder. Hand in the bot's own files.")
        check_size(status.st_size)
        return file.read(status.st_size)


def write_tree(tree: Tree, folder: Path) -> None:
    for path, data in tree.items():
        target = folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)


class _OnDisk:
    def __init__(self, top: str) -> None:
        self._top = top

    def __contains__(self, path: object) -> bool:
        return os.access(f"{self._top}/{path}", os.F_OK)
