"""Copies a server's folder while the server runs. The copy is a server's folder too."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from arena.errors import ArenaError, UsageError
from arena.files import flush_tree, locked
from arena.settings import Settings
from arena.store import open_results
from arena.store.journal import connect_to_read
from arena.store.schema import FILE_NAME
from arena.web.folder import ServerFolder
from arena.web.game import require_same_game

_ARCHIVES = {".tar.gz": "gztar", ".tgz": "gztar", ".tar": "tar", ".zip": "zip"}
_SIDE_FILES = ("-wal", "-shm", "-journal")


def back_up(folder: ServerFolder, target: Path) -> None:
    """To a new folder, or to an archive if `target` is named like one. It appears whole or not."""
    events = [event.settings() for event in folder.every_event()]
    for settings in events:
        _require_places(folder, settings, target)
        require_same_game(settings)  # or no server would start in the copy
    suffix = next(filter(target.name.lower().endswith, _ARCHIVES), None)
    with tempfile.TemporaryDirectory(prefix=".arena-backup-", dir=target.parent) as scratch:
        copy = Path(scratch, target.name[: -len(suffix)] or "server" if suffix else target.name)
        copy.mkdir(mode=0o700)
        try:
            _copy(folder, copy, events)
        except sqlite3.Error as error:
            raise ArenaError(
                f"Cannot copy a database: {error}. Check that {target.parent} has room. "
                "If it has, the database is damaged: restore an earlier backup."
            ) from error
        for settings in events:
            with suppress(UsageError), open_results(copy / _within(folder, settings.results)):
                pass  # which looks for damage
        if suffix:
            copy = Path(shutil.make_archive(f"{copy}-", _ARCHIVES[suffix], scratch, copy.name))
            copy.chmod(0o600)
        flush_tree(copy)
        copy.rename(target)


def _require_places(folder: ServerFolder, settings: Settings, target: Path) -> None:
    if os.path.lexists(target):
        raise UsageError(f"{target} is already there. Give the backup a new name.")
    if not target.parent.is_dir():
        raise UsageError(f"There is no folder {target.parent}. Make it, or check the path.")
    parts = {"results": settings.results, "bots": settings.bots, "rules": settings.game_file}
    for name, path in (parts | {"server": folder.private, "events": folder.events}).items():
        if path is None:
            continue
        if target.resolve().is_relative_to(path.resolve()):
            raise UsageError(f"{target} is inside what is to be copied. Put it somewhere else.")
        if not path.resolve().is_relative_to(folder.root):
            raise UsageError(
                f"A backup holds only what is inside {folder.root}, and {path} is not. "
                f"Move it there, and correct `{name}` in {settings.file}."
            )


def _within(folder: ServerFolder, path: Path) -> Path:
    return path.resolve().relative_to(folder.root)


def _copy(folder: ServerFolder, copy: Path, events: list[Settings]) -> None:
    """Databases first: a file is written before the row that names it, so none can be missing."""
    private = _within(folder, folder.private)
    results = [_within(folder, settings.results) for settings in events]
    for part in (private, *results):
        (copy / part).mkdir(0o700, parents=True)
    databases = [*(part / FILE_NAME for part in results), _within(folder, folder.database)]
    _copy_databases({folder.root / d: copy / d for d in databases if (folder.root / d).exists()})
    done = {folder.root / f"{path}{end}" for path in databases for end in ("", *_SIDE_FILES)}

    def copy_once(path: Path) -> None:
        if path.resolve().is_relative_to(folder.root):
            place = _within(folder, path.parent) / path.name
            (copy / place).parent.mkdir(parents=True, exist_ok=True)
            _copy_files(path.resolve(), copy / place, done)
            done.add(path.resolve())

    copy_once(folder.private)
    for settings in events:
        assert settings.file is not None
        copy_once(settings.results)
        if settings.bots and settings.bots.is_dir():
            with locked(settings.bots):  # as the worker does while it swaps a bot
                copy_once(settings.bots)
        baselines = (settings.file.parent / name for name in settings.against)
        for path in filter(None, (settings.game_file, settings.roster, *baselines)):
            copy_once(path)
        shutil.copy2(settings.file, copy / _within(folder, settings.file.parent))
    for path in (folder.events, *folder.games().values()):
        copy_once(path)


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
    if source in skipped:
        return
    with suppress(FileNotFoundError):
        if source.is_dir() and not source.is_symlink():
            target.mkdir(source.stat().st_mode & 0o777, parents=True, exist_ok=True)
            for path in source.iterdir():
                _copy_files(path, target / path.name, skipped)
        elif source.is_file() or source.is_symlink():
            shutil.copy2(source, target, follow_symlinks=False)
