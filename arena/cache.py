"""The folder of submissions' copies and builds, which several runs may share.

An entry is a folder. It appears whole or not at all, and has a list of its files' sizes beside it,
by which later damage shows. A note is one file with a checksum. Both can be made again, so
the ones that were used longest ago go when the cache passes its size.
"""

import hashlib
import os
import shutil
import sys
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from threading import Lock

import msgspec

from arena.errors import HostError, UsageError
from arena.files import drafted, locked, replace_file

DEFAULT_MIB = 4096
OF_VERSION = 12  # characters, with which the names of a version's sources and builds start
_KINDS = ("sources", "builds", "kits", "notes", "transcripts")
_CACHE_HOME = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"
_BLOCK = 4096  # the least that a file counts for
_DRAFT_SECONDS = 3600  # older ones were left by a run that was killed
_REMEDY = "Set ARENA_CACHE to a folder of your own, on a disk with room."
user_id = getattr(os, "geteuid", lambda: 0)  # Windows gives 0 as the owner of every file


def cache_folder() -> Path:
    """$ARENA_CACHE, else the user's cache folder, else a private folder in the temporary one."""
    places = [os.environ.get(name) for name in ("ARENA_CACHE", _CACHE_HOME, "HOME")]
    if not _open_cache(*places).is_dir():  # it has been deleted since
        _open_cache.cache_clear()
    return _open_cache(*places)


@cache
def _open_cache(chosen: str | None, base: str | None, _home: str | None) -> Path:
    wanted = os.path.abspath(os.path.expanduser(chosen or f"{base or '~/.cache'}/arena"))
    if _claim(wanted) and not is_noexec(wanted):
        return Path(wanted).resolve()
    with host_errors():
        spare = os.path.join(tempfile.gettempdir(), f"arena-cache-{user_id()}")
    usable = [wanted] if _claim(wanted) else []
    usable += [spare] if not os.path.islink(spare) and _claim(spare) else []
    if not usable:
        raise HostError(f"Neither {wanted} nor {spare} can hold the builds. {_REMEDY}")
    return Path(min(usable, key=is_noexec)).resolve()  # scripts can do with a noexec one


def is_noexec(folder: str) -> bool:
    return hasattr(os, "statvfs") and bool(os.statvfs(folder).f_flag & getattr(os, "ST_NOEXEC", 0))


def _claim(folder: str) -> bool:
    """Arena runs what the cache holds, so a folder that belongs to somebody else will not do."""
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        return os.stat(folder).st_uid == user_id() and os.access(folder, os.W_OK | os.X_OK)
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


def use(entry: Path) -> bool:
    """Whether the entry is there and whole. No run will remove it while this process lives."""
    _holds().hold(entry)
    if not is_whole(entry):
        return False
    with suppress(OSError):
        os.utime(_sizes_file(entry))
    return True


def keep_only(entries: Iterable[Path]) -> None:
    """For a process that lives long: lets go of all other sources and builds that it has used."""
    _holds().release_all_but(set(entries))


def is_whole(entry: Path) -> bool:
    try:
        top = bytes(entry) + b"/"
        return all(os.lstat(top + path).st_size == size for path, size in _read_sizes(entry))
    except (OSError, msgspec.DecodeError):
        return False


def _sizes_file(entry: Path) -> str:
    return f"{entry}.sizes"


def _read_sizes(entry: Path) -> list[tuple[bytes, int]]:
    with open(_sizes_file(entry), "rb") as file:
        return msgspec.msgpack.decode(file.read(), type=list[tuple[bytes, int]])


def _measure(folder: Path) -> list[tuple[bytes, int]]:
    top = bytes(folder)
    paths = (b"%s/%s" % (inner, name) for inner, _, names in os.walk(top) for name in names)
    return [(path[len(top) + 1 :], os.lstat(path).st_size) for path in paths]


@contextmanager
def filling(target: Path) -> Iterator[Path]:
    """Yields an empty folder, which becomes `target` unless another run gets there first."""
    with host_errors():
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with drafted(target) as draft:
                draft.mkdir()
                yield draft
                _holds().has_added = True
                replace_file(Path(_sizes_file(target)), msgspec.msgpack.encode(_measure(draft)))
                if target.is_dir() and not is_whole(target):
                    discard(target)
        except OSError:
            if not is_whole(target):
                raise


def discard(entry: Path) -> None:
    """It is moved first, so that nobody finds half of it."""
    with suppress(OSError):
        shutil.rmtree(entry.rename(entry.with_name(f".{os.urandom(8).hex()}")))


def entry_lock(target: Path) -> AbstractContextManager[None]:
    """Keeps two runs from making one entry. Without it, work is merely repeated."""
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return locked(target.with_suffix(".lock"), required=False)


def read_note(key: str) -> bytes | None:
    try:
        with open(path := f"{cache_folder()}/notes/{key}.note", "rb") as file:
            checksum, note = file.read(4), file.read()
        os.utime(path)
    except OSError:
        return None
    return note if checksum == _checksum(note) else None


def write_note(key: str, note: bytes) -> None:
    target = cache_folder() / "notes" / f"{key}.note"
    with suppress(OSError):  # a note only saves time
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(target, _checksum(note) + note)


def _checksum(note: bytes) -> bytes:
    return zlib.crc32(note, 1).to_bytes(4)  # from 1, so that a file of zeros does not pass


