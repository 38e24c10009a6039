"""Copies a server's folder while the server runs. The copy is a server's folder too."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from arena.errors import ArenaError, UsageError
from arena.files import flush_tree, locked
from arena.store import open_results
from arena.store.journal import connect_to_read
from arena.store.schema import FILE_NAME
from arena.web.folder import ServerFolder
from arena.web.game import require_same_game

_ARCHIVES = {".tar.gz": "gztar", ".tgz": "gztar", ".tar": "tar", ".zip": "zip"}
_SIDE_FILES = ("-wal", "-shm", "-journal")


def back_up(folder: ServerFolder, target: Path) -> None:
    """To a new folder, or to an archive if `target` is named like one. It appears whole or not."""
    settings = folder.settings()
    parts = {"results": settings.results, "bots": settings.bots or folder.root / "bots"}
    game = settings.game_file
    _require_places(folder, parts | ({"rules": game} if game else {}), target)
    require_same_game(settings)  # or no server would start in the copy
    suffix = next(filter(target.name.lower().endswith, _ARCHIVES), None)
    with tempfile.TemporaryDirectory(prefix=".arena-backup-", dir=target.parent) as scratch:
        copy = Path(scratch, target.name[: -len(suffix)] or "server" if suffix else target.name)
        copy.mkdir(mode=0o700)
        results, bots = (path.resolve().relative_to(folder.root) for path in parts.values())
        try:
            _copy(folder, copy, results, bots)
        except sqlite3.Error as error:
            raise ArenaError(
                f"Cannot copy a database: {error}. Check that {target.parent} has room. "
                "If it has, the database is damaged: restore an earlier backup."
            ) from error
        if game:
            place = copy / game.parent.resolve().relative_to(folder.root) / game.name
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(game, place)
        with suppress(UsageError), open_results(copy / results):  # which looks for damage
            pass
        if suffix:
            copy = Path(shutil.make_archive(f"{copy}-", _ARCHIVES[suffix], scratch, copy.name))
            copy.chmod(0o600)
        flush_tree(copy)
        copy.rename(target)


def _require_places(folder: ServerFolder, parts: dict[str, Path], target: Path) -> None:
    if os.path.lexists(target):
        raise UsageError(f"{target} is already there. Give the backup a new name.")
    if not target.parent.is_dir():
        raise UsageError(f"There is no folder {target.parent}. Make it, or check the path.")
    for name, path in (parts | {"server": folder.private}).items():
        if target.resolve().is_relative_to(path.resolve()):
            raise UsageError(f"{target} is inside what is to be copied. Put it somewhere else.")
        if not path.resolve().is_relative_to(folder.root):
            raise UsageError(
                f"A backup holds only what is inside {folder.root}, and {path} is not. "
                f"Move it there, and correct `{name}` in arena.toml."
            )


def _copy(folder: ServerFolder, copy: Path, results: Path, bots: Path) -> None:
    """Databases first: a file is written before the row that names it, so none can be missing."""
    private = folder.private.relative_to(folder.root)
    for part in (private, results):
        (copy / part).mkdir(0o700, parents=True)
    databases = [results / FILE_NAME, folder.database.relative_to(folder.root)]
    _copy_databases({folder.root / d: copy / d for d in databases if (folder.root / d).exists()})
    skipped = {folder.root / f"{path}{end}" for path in databases for end in ("", *_SIDE_FILES)}
    for part in (private, results):
        _copy_files(folder.root / part, copy / part, skipped)
    if (folder.root / bots).is_dir():
        with locked(folder.root / bots):  # as the worker does while it swaps a bot
            _copy_files(folder.root / bots, copy / bots, skipped)
    if folder.settings_file:
        shutil.copy2(folder.settings_file, copy)


def _copy_databases(copies: dict[Path, Path]) -> None:
    """All as they were at one moment, since each is held before the first is copied."""
    with ExitStack() as stack:
        held = {}
        for source, target in copies.items():
            held[target] = database = stack.enter_context(closing(connect_to_read(source)))
            database.execute("BEGIN")
            database.execute("SELECT 1 FROM sqlite_master").fetchone()
        for target, database in held.items():
            target.touch(0o600)
            with closing(sqlite3.connect(target)) as written:
                database.backup(written)
                written.execute("PRAGMA journal_mode = DELETE")


def _copy_files(source: Path, target: Path, skipped: set[Path]) -> None:
    """Unlike `copytree`, it lets the server remove a file meanwhile."""
    with suppress(FileNotFoundError):
        if source.is_dir() and not source.is_symlink():
            target.mkdir(source.stat().st_mode & 0o777, parents=True, exist_ok=True)
            for path in source.iterdir():
                _copy_files(path, target / path.name, skipped)
        elif source not in skipped and (source.is_file() or source.is_symlink()):
            shutil.copy2(source, target, follow_symlinks=False)
