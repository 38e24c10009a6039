"""The store's file: its tables, its format version, and what to say when it fails."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from arena.errors import ArenaError

FILE_NAME = "arena.sqlite"
LEADERBOARD_FILES = {
    "table": "leaderboard.txt",
    "json": "leaderboard.json",
    "csv": "leaderboard.csv",
}
APPLICATION_ID = 0x50414C43  # "PALC"
# A later format raises this, and must still open every earlier one: tests/store keeps a sample.
FORMAT_VERSION = 1

TABLES = (
    """CREATE TABLE event (
        seats INTEGER NOT NULL, rules TEXT NOT NULL, limits TEXT NOT NULL, sandbox TEXT NOT NULL,
        seed TEXT NOT NULL, commitment TEXT NOT NULL)""",
    """CREATE TABLE runs (
        started TEXT NOT NULL, arena_version TEXT NOT NULL, deals INTEGER NOT NULL,
        lineups INTEGER NOT NULL, planned_games INTEGER NOT NULL)""",
    # Every version of every bot ever entered. `current` marks those of the latest run.
    """CREATE TABLE entrants (
        name TEXT NOT NULL, version TEXT NOT NULL, author TEXT, status TEXT NOT NULL, reason TEXT,
        language TEXT, current INTEGER NOT NULL, build_log TEXT NOT NULL,
        PRIMARY KEY (name, version))""",
    # By name, so that a sampled schedule outlasts a change to a bot. Empty with two sides.
    "CREATE TABLE planned_lineups (bots TEXT PRIMARY KEY) WITHOUT ROWID",
    """CREATE TABLE lineups (
        id TEXT PRIMARY KEY, bots TEXT NOT NULL, versions TEXT NOT NULL) WITHOUT ROWID""",
    # The games come last, so that the leaderboard need not read them.
    """CREATE TABLE batches (
        lineup TEXT NOT NULL REFERENCES lineups, rotation INTEGER NOT NULL,
        first_deal INTEGER NOT NULL, deals INTEGER NOT NULL, sandbox TEXT NOT NULL,
        places BLOB NOT NULL, stalled BLOB NOT NULL, faulted BLOB NOT NULL,
        spending BLOB NOT NULL, incidents BLOB NOT NULL, games BLOB NOT NULL,
        PRIMARY KEY (lineup, rotation, first_deal))""",
)

_CANNOT_WRITE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
_CANNOT_OPEN = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM)


class Damage(Exception):
    """The file opens, but holds something that arena did not write."""


def is_blank(database: sqlite3.Connection, path: Path) -> bool:
    """True for a file with nothing in it yet. Refuses one that this release cannot read."""
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        if database.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise Damage("it is some other program's database")
        return True
    version = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise ArenaError(
            f"{path} was written by a newer arena (format {version}; this one reads up to "
            f"{FORMAT_VERSION}). Upgrade arena to open it."
        )
    return False


def create_tables(database: sqlite3.Connection) -> None:
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    for table in TABLES:
        database.execute(table)


@contextmanager
def explaining_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, zlib.error, msgspec.DecodeError, Damage) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _CANNOT_WRITE:
            message = (
                f"Cannot write {path}: {error}. The games stored so far are safe. "
                "Free some disk space and run the same command again."
            )
        elif code in _CANNOT_OPEN:
            message = f"Cannot open {path}: {error}. Check who may read and write that folder."
        elif code == sqlite3.SQLITE_BUSY:
            message = f"Another program is holding {path}. Close it and run the command again."
        else:
            message = (
                f"{path} is damaged: {error}. "
                "Restore it from a backup, or start afresh with another --results folder."
            )
        raise ArenaError(message) from error