def prune() -> None:
    """If this process has added an entry, brings the cache back under $ARENA_CACHE_SIZE."""
    limit, holds = _size_limit(), _holds()
    if not holds.has_added:
        return
    holds.has_added = False
    contents = sorted(item for kind in _KINDS for item in _contents(cache_folder() / kind))
    excess = sum(size for _, size, _ in contents) - limit
    for _, size, path in contents:
        if excess <= 0:
            break
        with suppress(OSError), holds.unless_held(path):
            _remove(path)
            excess -= size


def clear(spared: Iterable[str], erased: Iterable[str]) -> None:
    """For an erasure. Any entry or note may tell of a person, and all can be made again.

    Both are versions. The sources and builds of the `spared` stay, and so does what another
    process is using, unless it is of one that is `erased`.
    """
    kept, forced = ({version[:OF_VERSION] for version in some} for some in (spared, erased))
    keep_only([])
    for kind in set(_KINDS) - {"kits"}:
        for path in cache_folder().glob(f"{kind}/[!.]*"):
            if (version := path.name[:OF_VERSION]) not in kept:
                entry = path if kind == "notes" else path.with_suffix("")
                guard = nullcontext() if version in forced else _holds().unless_held(entry)
                with suppress(OSError), guard:
                    _remove(entry)


def _remove(path: Path) -> None:
    if path.is_dir():
        discard(path)
    for file in (path, Path(_sizes_file(path)), path.with_suffix(".lock")):
        file.unlink(missing_ok=True)


def _size_limit() -> int:
    written = os.environ.get("ARENA_CACHE_SIZE", "").strip() or str(DEFAULT_MIB)
    if not written.isdecimal() or len(written) > 12:
        raise UsageError(f"ARENA_CACHE_SIZE is {written!r}. Give a number of MiB, such as 2048.")
    return int(written) << 20


def _contents(folder: Path) -> Iterator[tuple[float, int, Path]]:
    """The last use, size and path of each entry and note. Clears away old drafts."""
    for path in folder.iterdir() if folder.is_dir() else ():
        with suppress(OSError, msgspec.DecodeError):  # another run may be removing it
            if path.name.startswith(".") and path.is_dir():
                if time.time() - path.stat().st_ctime > _DRAFT_SECONDS:
                    shutil.rmtree(path)
            elif folder.name == "notes":
                found = path.stat()
                yield found.st_mtime, max(found.st_size, _BLOCK), path
            elif not path.suffix:
                size = sum(max(size, _BLOCK) for _, size in _read_sizes(path))
                yield os.stat(_sizes_file(path)).st_mtime, size, path


class _Holds:
    """The entries that this process uses.

    Each stands for one byte of a lock file, on which its users have a shared lock. So a process
    needs one descriptor for any number of entries, and its holds end with it, however it ends.
    """

    def __init__(self, folder: Path) -> None:
        self.has_added = False
        self._held: dict[int, set[Path]] = {}
        self._one_thread = Lock()  # the system's locks only keep other processes out
        self._file = -1
        with suppress(OSError):  # where there are no locks, nothing is removed
            self._file = os.open(folder / "in-use.lock", os.O_RDWR | os.O_CREAT, 0o600)

    def hold(self, entry: Path) -> None:
        byte = zlib.crc32(entry.name.encode())
        with self._one_thread, suppress(OSError):
            if byte not in self._held:
                self._held[byte] = {entry}
                self._lock(byte, "LOCK_SH")
            self._held[byte].add(entry)

    def release_all_but(self, kept: set[Path]) -> None:
        with self._one_thread:
            for byte, entries in list(self._held.items()):
                if not any(entry in kept or entry.parent.name == "kits" for entry in entries):
                    del self._held[byte]
                    with suppress(OSError):
                        self._lock(byte, "LOCK_UN")

    @contextmanager
    def unless_held(self, entry: Path) -> Iterator[None]:
        """Raises OSError if any process holds the entry. If none does, they have to wait."""
        byte = zlib.crc32(entry.name.encode())
        with self._one_thread:
            if byte in self._held:
                raise BlockingIOError
            self._lock(byte, "LOCK_EX", "LOCK_NB")
            try:
                yield
            finally:
                self._lock(byte, "LOCK_UN")

    def _lock(self, byte: int, *flags: str) -> None:
        if self._file < 0:
            raise OSError
        if sys.platform == "win32":  # where the standard library has no shared lock
            import ctypes
            import msvcrt

            kernel, file = ctypes.windll.kernel32, ctypes.c_void_p(msvcrt.get_osfhandle(self._file))
            place = (ctypes.c_size_t * 5)(0, 0, byte)  # an OVERLAPPED, with its offset
            if "LOCK_UN" in flags:
                kernel.UnlockFileEx(file, 0, 1, 0, place)
            elif not kernel.LockFileEx(file, 3 * ("LOCK_EX" in flags), 0, 1, 0, place):
                raise BlockingIOError
        else:
            import fcntl

            fcntl.lockf(self._file, sum(getattr(fcntl, flag) for flag in flags), 1, byte)


_all_holds: dict[tuple[int, Path], _Holds] = {}


def _holds() -> _Holds:
    key = os.getpid(), cache_folder()  # a forked child inherits no lock
    return _all_holds.get(key) or _all_holds.setdefault(key, _Holds(key[1]))
