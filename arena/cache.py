"""The folder of submissions' copies and builds. An entry appears whole or not at all."""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from arena.errors import HostError

_REMEDY = "Set ARENA_CACHE to a folder of your own, on a disk with room."


def cache_folder() -> Path:
    """$ARENA_CACHE, else the user's cache folder, else a private folder in the temporary one."""
    setting = os.environ.get
    base = setting("XDG_CACHE_HOME") or "~/.cache"
    return _open_cache(
        os.path.abspath(os.path.expanduser(setting("ARENA_CACHE") or f"{base}/arena"))
    )


@cache
def _open_cache(wanted: str) -> Path:
    if _claim(wanted):
        return Path(wanted).resolve()
    import tempfile

    with host_errors():
        spare = os.path.join(tempfile.gettempdir(), f"arena-cache-{os.getuid()}")
    if not os.path.islink(spare) and _claim(spare):
        return Path(spare).resolve()
    raise HostError(f"Neither {wanted} nor {spare} can hold the builds. {_REMEDY}")


def _claim(folder: str) -> bool:
    """Arena runs what the cache holds, so a folder that belongs to somebody else will not do."""
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        return os.stat(folder).st_uid == os.geteuid() and os.access(folder, os.W_OK | os.X_OK)
    except OSError:
        return False


def key_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


@contextmanager
def host_errors() -> Iterator[None]:
    """Trouble with arena's own folders is never a submission's fault."""
    try:
        yield
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        raise HostError(f"Cannot prepare the bots: {error.strerror}{where}. {_REMEDY}") from error


@contextmanager
def filling(target: Path) -> Iterator[Path]:
    """Yields an empty folder, which becomes `target` unless another run gets there first."""
    draft = _draft_of(target)
    try:
        with host_errors():
            draft.mkdir()
            yield draft
            try:
                draft.rename(target)
            except OSError:
                if not target.is_dir():
                    raise
    finally:
        remove_tree(draft)


@contextmanager
def locked(target: Path) -> Iterator[None]:
    """Lets one thread or process at a time work on `target`."""
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with target.with_suffix(".lock").open("w") as lock:
        with suppress(OSError):  # without locks, as on some network disks, work is merely repeated
            fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield
        finally:
            with suppress(OSError):  # closing alone would leave it with any forked child
                fcntl.flock(lock, fcntl.LOCK_UN)


def recall(key: str) -> bytes | None:
    try:
        return (cache_folder() / "notes" / key).read_bytes()
    except OSError:
        return None


def remember(key: str, note: bytes) -> None:
    target = cache_folder() / "notes" / key
    with suppress(OSError):  # a note only saves time
        draft = _draft_of(target)
        draft.write_bytes(note)
        draft.replace(target)


def remove_tree(folder: Path) -> None:
    """Removes a folder whatever a build did to it: modes of 000, or nesting without end."""
    if not os.path.lexists(folder):
        return
    with suppress(OSError):
        folder.chmod(0o700)
        while entries := list(os.scandir(folder)):
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    _hoist_children(entry.path, folder)
                    os.rmdir(entry.path)
                else:
                    os.unlink(entry.path)
        folder.rmdir()


def _hoist_children(inner: str, top: Path) -> None:
    os.chmod(inner, 0o700)
    for entry in list(os.scandir(inner)):
        if entry.is_dir(follow_symlinks=False):
            os.chmod(entry.path, 0o700)
            os.rename(entry.path, top / os.urandom(8).hex())
        else:
            os.unlink(entry.path)


def _draft_of(target: Path) -> Path:
    with host_errors():
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return target.with_name(f".draft-{os.urandom(8).hex()}")
