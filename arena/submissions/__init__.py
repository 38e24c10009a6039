"""Reads, unpacks and hashes the files that people hand in. Nothing here runs them.

It takes a snapshot of each submission, so that later edits cannot reach a run.
"""

import hashlib
import os
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple, Protocol

from arena import cache
from arena.errors import HostError, UsageError
from arena.files import locked
from arena.submissions import filetypes
from arena.submissions.filetypes import is_set_aside, repair
from arena.submissions.manifest import MAX_NAME, Manifest, read_manifest, tidy_text
from arena.submissions.register import UNREADABLE, ImportedBot, read_register
from arena.submissions.swap import settle
from arena.submissions.tree import Tree, Unreadable, safe_path, version_of
from arena.submissions.unpacking import is_link, read_file, read_folder, unwrap, write_tree
from arena.submissions.whole_class import why_a_class
from arena.text import name_key, printable
from arena.version import VERSION


class Start(NamedTuple):
    """One way to get a program out of a bot's files."""

    entry: str | None = None  # by default, the likeliest
    product: str | None = None  # where the build makes several programs
    by_content: bool = False  # whether tests are told by what they hold, and not by their names
    package: str | None = None  # a Python package that has to be moved to the top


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
    claim: str | None = None  # the name that bot.toml asks for, unless the organiser has named it
    handed_in_as: str | None = None  # its name without bot.toml, if `arena submit` has changed that
    start: Start | None = None  # once it is known, so that a cluster's workers do not choose again
    arguments: tuple[str, ...] = ()  # these two make a variant of it, for a check or a comparison
    variables: tuple[tuple[str, str], ...] = ()
    choose: Callable[..., object] | None = None  # if it is a caller's function, and has no files

    @property
    def file_name(self) -> str:
        """The name that its entry in the bots folder gives it."""
        return _default_name(self.source)

    @property
    def name_warning(self) -> str | None:
        if self.claim is None or self.claim == self.name:
            return None
        return (
            f"another bot has or asks for the name {self.claim!r}, so this one plays as "
            f"{self.name!r}. Choose another name in its bot.toml."
        )

    @property
    def snapshot(self) -> Path:
        """The unpacked files, in this machine's cache."""
        return snapshot_folder(self.version)

    def read_files(self) -> Tree:
        with suppress(OSError):
            tree = {path: (self.snapshot / path).read_bytes() for path in self.files}
            if not tree or version_of(tree) == self.version:
                return tree
        cache.discard(self.snapshot)
        raise HostError(f"The cache's copy of {self.name} was lost or damaged. Run again.")


def find_submissions(folder: Path, suffixes: Container[str]) -> list[Submission]:
    """Every bot in `folder`, by name. One that is broken comes with its `problem`."""
    # `arena submit` holds the lock while it swaps a bot.
    with locked(folder, required=False) if os.path.isdir(folder) else nullcontext():
        with suppress(OSError):  # a reader may have no right to write
            settle(folder)
        bots = read_entries(folder, suffixes)
    if not bots:
        raise UsageError(
            f"There are no bots in {folder}. Put a file, folder or archive there for each, "
            "or start from the reference bots with `arena init`."
        )
    bots = settle_names(bots)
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


class Earlier(Protocol):
    """A bot of the last run."""

    @property
    def name(self) -> str: ...
    @property
    def version(self) -> str: ...
    @property
    def author(self) -> str | None: ...


def settle_names(bots: Sequence[Submission], earlier: Iterable[Earlier] = ()) -> list[Submission]:
    """Gives each bot the name that its bot.toml claims, unless another has a better right to it.

    A bot that is refused plays under its file's name. The bots may have been through here before.
    """
    before = {name_key(bot.name): bot for bot in earlier}
    rivals: dict[str, list[int]] = {}
    for at, bot in enumerate(bots):
        rivals.setdefault(name_key(bot.claim or bot.name), []).append(at)
    settled = [replace(bot, name=bot.claim) if bot.claim else bot for bot in bots]
    taken = set(rivals)
    for name, places in rivals.items():
        if len(places) == 1:
            continue
        rights = {at: _right_to(name, bots[at], before.get(name)) for at in places}
        first, second, *_ = sorted(places, key=rights.__getitem__, reverse=True)
        # Of two with nothing but their word for it, neither gets the name.
        keeper = first if rights[first] > rights[second] or any(rights[first][:3]) else None
        for at in places:
            if at != keeper and bots[at].claim:
                own = bots[at].file_name
                names = chain([own], (f"{own} ({number})" for number in count(2)))
                free = next(one for one in names if name_key(one) not in taken)
                taken.add(name_key(free))
                settled[at] = replace(bots[at], name=free)
    return settled


