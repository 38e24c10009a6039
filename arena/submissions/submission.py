"""Finds submissions, and takes a snapshot of each so that later edits cannot reach a run."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from arena.errors import HostError, UsageError
from arena.submissions import cache, names
from arena.submissions.folders import read_file, read_folder, write_tree
from arena.submissions.kinds import repair
from arena.submissions.languages import Languages
from arena.submissions.manifest import Manifest, read_manifest
from arena.submissions.tree import Tree, Unreadable, safe_path, version_of
from arena.text import name_key, printable
from arena.version import VERSION

MAX_NESTED_ARCHIVES = 3


@dataclass(frozen=True)
class Submission:
    name: str
    author: str | None
    version: str  # SHA-256 of the content, in hex
    source: Path  # the entry as handed in
    problem: str | None  # why it is unreadable
    stem: str = ""  # its name without bot.toml, which may be its main file's too
    files: tuple[str, ...] = ()
    manifest: Manifest = field(default_factory=Manifest)

    @property
    def snapshot(self) -> Path:
        """The unpacked files, in this machine's cache."""
        return _snapshot_folder(self.version)

    def read_files(self) -> Tree:
        with suppress(OSError):
            tree = {path: (self.snapshot / path).read_bytes() for path in self.files}
            if not tree or version_of(tree) == self.version:
                return tree
        cache.remove_tree(self.snapshot)
        raise HostError(f"The cache's copy of {self.name} was lost or damaged. Run again.")


def find_submissions(folder: Path, languages: Languages) -> list[Submission]:
    """Every bot in `folder`, by name. One that is broken comes with its `problem`."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except FileNotFoundError:
        raise UsageError(
            f"There is no folder {folder}. Check the path, or make one with `arena init`."
        ) from None
    except NotADirectoryError:
        raise UsageError(f"{folder} is a file. Give the folder that holds the bots.") from None
    except OSError as error:
        raise UsageError(f"Cannot read {folder}: {error.strerror}.") from error

    found: dict[str, Submission] = {}
    for entry in entries:
        if _is_skipped(entry, languages):
            continue
        path = folder / entry.name
        if entry.is_symlink():  # git keeps links, so this one may be a stranger's
            bot = _broken(path, "It is a link, which could lead anywhere. Put a copy there.")
        else:
            bot = _read(path)
        first = found.setdefault(name_key(bot.name), bot)
        if first is not bot:
            raise UsageError(
                f"Two bots are named {bot.name!r}: {first.source} and {path}. "
                "Rename or remove one, or give it another name in its bot.toml."
            )
    if not found:
        raise UsageError(
            f"There are no bots in {folder}. Put a file, folder or archive there for each, "
            "or start from the reference bots with `arena init`."
        )
    return sorted(found.values(), key=lambda bot: bot.name)


def read_submission(path: Path, languages: Languages) -> Submission:
    """One bot. A link is followed here, since the user named it."""
    if not os.path.exists(path):
        raise UsageError(f"There is no file or folder {path}. Check the path.")
    return _read(path)


def _is_skipped(entry: os.DirEntry[str], languages: Languages) -> bool:
    if entry.name.startswith((".", "_")):
        return True
    if entry.is_dir(follow_symlinks=False) or languages.for_file(entry.name):
        return False
    # greedy.py.txt is a bot that an editor misnamed: its author should hear of it.
    misnamed = names.suffix_of(entry.name) == ".txt" and languages.for_file(entry.name[:-4])
    return names.is_clutter(entry.name) and not misnamed


def _read(path: Path) -> Submission:
    try:
        version, files = _take_snapshot(path)
    except Unreadable as error:
        return _broken(path, str(error))
    except OSError as error:
        name = os.path.basename(error.filename or path)
        return _broken(path, f"Cannot read {name}: {error.strerror}. Hand it in again.")
    stem = _default_name(path)
    bot = Submission(stem, None, version, path, None, stem, files)
    manifest_name = next(filter(_is_manifest, files), None)
    if manifest_name is None:
        return bot
    try:
        manifest = read_manifest(bot.snapshot / manifest_name)
    except Unreadable as error:
        return replace(bot, problem=printable(str(error)))
    return replace(bot, name=manifest.name or bot.name, author=manifest.author, manifest=manifest)


def _broken(path: Path, problem: str) -> Submission:
    problem = printable(problem)
    version = hashlib.sha256(problem.encode()).hexdigest()
    return Submission(_default_name(path), None, version, path, problem)


def _default_name(path: Path) -> str:
    name = names.clean_name(os.path.basename(os.path.abspath(path)))
    stem = name if os.path.isdir(path) else names.stem_of(name)
    return printable(stem.strip() or name)


def _take_snapshot(path: Path) -> tuple[str, tuple[str, ...]]:
    if path.is_dir():
        return _store(_unwrap(read_folder(path)))
    name, data = safe_path(path.name), read_file(os.path.realpath(path))
    if not names.is_archive(name):
        return _store({name: repair(name, data)})
    key = cache.key_of("archive", VERSION, hashlib.sha256(data).digest())
    if note := cache.recall(key):
        version, *files = note.decode().split("\0")
        if _snapshot_folder(version).is_dir():
            return version, tuple(files)
    version, stored = _store(_unwrap({name: data}))
    cache.remember(key, "\0".join((version, *stored)).encode())
    return version, stored


def _unwrap(tree: Tree) -> Tree:
    """Peels off wrapper folders and archives, down to the bot's own files, and repairs those."""
    for _ in range(MAX_NESTED_ARCHIVES + 1):
        while folder := _wrapper(tree):
            tree = {
                p[len(folder) + 1 :]: data for p, data in tree.items() if p.startswith(f"{folder}/")
            }
        if not tree:
            raise Unreadable("It holds no files. Hand in the bot's source.")
        rest = [p for p in tree if _is_manifest(p) or not (_is_extra(p) or names.is_clutter(p))]
        if len(rest) != 1 or not names.is_archive(rest[0]):
            return {path: repair(path, data) for path, data in tree.items()}
        from arena.submissions.archives import read_archive

        tree = read_archive(rest[0], tree[rest[0]])
    raise Unreadable(f"Its archives are nested over {MAX_NESTED_ARCHIVES} deep. Pack it just once.")


