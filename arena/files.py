"""Small helpers for files: whole writes that spare other people's files, locks and safe names."""

import os
import re
import shutil
import sys
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from arena.errors import UsageError
from arena.text import name_key

OWN_FILES = ".arena-files"  # the hashes and names of the files that arena wrote, a list a folder
_LONGEST = 50  # characters, of up to four bytes each
_STREAMS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))  # such as /dev/stdout
_IN_USE_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0) if sys.platform == "win32" else ()  # seconds
_PROGRAM_SUFFIXES = (".exe", ".com", ".cmd", ".bat")
_NOT_ON_WINDOWS = r'(?i)[\0-\x1f<>:"\\|?*]|[ .]$|^(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)'


def replace_file(path: Path, content: str | bytes, mode: int = 0o666) -> None:
    with drafted(path) as draft:
        _write(draft, [content.encode() if isinstance(content, str) else content], mode)


def write_output(path: Path, chunks: Iterable[bytes]) -> None:
    """The whole file or nothing, at a path that a user gave. A link and the file's mode stay."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give the name of a file.")
    if path.parent in _STREAMS or (path.exists() and not path.is_file()):
        with path.open("ab") as file:  # a pipe or a device, which cannot be replaced
            file.writelines(chunks)
        return
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise UsageError(f"Cannot write {path}: there is no folder {target.parent}. Make it first.")
    exists = target.exists()
    if not os.access(target if exists else target.parent, os.W_OK):
        raise UsageError(f"Cannot write {path}: it is read-only. Give another path.")
    try:
        with drafted(target) as draft:
            _write(draft, chunks, 0o600 if exists else 0o666)
            flush_to_disk(draft)  # it may be replacing the only copy of its input
            if exists:
                draft.chmod(target.stat().st_mode)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def _write(path: Path, chunks: Iterable[bytes], mode: int) -> None:
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.writelines(chunks)


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """Yields a hidden name beside `path`. The file or folder that is made there then becomes it."""
    draft = path.with_name(f".{path.name[:_LONGEST]}.{os.urandom(4).hex()}")
    try:
        yield draft
        rename(draft, path)
    except BaseException:
        _remove(draft)
        raise


def remove_drafts(path: Path) -> None:
    """Those that a killed run left. Nobody may be writing `path` now."""
    for draft in path.parent.glob(f".{path.name}.{'[0-9a-f]' * 8}"):
        _remove(draft)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def flush_tree(top: Path) -> None:
    """A file, or a folder with all that it holds."""
    for path in (*top.rglob("*"), top):
        if not path.is_symlink():
            flush_to_disk(path)


def flush_to_disk(path: Path) -> None:
    """So that a file's content, or a folder's list of names, outlasts a power cut."""
    if sys.platform == "win32":  # which flushes no folder, and no file that is open only to read
        with suppress(PermissionError), open(path, "r+b") as file:
            os.fsync(file.fileno())
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def rename(old: Path, new: Path) -> None:
    """Windows refuses while a reader or a virus scanner has a file open, which is soon over."""
    for pause in _IN_USE_PAUSES:
        with suppress(PermissionError):
            old.replace(new)
            return
        if new.is_dir():  # which it refuses for good
            break
        time.sleep(pause)
    old.replace(new)


def find_program(path: str) -> str | None:
    """The program at `path`. On Windows its name may go on with .exe or the like."""
    if sys.platform != "win32":
        return path if os.access(path, os.X_OK) and os.path.isfile(path) else None
    suffixes = ("",) if path.lower().endswith(_PROGRAM_SUFFIXES) else _PROGRAM_SUFFIXES
    return next(filter(os.path.isfile, (os.path.normpath(path + s) for s in suffixes)), None)


def is_possible_name(name: str) -> bool:
    """Whether this system can have a file of that name. Windows cannot have `a:b` or `nul.txt`."""
    return sys.platform != "win32" or not re.search(_NOT_ON_WINDOWS, name)


class Hashed(NamedTuple):
    """A file's content, which need not be made if the file has its hash already."""

    digest: str
    make: Callable[[], bytes]

    @staticmethod
    def of(content: str | bytes) -> "Hashed":
        data = content.encode() if isinstance(content, str) else content
        return Hashed(sha256(data).hexdigest(), lambda: data)


