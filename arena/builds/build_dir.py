"""The scratch folder of one build: what goes in, and what is allowed out."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

from arena import cache
from arena.files import Busy, locked
from arena.sandbox import remove_tree
from arena.submissions.filetypes import system_of
from arena.submissions.tree import MAX_DEPTH, MAX_LISTED, MAX_PATH_BYTES, Tree
from arena.submissions.unpacking import write_tree

# Fixed, so that builds repeat. What was compiled elsewhere is older, so that make builds it anew.
_SOURCE_TIME = 1_000_000_000
_STALE_TIME = _SOURCE_TIME - 3600
_BYTES_A_SECOND = 4 << 30  # faster than a build can fill a disk
_KEPT_MODE = 0o777 if sys.platform == "win32" else 0o555  # Windows removes no read-only file
_PREFIX, _SUFFIX = "arena-build-", ".locked"


class TooBig(Exception):
    """The build left more than is worth keeping."""


@contextmanager
def build_dir(tree: Tree) -> Iterator[Path]:
    # Outside the cache, and so any home folder: Cargo reads settings from every folder above.
    top = Path(tempfile.mkdtemp(_SUFFIX, _PREFIX)).resolve()
    with ExitStack() as held:
        held.callback(_remove, top)
        held.enter_context(locked(top, required=False))  # for `tidy_up`
        folder = top / "bot"
        write_tree(tree, folder)
        for path, data in tree.items():
            stale = system_of(data) or path.endswith((".class", ".a", ".jar"))
            os.utime(folder / path, (_STALE_TIME if stale else _SOURCE_TIME,) * 2)
            os.chmod(folder / path, 0o755)  # archives and mail lose the run bit
        yield folder


def _remove(top: Path) -> None:
    with suppress(OSError):
        remove_tree(str(top))


@contextmanager
def watching_disk(folder: Path, least: int) -> Iterator[Event]:
    """Yields an event that is set once fewer than `least` bytes are free.

    A look afterwards would not do, since a compiler deletes what it failed to write. Nor would its
    word, which a submission can put in its mouth.
    """
    was_full, done = Event(), Event()

    def look() -> int:
        disk = shutil.disk_usage(folder)
        if disk.total and disk.free < least:
            was_full.set()
        return disk.free

    def watch() -> None:
        with suppress(OSError):
            while not done.wait(min(max(look() / _BYTES_A_SECOND, 0.002), 1)):
                pass
            look()

    watcher = Thread(target=watch)
    watcher.start()
    try:
        yield was_full
    finally:
        done.set()
        watcher.join()


def tidy_up() -> None:
    """Removes the build folders of runs that were killed, and keeps the cache to its size."""
    cache.prune()
    for top in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*{_SUFFIX}"):
        with suppress(OSError, Busy):
            # A build locks its folder before it puts anything there.
            found = top.lstat()
            if stat.S_ISDIR(found.st_mode) and found.st_uid == cache.user_id() and os.listdir(top):
                with locked(top, wait=False):
                    _remove(top)


def keep(folder: Path, target: Path, max_bytes: int) -> tuple[list[str], list[str]]:
    """Copies out files, and links that stay inside. Returns what is new, and what was left out."""
    made, dropped = [], []
    count = size = 0
    pending = [""]
    while pending:
        prefix = pending.pop()
        (folder / prefix).chmod(0o700)
        (target / prefix).mkdir()
        for entry in list(os.scandir(folder / prefix)):
            path, status = prefix + entry.name, entry.stat(follow_symlinks=False)
            count, size = count + 1, size + status.st_size
            too_deep = path.count("/") > MAX_DEPTH or len(os.fsencode(path)) > MAX_PATH_BYTES
            if count > MAX_LISTED or size > max_bytes or too_deep:
                raise TooBig
            if stat.S_ISDIR(status.st_mode):
                pending.append(f"{path}/")
            elif stat.S_ISREG(status.st_mode):
                if not os.access(entry.path, os.R_OK):
                    os.chmod(entry.path, 0o600)
                shutil.copyfile(entry.path, target / path)
                (target / path).chmod(_KEPT_MODE)
                if status.st_mtime not in (_SOURCE_TIME, _STALE_TIME) and path.isprintable():
                    made.append(path)
            elif entry.is_symlink() and (inner := _link_target(entry.path, folder)):
                (target / path).symlink_to(os.path.relpath(inner, folder / prefix))
            else:
                dropped.append(path)
    for kept in _kept_paths(target):
        os.utime(kept, (_SOURCE_TIME,) * 2)
    return sorted(made), sorted(dropped)


def changed_files(kept: Path) -> list[str]:
    """What has been written since `keep`. A folder stands for files that came and went."""
    changed = [path for path in _kept_paths(kept) if path.stat().st_mtime != _SOURCE_TIME]
    parents = {path.parent for path in changed}
    names = (path.relative_to(kept).as_posix() for path in changed if path not in parents)
    return sorted("its folder" if name == "." else name for name in names)


def _kept_paths(kept: Path) -> list[Path]:
    return [path for path in (kept, *kept.rglob("*")) if path.exists() and not path.is_symlink()]


def _link_target(link: str, folder: Path) -> Path | None:
    try:
        os.stat(link)  # the kernel gives up on a long chain sooner than realpath does
        real = Path(os.path.realpath(link, strict=True))
    except OSError:
        return None
    return real if real.is_relative_to(folder) else None
