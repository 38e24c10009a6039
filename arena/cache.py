"""The folder of submissions' copies and builds. An entry appears whole or not at all."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from pathlib import Path

from arena.errors import HostError
from arena.files import locked, replace_file

_REMEDY = "Set ARENA_CACHE to a folder of your own, on a disk with room."
_user_id = getattr(os, "geteuid", lambda: 0)  # Windows gives 0 as the owner of every file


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
    with host_errors():
        spare = os.path.join(tempfile.gettempdir(), f"arena-cache-{_user_id()}")
    if not os.path.islink(spare) and _claim(spare):
        return Path(spare).resolve()
    raise HostError(f"Neither {wanted} nor {spare} can hold the builds. {_REMEDY}")


def _claim(folder: str) -> bool:
    """Arena runs what the cache holds, so a folder that belongs to somebody else will not do."""
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        return os.stat(folder).st_uid == _user_id() and os.access(folder, os.W_OK | os.X_OK)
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
    draft = target.with_name(f".draft-{os.urandom(8).hex()}")
    try:
        with host_errors():
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.mkdir()
            yield draft
            try:
                draft.rename(target)
            except OSError:
                if not target.is_dir():
                    raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def entry_lock(target: Path) -> AbstractContextManager[None]:
    """Keeps two runs from making one entry. Without it, work is merely repeated."""
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return locked(target.with_suffix(".lock"), required=False)


def read_note(key: str) -> bytes | None:
    try:
        return (cache_folder() / "notes" / key).read_bytes()
    except OSError:
        return None


def write_note(key: str, note: bytes) -> None:
    target = cache_folder() / "notes" / key
    with suppress(OSError):  # a note only saves time
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(target, note)