def _right_to(name: str, bot: Submission, before: Earlier | None) -> tuple[bool, ...]:
    return (
        bot.claim is None,
        before is not None and before.version == bot.version,
        name_key(bot.file_name) == name,
        before is not None and before.author is not None and before.author == bot.author,
    )


def renamed(bot: Submission, name: str) -> Submission:
    """The same bot under another name, which is tidied as one in bot.toml is."""
    try:
        if tidy := tidy_text(name, MAX_NAME):
            return replace(bot, name=tidy, claim=None)
    except ValueError as error:
        raise UsageError(f"The name for {bot.source} {error}.") from error
    raise UsageError(f"The name for {bot.source} is empty. Give it one.")


def read_entries(
    folder: Path, suffixes: Container[str], only: Container[str] | None = None
) -> list[Submission]:
    """The bots in `folder` as they are: there may be none, or two of one name.

    With `only`, just those whose file or folder has one of these names.
    """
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
    bots = [
        _broken(folder / entry.name, linked) if is_link(entry) else _read(folder / entry.name)
        for entry in entries
        if (only is None or entry.name in only) and not _is_skipped(entry, suffixes)
    ]
    imported = read_register(folder).by_name()
    return [_as_imported(bot, imported.get(name_key(bot.file_name))) for bot in bots]


def _as_imported(bot: Submission, record: ImportedBot | None) -> Submission:
    """The register decides an imported bot's name and owner, whatever its bot.toml says."""
    if record is None:
        return bot
    problem = record.problem if bot.files == (UNREADABLE,) else bot.problem
    stem = record.stem or bot.stem
    return replace(
        bot, name=record.name, claim=None, owner=record.owner, stem=stem, problem=problem
    )


def read_submission(path: Path) -> Submission:
    """One bot. A link is followed here, since the user named it."""
    if not os.path.exists(path):
        raise UsageError(f"There is no file or folder {path}. Check the path.")
    return _read(path)


def function_submission(choose: Callable[..., object]) -> Submission:
    """Its version is a hash of its name alone, so one seed gives it the same deals in every run.

    No hash could tell whether it has changed, as it may read any variable or file.
    """
    named = choose.func if isinstance(choose, partial) else choose
    own = str(getattr(named, "__name__", type(named).__name__)).strip("<>")
    name = tidy_text(own[:MAX_NAME], MAX_NAME) or "function"
    version = hashlib.sha256(f"function {name}".encode()).hexdigest()
    return Submission(name, None, version, Path("<function>", name), None, name, choose=choose)


def _is_skipped(entry: os.DirEntry[str], suffixes: Container[str]) -> bool:
    if is_set_aside(entry.name):
        return True
    if entry.is_dir(follow_symlinks=False) or filetypes.suffix_of(entry.name) in suffixes:
        return False
    return filetypes.is_clutter(entry.name) and not filetypes.is_misnamed(entry.name, suffixes)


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
    if not any(map(filetypes.is_manifest, files)):
        return replace(bot, problem=why_a_class(bot.snapshot, files, stem))
    return with_manifest(bot)


def with_manifest(bot: Submission) -> Submission:
    """With all that its bot.toml says, if it has one."""
    name = next(filter(filetypes.is_manifest, bot.files), None)
    try:
        manifest = read_manifest(bot.snapshot / name) if name else Manifest()
    except Unreadable as error:
        # It may have had another name until now, so it gives way like any claim.
        return replace(bot, problem=printable(str(error)), claim=bot.stem)
    claim, author = manifest.name, manifest.author
    return replace(bot, name=claim or bot.stem, claim=claim, author=author, manifest=manifest)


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
        if cache.use(snapshot_folder(version)):
            return version, tuple(files)
    version, stored = store(unwrap({name: data}))
    cache.write_note(key, "\0".join((version, *stored)).encode())
    return version, stored


def store(tree: Tree) -> tuple[str, tuple[str, ...]]:
    """Puts the files in the cache, and returns their version and paths."""
    version = version_of(tree)
    target = snapshot_folder(version)
    if not cache.use(target):
        with cache.filling(target) as draft:
            write_tree(tree, draft)
    return version, tuple(sorted(tree))


def snapshot_folder(version: str) -> Path:
    return cache.cache_folder() / "sources" / version