def _wrapper(tree: Tree) -> str | None:
    """The folder at the top that holds the whole bot, if there is one."""
    folders = {path.partition("/")[0] for path in tree if "/" in path}
    beside = [path for path in tree if "/" not in path and not _is_extra(path)]
    if len(folders) != 1 or any(map(_is_manifest, beside)):
        return None
    (folder,) = folders
    if f"{folder}/{names.MANIFEST}" in tree:
        return folder if all(map(names.is_clutter, beside)) else None
    # The modules of a Python package may import each other by its name, so it has to stay.
    return None if beside or f"{folder}/__init__.py" in tree else folder


def _is_manifest(path: str) -> bool:
    return path.lower() == names.MANIFEST


def _is_extra(name: str) -> bool:
    return name.startswith(".git") or names.is_document(name)


def _store(tree: Tree) -> tuple[str, tuple[str, ...]]:
    version = version_of(tree)
    target = _snapshot_folder(version)
    if not target.is_dir():
        with cache.filling(target) as draft:
            write_tree(tree, draft)
    return version, tuple(sorted(tree))


def _snapshot_folder(version: str) -> Path:
    return cache.cache_folder() / "sources" / version


class _Parcel(msgspec.Struct):
    submission: Submission
    tree: Tree


def pack(submission: Submission) -> bytes:
    """The submission with its files, for a machine that shares none with this one."""
    import zlib

    parcel = _Parcel(submission, submission.read_files())
    data = msgspec.msgpack.encode(parcel, enc_hook=lambda path: names.clean_name(path.name))
    return zlib.compress(data, level=1)


def unpack(data: bytes) -> Submission:
    """The reverse of `pack`. Puts the files in this machine's cache."""
    import zlib

    try:
        data = zlib.decompress(data)
        parcel = msgspec.msgpack.decode(data, type=_Parcel, dec_hook=lambda _, name: Path(name))
        tree = {safe_path(path): content for path, content in parcel.tree.items()}
        if tree and version_of(tree) != parcel.submission.version:
            raise Unreadable("its files do not match its hash")
    except (zlib.error, ValueError, Unreadable) as error:
        raise HostError(f"A submission was damaged on its way here: {error}.") from error
    return replace(parcel.submission, files=_store(tree)[1] if tree else ())
