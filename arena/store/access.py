"""Opening a results folder: for any number of readers, and for one writer at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from arena.errors import ArenaError, UsageError
from arena.files import Busy, locked
from arena.store import format_1
from arena.store.journal import connect_to_read, connect_to_write, end_log
from arena.store.model import COMPARED, LEAGUE, Stage
from arena.store.reader import Results
from arena.store.schema import (
    FILE_NAME,
    TABLES,
    check_pages,
    check_rows,
    explaining_failures,
    format_of,
    if_sound,
)
from arena.store.summary import FEWEST_BATCHES, Summary, keep_summary, recall_summary
from arena.store.writer import ResultsWriter

LOCK_NAME = "arena.lock"
_CACHE_KIB, _CACHE_KIB_A_LINEUP, _MOST_CACHE_KIB = 2000, 2, 48_000


@contextmanager
def open_results(
    folder: Path, stage: str | None = None, game_file: Path | None = None, *, glance: bool = False
) -> Iterator[Results]:
    """The results as they are now, once all of them have been checked for damage.

    A `glance` reads little, so in a large store it checks only those lineups and batches it reads.
    """
    path = folder / FILE_NAME
    if path.is_file():
        with explaining_failures(path), closing(connect_to_read(path)) as database:
            if _take_snapshot(database, path, glance=glance):
                database.execute("PRAGMA query_only = ON")
                results = Results(folder, database, LEAGUE, game_file)
                try:
                    yield results if stage is None else results.in_stage(stage)
                except UsageError:
                    if glance:  # a damaged index may be why something was not found
                        check_pages(database)
                    raise
                return
    raise UsageError(
        f"{folder} holds no results. Run `arena tournament`, or name the folder with --results."
    )


@contextmanager
def claim_results(
    folder: Path, stage: Stage = LEAGUE, game_file: Path | None = None
) -> Iterator[ResultsWriter]:
    """Lock a results folder, making it if need be. If nothing gets stored, no trace is left."""
    path = folder / FILE_NAME
    new_folders = [step for step in (folder, *folder.parents) if not step.exists()]
    with _locked(folder), explaining_failures(path):
        if not path.exists():
            path.touch(mode=0o600)  # it will hold the seed
        try:
            recalled = recall_summary(path)
            summary = recalled or Summary()
            with closing(connect_to_write(path)) as database, ExitStack() as leaving:
                if _take_snapshot(database, path, checked=recalled is not None):
                    _require_same_use(Results(folder, database), stage)
                leaving.callback(end_log, database)
                store = ResultsWriter(folder, database, stage, game_file, summary)
                try:
                    yield store
                except sqlite3.Error:
                    store.require_in_place()  # which may be the cause
                    raise
                batches = 0 if store.blank else _last_batch(database)
            keep_summary(path, summary, batches)
        finally:
            with suppress(OSError):
                if path.stat().st_size == 0:
                    path.unlink()
                    (folder / LOCK_NAME).unlink()
                    for step in new_folders:
                        step.rmdir()


def _require_same_use(results: Results, stage: Stage) -> None:
    """A comparison would push a tournament's bots off its leaderboard, and the other way round."""
    compared = COMPARED in results.stages
    if compared != (stage == COMPARED):
        held = "the games of `arena compare`" if compared else "a tournament or its grades"
        raise UsageError(f"{results.folder} holds {held}. Name another folder.")


def _take_snapshot(
    database: sqlite3.Connection, path: Path, *, checked: bool = False, glance: bool = False
) -> bool:
    """Check the file, and fix what this connection sees of it. False if it is blank.

    Holding a transaction open would block a writer. Instead, temporary tables and views hide the
    real ones: copies of those that can change, and the batches that there are so far.
    """
    database.execute("PRAGMA temp_store = MEMORY")
    database.execute("BEGIN")
    with database:
        if not (version := format_of(database, path)):
            return False
        last = _last_batch(database)
        so_far = f"+batches.rowid <= {last}"  # with the plus, SQLite does not search by it
        views = {
            "batches": so_far,
            "lineups": f"EXISTS (SELECT 1 FROM main.batches WHERE {so_far} AND lineup=lineups.id)",
        }
        if glance and version > 1 and last >= FEWEST_BATCHES:
            check_rows(database, leave=views)  # one pass, which a large cache would only slow down
            views = {name: f"{if_sound(database, name)} AND {rest}" for name, rest in views.items()}
            checked = True
        _size_cache(database)
        if not checked:
            check_pages(database)
            if version > 1:
                check_rows(database)
        if version == 1:
            queries = {table: query.format("main.") for table, query in format_1.QUERIES.items()}
        else:
            queries = {table: f"SELECT * FROM main.{table}" for table in TABLES}
        for table in sorted(queries):
            kind, condition = ("VIEW", f"WHERE {views[table]}") if table in views else ("TABLE", "")
            database.execute(f"CREATE TEMP {kind} {table} AS {queries[table]} {condition}")
    if version == 1:
        format_1.check(Results(path.parent, database), database)
    return True


def _last_batch(database: sqlite3.Connection) -> int:
    return int(database.execute("SELECT coalesce(max(rowid), 0) FROM main.batches").fetchone()[0])


def _size_cache(database: sqlite3.Connection) -> None:
    """Going through many lineups leaps about the file, and would fetch each page many times."""
    (lineups,) = database.execute("SELECT count(*) FROM main.lineups").fetchone()
    kib = min(_CACHE_KIB + _CACHE_KIB_A_LINEUP * lineups, _MOST_CACHE_KIB)
    database.execute(f"PRAGMA main.cache_size = -{kib}")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    with ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(locked(folder / LOCK_NAME, wait=False))
        except (FileExistsError, NotADirectoryError):
            raise UsageError(f"{folder} is not a folder. Give --results a folder.") from None
        except Busy:
            raise ArenaError(
                f"Another tournament is running in {folder}. "
                "Wait for it to finish, or use another --results folder. If it is that of "
                "`arena serve`, use the organiser's pages or stop the server."
            ) from None
        yield
