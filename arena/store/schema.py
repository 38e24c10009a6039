"""The store's file: its tables, how damage to it is noticed, and what to say when it fails."""

import sqlite3
import zlib
from collections.abc import Container, Iterator, Sequence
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
REPORTS_FOLDER = "reports"
APPLICATION_ID = 0x50414C43  # "PALC"
# A later format raises this, and must still open every earlier one: tests/store keeps samples.
FORMAT_VERSION = 2

# Each table's columns and primary key. Every row also ends with a checksum of its other columns.
TABLES = {
    "config": (
        "seats INTEGER, rules TEXT, limits TEXT, sandbox TEXT, seed TEXT, commitment TEXT",
        "commitment",
    ),
    "stages": ("name TEXT, kind TEXT, settings TEXT", "name"),
    "runs": (
        "id INTEGER, stage TEXT, started TEXT, arena_version TEXT, deals INTEGER, "
        "lineups INTEGER, planned_games INTEGER",
        "id",
    ),
    "standings": ("run INTEGER, finished TEXT, games INTEGER, bots TEXT", "run"),
    # Every version of every bot. `current` marks those of the stage's latest run.
    "entrants": (
        "stage TEXT, name TEXT, version TEXT, author TEXT, status TEXT, reason TEXT, "
        "language TEXT, entry TEXT, owner TEXT, added TEXT, build_log TEXT, current INTEGER",
        "stage, name, version",
    ),
    # What the organiser has decided about a bot. A later row undoes an earlier one.
    "rulings": ("id INTEGER, made TEXT, stage TEXT, name TEXT, action TEXT, reason TEXT", "id"),
    # By name, so that a sampled schedule outlasts a change to a bot. Empty with two sides.
    "planned_lineups": ("stage TEXT, bots TEXT", "stage, bots"),
    "lineups": ("id TEXT, stage TEXT, bots TEXT, versions TEXT", "id"),
    # The games come last, so that the leaderboard need not unpack them.
    "batches": (
        "id INTEGER, run INTEGER, lineup TEXT, rotation INTEGER, first_deal INTEGER, "
        "deals INTEGER, sandbox TEXT, places BLOB, stalled BLOB, faulted BLOB, spending BLOB, "
        "incidents BLOB, games BLOB",
        "id",
    ),
}
_SCHEMA = [
    *(
        f"CREATE TABLE {name} ({columns}, checksum INTEGER, PRIMARY KEY ({key}))"
        for name, (columns, key) in TABLES.items()
    ),
    "CREATE UNIQUE INDEX batch_order ON batches (lineup, rotation, first_deal)",
    # The sum of all rows' checksums, which shows that none has been lost.
    "CREATE TABLE total (checksums INTEGER)",
]

_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
_CANNOT_OPEN = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM)
_encode = msgspec.msgpack.Encoder().encode


class Damage(Exception):
    """The file opens, but holds something that arena did not write."""


# The last comes when SQLite's own complaint quotes damaged text.
_FAILURES = (sqlite3.DatabaseError, zlib.error, msgspec.DecodeError, Damage, UnicodeDecodeError)


def format_of(database: sqlite3.Connection, path: Path) -> int:
    """0 for a file with nothing in it yet. Refuses one that this release cannot read."""
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        if database.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise Damage("it may be some other program's database")
        return 0
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version < 1:
        raise Damage("it does not say what format it has")
    if version > FORMAT_VERSION:
        raise ArenaError(
            f"{path} was written by a newer arena (format {version}; this one reads up to "
            f"{FORMAT_VERSION}), or is damaged. Upgrade arena to open it."
        )
    return version


def create_tables(database: sqlite3.Connection) -> None:
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    for statement in _SCHEMA:
        database.execute(statement)
    database.execute("INSERT INTO total VALUES (0)")


def insert(database: sqlite3.Connection, table: str, *row: object) -> None:
    """Each value must have its column's type already, or SQLite would store another."""
    checksum = _checksum(row)
    database.execute(f"INSERT INTO main.{table} VALUES ({'?, ' * len(row)}?)", (*row, checksum))
    database.execute("UPDATE total SET checksums = checksums + ?", (checksum,))


def delete(database: sqlite3.Connection, table: str, condition: str, *values: object) -> None:
    rows = f"FROM {table} WHERE {condition}"
    lost = f"SELECT coalesce(sum(checksum), 0) {rows}"
    database.execute(f"UPDATE total SET checksums = checksums - ({lost})", values)
    database.execute(f"DELETE {rows}", values)


def check_pages(database: sqlite3.Connection) -> None:
    """SQLite's own check, which covers its pages and indexes but not the values in them."""
    (verdict,) = database.execute("PRAGMA main.integrity_check(1)").fetchone()
    if verdict != "ok":
        raise Damage(verdict.splitlines()[-1])


def check_rows(database: sqlite3.Connection, leave: Container[str] = ()) -> None:
    """Of the tables to `leave`, only that no row is lost. Read those through `if_sound`."""
    schema = {sql for (sql,) in database.execute("SELECT sql FROM sqlite_master")}
    if not schema.issuperset(_SCHEMA):
        raise Damage("its tables are not the ones that arena made")
    total = 0
    for table in TABLES:
        if table in leave:
            total += database.execute(f"SELECT sum(checksum) FROM main.{table}").fetchone()[0] or 0
            continue
        for row in database.execute(f"SELECT * FROM main.{table}"):
            if _checksum(row[:-1]) != row[-1]:
                raise Damage(f"one of its {table.replace('_', ' ')} rows has changed")
            total += row[-1]
    if database.execute("SELECT * FROM total").fetchall() != [(total,)]:
        raise Damage("some of its rows are missing")


def if_sound(database: sqlite3.Connection, table: str) -> str:
    """A condition that every sound row of the table meets. It fails the query at any other."""

    def is_sound(checksum: int, *row: object) -> bool:
        if _checksum(row) != checksum:
            raise Damage
        return True

    database.create_function("is_sound", -1, is_sound)
    columns = (column.split()[0] for column in TABLES[table][0].split(", "))
    return f"is_sound(checksum, {', '.join(columns)})"


def _checksum(row: Sequence[object]) -> int:
    return zlib.crc32(_encode(row))


@contextmanager
def explaining_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        exact_code = getattr(error, "sqlite_errorcode", 0)
        code = exact_code & 0xFF
        if exact_code in _NO_ROOM:
            message = (
                f"Cannot write {path}: {error}. The games stored so far are safe. "
                "Free some disk space and run the same command again."
            )
        elif code == sqlite3.SQLITE_IOERR:
            message = (
                f"The file system of {path} failed or refused SQLite: {error}. "
                "Copy the results folder to a local disk, and give that to --results."
            )
        elif code in _CANNOT_OPEN:
            message = f"Cannot open {path}: {error}. Check who may read and write that folder."
        elif code == sqlite3.SQLITE_BUSY:
            message = f"Another program is holding {path}. Close it and run the command again."
        else:
            # SQLite does not pass on what `is_sound` raises.
            why = "a row has changed" if "user-defined" in str(error) else str(error).rstrip(".")
            message = (
                f"{path} is damaged: {why}. "
                "Restore it from a backup, or start afresh with another --results folder."
            )
        raise ArenaError(message) from error