def replace_own_files(
    root: Path,
    files: Iterable[tuple[str, str | bytes | Hashed]],
    mode: int = 0o666,
    within: str = "",
) -> list[Path]:
    """Write these files in `root / within`, and remove the others that this function wrote there.

    A file that somebody else has made or edited is never touched. Returns those that were in the
    way, and so were not written.
    """
    folder, listing = root / within, _listing_file(root, within)
    ours, written, in_the_way = _own_files(listing), {}, []
    in_any_case = {(digest, name_key(name)) for digest, name in ours}
    versions = Counter(name for _, name in in_any_case)  # two, if a run was killed as it wrote one
    listed_at = _changed_at(listing)
    for name, content in files:
        digest, make = content if isinstance(content, Hashed) else Hashed.of(content)
        path = folder / name
        is_listed = (digest, name) in ours and versions[name_key(name)] == 1
        # What has not been touched since it was listed need not be read, just to be left alone.
        found = digest if is_listed and 0 < _changed_at(path) < listed_at else digest_of(path)
        if found not in (None, digest) and (found, name_key(name)) not in in_any_case:
            in_the_way.append(path)
            continue
        written[name] = digest
        if found != digest:
            _append(listing, name, digest)  # first, in case we are killed
            replace_file(path, make(), mode)
    kept = {(folder / name).stat().st_ino for name in written}  # a disk may respell a name
    for digest, name in ours:
        path = folder / name
        if name not in written and digest_of(path) == digest and path.stat().st_ino not in kept:
            path.unlink()
    if ours or written:
        replace_file(listing, _listing(written))
    return in_the_way


def note_own_file(root: Path, within: str, name: str) -> None:
    """As it is now."""
    _append(_listing_file(root, within), name, digest_of(root / within / name))


def _append(listing: Path, name: str, digest: str | None) -> None:
    with listing.open("ab") as file:
        file.write(_listing({name: digest}))


def _listing_file(root: Path, within: str) -> Path:
    """Not among the files that it lists, which are handed to students, and private like them."""
    (root / OWN_FILES).mkdir(mode=0o700, exist_ok=True)
    return root / OWN_FILES / f"in-{within.replace('/', '-')}"


def _own_files(listing: Path) -> set[tuple[str, str]]:
    """Their hashes and names."""
    lines = os.fsdecode(listing.read_bytes()).split("\n") if listing.exists() else []
    parts = (line.partition(" ") for line in lines)
    return {(digest, name) for digest, _, name in parts if name and name == os.path.basename(name)}


def _changed_at(path: Path) -> int:
    """0 if nothing is there."""
    with suppress(OSError):
        found = path.lstat()
        return max(found.st_mtime_ns, found.st_ctime_ns)
    return 0


def _listing(digests: Mapping[str, str | None]) -> bytes:
    return os.fsencode("".join(f"{digest} {name}\n" for name, digest in digests.items()))


def digest_of(path: Path) -> str | None:
    """None if nothing is there, and no hash for what is not a plain file."""
    if path.is_symlink() or not path.is_file():
        return "other" if os.path.lexists(path) else None
    return sha256(path.read_bytes()).hexdigest()


def file_stem(bot: str) -> str:
    """The name itself, if it is harmless. If not, a hash keeps what is left of it unique."""
    kept = (c if _is_harmless(c) else "_" for c in bot[:_LONGEST])
    safe = "".join(kept).lstrip("_ .+-'").rstrip(" .")
    safe = safe.encode(encoding := sys.getfilesystemencoding(), "ignore").decode(encoding)
    if not is_possible_name(safe):
        safe = f"bot {safe}"
    if safe == bot:
        return bot
    return f"{safe or 'bot'}~{sha256(bot.encode()).hexdigest()[:12]}"


def _is_harmless(character: str) -> bool:
    """The vowels of Hindi and Thai are marks, and not letters."""
    return character in "_ .+-'\u2019" or unicodedata.category(character)[0] in "LMN"


class Busy(Exception):
    """Another thread or process holds the lock."""


@contextmanager
def locked(path: Path, *, wait: bool = True, required: bool = True) -> Iterator[None]:
    """Lets one thread or process in at a time. Without `wait`, raises Busy for the others.

    `path` is a lock file, which is made if need be, or a folder, in which nothing is written.
    A lock that is not `required` is done without where there is none, as on some network disks.
    """
    from filelock import FileLock, Timeout, lock_descriptor, unlock_descriptor

    with ExitStack() as held:
        try:
            if sys.platform == "win32" and path.is_dir():
                path = _lock_file_of(path)
            if path.is_dir():
                folder = os.open(path, os.O_RDONLY)
                held.callback(os.close, folder)
                if not lock_descriptor(folder, blocking=wait):
                    raise Busy
                held.callback(unlock_descriptor, folder)  # closing leaves it with a forked child
            else:
                held.enter_context(FileLock(path).acquire(blocking=wait))
        except Timeout:
            raise Busy from None
        except OSError:
            if required:
                raise
        yield


def _lock_file_of(folder: Path) -> Path:
    """Windows cannot lock a folder. Its temporary folder is the user's own."""
    from tempfile import gettempdir

    name = sha256(os.fsencode(os.path.normcase(folder.resolve()))).hexdigest()[:32]
    return Path(gettempdir(), "arena-locks", name)
