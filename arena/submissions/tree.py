"""A submission's files in memory, and the limits on them. Nothing here touches the disk."""

import hashlib
import posixpath
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from arena.submissions.filetypes import clean_name, is_litter

MAX_BYTES = 64 << 20
MAX_FILES = 5_000
MAX_LISTED = 50_000  # with folders and litter, which are looked at but not kept
MAX_DEPTH = 32
MAX_PATH_BYTES = 700
MAX_NAME_BYTES = 255
MAX_LINK_HOPS = 8

Tree = dict[str, bytes]  # by relative path, with "/" between folders


class Unreadable(Exception):
    """The submission cannot be used. The message is for its author, and holds no machine path."""


class Member(NamedTuple):
    """A file or link that has been listed but not yet read."""

    path: str
    size: int = 0
    read: Callable[[], bytes] = bytes
    link: str | None = None  # the target, from the top of the submission


def check_size(size: int, largest: str = "") -> None:
    if size > MAX_BYTES:
        most = f", and its largest file is {largest[-200:]}" if largest else ""
        raise Unreadable(
            f"It holds over {MAX_BYTES >> 20} MiB{most}. Leave out what the bot does not need."
        )


def check_count(count: int, limit: int = MAX_FILES, paths: Iterable[str] = ()) -> None:
    if count > limit:
        folders = Counter(step for path in paths for step in steps_of(posixpath.dirname(path)))
        # The deepest folder that has most of them, such as web/node_modules.
        crowded = max((f for f, files in folders.items() if files > limit / 2), key=len, default="")
        most = f", most of them in {crowded}" if crowded else ""
        raise Unreadable(
            f"It holds over {limit:,} files{most}. Leave out what the bot does not need."
        )


def safe_path(path: str) -> str:
    """The plain form of a relative path, which cannot lead out of its folder."""
    parts = [part for part in clean_name(path).split("/") if part not in ("", ".")]
    if path.startswith("/") or path[1:3] == ":/" or ".." in parts or "\0" in path or not parts:
        raise Unreadable(
            f"The path {path[-80:]!r} leads outside the submission. Pack the bot's folder alone."
        )
    if len(parts) > MAX_DEPTH:
        raise Unreadable(f"Its folders are nested over {MAX_DEPTH} deep. Flatten them.")
    path = "/".join(parts)
    if len(path.encode()) > MAX_PATH_BYTES or any(len(p.encode()) > MAX_NAME_BYTES for p in parts):
        raise Unreadable(f"The path that starts {path[:40]!r} is too long. Shorten it.")
    return path


def collect(members: Sequence[Member]) -> Tree:
    """Reads what is not litter, once the listing alone has passed every limit."""
    listed = {safe_path(member.path): member for member in members}
    kept: dict[str, Member] = {}
    for path, member in listed.items():
        if not any(is_litter(step, listed.__contains__) for step in steps_of(path)):
            kept[path] = member
            check_count(len(kept), paths=kept)
    largest = max(kept, key=lambda path: kept[path].size, default="")
    check_size(sum(member.size for member in kept.values()), largest)
    links = {path: _inside(path, m.link) for path, m in kept.items() if m.link is not None}
    # In the order of the listing, since a compressed archive rewinds by starting again.
    paths = {id(member): path for path, member in kept.items() if member.link is None}
    tree = {paths[id(member)]: member.read() for member in members if id(member) in paths}
    _copy_links(tree, links)
    for path in tree:
        if clash := next((step for step in steps_of(path) if step != path and step in tree), None):
            raise Unreadable(f"{clash} is both a file and a folder. Pack it again.")
    return tree


def version_of(tree: Tree) -> str:
    digest = hashlib.sha256()
    for path, data in sorted(tree.items()):
        digest.update(b"%s\0%d\0" % (path.encode(), len(data)))
        digest.update(data)
    return digest.hexdigest()


def steps_of(path: str) -> Iterable[str]:
    """a, a/b and a/b/c, for a/b/c."""
    return accumulate(path.split("/"), "{}/{}".format)


def _inside(path: str, target: str) -> str:
    target = posixpath.normpath(clean_name(target))
    if target.partition("/")[0] in ("", ".."):
        raise Unreadable(f"{path} is a link that leads outside the submission. Hand in a copy.")
    return target


def _copy_links(tree: Tree, links: dict[str, str]) -> None:
    """Puts copies in place of links. One that leads nowhere, or round in a circle, is dropped."""
    for _ in range(MAX_LINK_HOPS):
        if not links:
            return
        folders: dict[str, list[str]] = {}
        for path in tree:
            for step in steps_of(path):
                folders.setdefault(step, []).append(path)
        unsettled = {step for path in links for step in steps_of(path)}
        for path, target in list(links.items()):
            if target in folders and target not in unsettled:
                del links[path]
                tree.update({path + inner[len(target) :]: tree[inner] for inner in folders[target]})
                check_count(len(tree))
        check_size(sum(map(len, tree.values())))
        for path in tree:
            safe_path(path)
