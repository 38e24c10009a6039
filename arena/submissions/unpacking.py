"""Reads a hand-in from the disk, and gets past the folders and archives around it."""

import os
import stat
import sys
from functools import partial
from pathlib import Path

from arena.files import is_possible_name
from arena.submissions import filetypes
from arena.submissions.filetypes import is_clutter, is_litter, is_manifest, repair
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

MAX_NESTED_ARCHIVES = 3
# Windows has only the last of these, and other systems only the first two.
_CAREFULLY = sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def read_folder(folder: Path) -> Tree:
    top = os.path.realpath(folder)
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
                if is_litter(path, lambda other: os.access(f"{top}/{other}", os.F_OK)):
                    continue
                if is_link(entry):
                    members.append(Member(path, link=_link_target(entry.path, top)))
                elif entry.is_dir():
                    safe_path(path)
                    pending.append(f"{path}/")
                elif entry.is_file():
                    members.append(
                        Member(path, entry.stat().st_size, partial(read_file, entry.path))
                    )
                check_count(len(members), paths=(member.path for member in members))
    return collect(sorted(members, key=lambda member: member.path))


def is_link(entry: os.DirEntry[str]) -> bool:
    """Or a junction, as Windows calls a link to a folder that any user can make."""
    if sys.platform == "win32":
        tag = entry.stat(follow_symlinks=False).st_reparse_tag
        return tag in (stat.IO_REPARSE_TAG_SYMLINK, stat.IO_REPARSE_TAG_MOUNT_POINT)
    return entry.is_symlink()


def _link_target(link: str, top: str) -> str:
    try:
        return os.path.relpath(os.path.realpath(link), top).replace(os.sep, "/")
    except ValueError:  # it is on another drive
        return "/"


def read_file(path: str) -> bytes:
    """Never waits on a pipe or follows a link, even one swapped in since the listing."""
    with open(os.open(path, os.O_RDONLY | _CAREFULLY), "rb") as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("It is neither a file nor a folder. Hand in the bot's own files.")
        check_size(status.st_size, os.path.basename(path))
        return file.read(status.st_size)


def write_tree(tree: Tree, folder: Path) -> None:
    """Into a new folder. Raises Unreadable for names that this machine cannot keep."""
    for path, data in tree.items():
        if not all(map(is_possible_name, path.split("/"))):
            raise Unreadable(f"Windows cannot have a file called {path}. Rename it.")
        target = folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with target.open("xb") as file:
                file.write(data)
        except FileExistsError:
            if not target.is_file() or target.read_bytes() != data:
                raise Unreadable(
                    f"{path} and another file differ only in letter case, which this machine's "
                    "disk does not tell apart. Rename one."
                ) from None


def unwrap(tree: Tree) -> Tree:
    """Peels off wrapper folders and archives, down to the bot's own files, and repairs those."""
    for _ in range(MAX_NESTED_ARCHIVES + 1):
        while folder := _wrapper(tree):
            tree = {
                p[len(folder) + 1 :]: data for p, data in tree.items() if p.startswith(f"{folder}/")
            }
        if not tree:
            raise Unreadable("It holds no files. Hand in the bot's source.")
        rest = [p for p in tree if is_manifest(p) or not (_is_extra(p) or is_clutter(p))]
        if len(rest) != 1 or not filetypes.is_archive(rest[0]):
            return {path: repair(path, data) for path, data in tree.items()}
        from arena.submissions.archives import read_archive

        tree = read_archive(rest[0], tree[rest[0]])
    raise Unreadable(f"Its archives are nested over {MAX_NESTED_ARCHIVES} deep. Pack it just once.")


def _wrapper(tree: Tree) -> str | None:
    """The folder at the top that holds the whole bot, if there is one."""
    folders = {path.partition("/")[0] for path in tree if "/" in path}
    beside = [path for path in tree if "/" not in path and not _is_extra(path)]
    if len(folders) != 1 or any(map(is_manifest, beside)):
        return None
    (folder,) = folders
    if f"{folder}/{filetypes.MANIFEST}" in tree:
        return folder if all(map(is_clutter, beside)) else None
    # The modules of a Python package may import each other by its name, so it has to stay.
    return None if beside or f"{folder}/__init__.py" in tree else folder


def _is_extra(name: str) -> bool:
    return name.startswith(".git") or filetypes.is_document(name)
