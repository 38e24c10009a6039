"""Finds submissions, and takes a snapshot of each so that later edits cannot reach a run."""

import hashlib
import os
import shutil
from collections.abc import Container, Iterable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena import cache
from arena.errors import HostError, UsageError
from arena.files import locked
from arena.submissions import filetypes
from arena.submissions.filetypes import is_set_aside, repair
from arena.submissions.manifest import MAX_NAME, Manifest, read_manifest, tidy_text
from arena.submissions.tree import Tree, Unreadable, safe_path, version_of
from arena.submissions.unpacking import read_file, read_folder, unwrap, write_tree
from arena.text import name_key, printable
from arena.version import VERSION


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
    owner: str | None = None  # who handed it in, as the organiser or a server knows them

    @property
    def snapshot(self) -> Path:
        """The unpacked files, in this machine's cache."""
        return _snapshot_folder(self.version)

    def read_files(self) -> Tree:
        with suppress(OSError):
            tree = {path: (self.snapshot / path).read_bytes() for path in self.files}
            if not tree or version_of(tree) == self.version:
                return tree
        shutil.rmtree(self.snapshot, ignore_errors=True)
        raise HostError(f"The cache's copy of {self.name} was lost or damaged. Run again.")


def find_submissions(folder: Path, suffixes: Container[str]) -> list[Submission]:
    """Every bot in `folder`, by name. One that is broken comes with its `problem`."""
    # `arena submit` holds the lock while it swaps a bot.
    with locked(folder, required=False) if os.path.isdir(folder) else nullcontext():
        bots = read_entries(folder, suffixes)
    if not bots:
        raise UsageError(
            f"There are no bots in {folder}. Put a file, folder or archive there for each, "
            "or start from the reference bots with `arena init`."
        )
    require_distinct_names(bots)
    return sorted(bots, key=lambda bot: bot.name)


def require_distinct_names(bots: Iterable[Submission]) -> None:
    by_name: dict[str, Submission] = {}
    for bot in bots:
        if first := by_name.get(name_key(bot.name)):
            raise UsageError(
                f"Two bots are named {bot.name!r}: {first.source} and {bot.source}. "
                "Rename or remove one, or give it another name in its bot.toml."
            )
        by_name[name_key(bot.name)] = bot


def renamed(bot: Submission, name: str) -> Submission:
    """The same bot under another name, which is tidied as one in bot.toml is."""
    try:
        if tidy := tidy_text(name, MAX_NAME):
            return replace(bot, name=tidy)
    except ValueError as error:
        raise UsageError(f"The name for {bot.source} {error}.") from error
    raise UsageError(f"The name for {bot.source} is empty. Give it one.")


def read_entries(folder: Path, suffixes: Container[str]) -> list[Submission]:
    """The bots in `folder` as they are: there may be none, or two of one name."""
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
    # git keeps links, so one here may be a stranger's.
    linked = "It is a link, which could lead anywhere. Put a copy there."
    return [
        _broken(folder / entry.name, linked) if entry.is_symlink() else _read(folder / entry.name)
        for entry in entries
        if not _is_skipped(entry, suffixes)
    ]


def read_submission(path: Path) -> Submission:
    """One bot. A link is followed here, since the user named it."""
    if not os.path.exists(path):
        raise UsageError(f"There is no file or folder {path}. Check the path.")
    return _read(path)


def _is_skipped(entry: os.DirEntry[str], suffixes: Container[str]) -> bool:
    if is_set_aside(entry.name):
        return True
    if entry.is_dir(follow_symlinks=False) or filetypes.suffix_of(entry.name) in suffixes:
        return False
    # greedy.py.txt is a bot that an editor misnamed: its author should hear of it.
    misnamed = (
        filetypes.suffix_of(entry.name) == ".txt"
        and filetypes.suffix_of(entry.name[:-4]) in suffixes
    )
    return filetypes.is_clutter(entry.name) and not misnamed


def _read(path: Path) -> Submission:
    try:
        version, files = _take_snapshot(path)
    except Unreadable as error:
        return _broken(path, str(error))
    except UnicodeEncodeError:
        return _broken(path, "A file's name does not fit this machine's locale. Use a UTF-8 one.")
    except OSError as error:
        name = os.path.basename(error.filename or path)
        return _broken(path, f"Cannot read {name}: {error.strerror}. Hand it in again.")
    stem = _default_name(path)
    bot = Submission(stem, None, version, path, None, stem, files)
    manifest_name = next(filter(filetypes.is_manifest, files), None)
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
    name = filetypes.clean_name(os.path.basename(os.path.abspath(path)))
    stem = name if os.path.isdir(path) else filetypes.stem_of(name)
    return printable(stem.strip() or name)


def _take_snapshot(path: Path) -> tuple[str, tuple[str, ...]]:
    if path.is_dir():
        return store(unwrap(read_folder(path)))
    name, data = safe_path(path.name), read_file(os.path.realpath(path))
    if not filetypes.is_archive(name):
        return store({name: repair(name, data)})
    key = cache.key_of("archive", VERSION, hashlib.sha256(data).digest())
    if note := cache.read_note(key):
        version, *files = note.decode().split("\0")
        if _snapshot_folder(version).is_dir():
            return version, tuple(files)
    version, stored = store(unwrap({name: data}))
    cache.write_note(key, "\0".join((version, *stored)).encode())
    return version, stored


def store(tree: Tree) -> tuple[str, tuple[str, ...]]:
    """Puts the files in the cache, and returns their version and paths."""
    version = version_of(tree)
    target = _snapshot_folder(version)
    if not target.is_dir():
        with cache.filling(target) as draft:
            write_tree(tree, draft)
    return version, tuple(sorted(tree))


def _snapshot_folder(version: str) -> Path:
    return cache.cache_folder() / "sources" / version
