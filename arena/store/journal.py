"""Connecting to the store's file, with a write-ahead log where its disk allows one.

With the log, readers and the writer never wait for each other, and a commit survives `kill -9`
with no flush to disk. A power cut can lose the last few batches, which are played again, but
cannot damage the rest. The log needs shared memory, which a read-only disk or a virtual machine's
shared folder cannot hold.
"""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from arena.errors import ArenaError

_WAIT_SECONDS = 60  # for another connection to finish its query
_REFUSED = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)


def connect_to_read(path: Path) -> sqlite3.Connection:
    if _is_readable(path):
        return _connect(path)
    if log_size(path):
        raise ArenaError(
            f"{path} was left by a run that was killed, and its disk is read-only or cannot share "
            "memory. Copy the whole folder to a local disk, and give that to --results."
        )
    return _connect(path, "immutable=1")  # which reads the file alone


def connect_to_write(path: Path) -> sqlite3.Connection:
    _drop_a_refused_log(path)
    return _connect(path)


def log_size(path: Path) -> int:
    try:
        return path.with_name(f"{path.name}-wal").stat().st_size
    except FileNotFoundError:
        return 0


def start_log(database: sqlite3.Connection, path: Path) -> None:
    # On another connection, since one that has failed to open a log is of no more use.
    with closing(_connect(path)) as other:
        has_log = other.execute("PRAGMA journal_mode = WAL").fetchone() == ("wal",)
    if has_log and not _drop_a_refused_log(path):
        database.execute("PRAGMA synchronous = NORMAL")


def end_log(database: sqlite3.Connection) -> None:
    """Leave one plain file that can be copied. If a reader keeps the log in being, it is empty."""
    with suppress(sqlite3.Error):
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        database.execute("PRAGMA busy_timeout = 0")
        database.execute("PRAGMA journal_mode = DELETE")


def _drop_a_refused_log(path: Path) -> bool:
    if refused := not _is_readable(path):
        with closing(_connect(path)) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")  # which needs no shared memory
            database.execute("PRAGMA journal_mode = DELETE")
    return refused


def _is_readable(path: Path) -> bool:
    try:
        with closing(_connect(path)) as database:
            database.execute("SELECT 1 FROM sqlite_master").fetchall()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF in _REFUSED:
            return False
        raise
    return True


def _connect(path: Path, mode: str = "mode=rw") -> sqlite3.Connection:
    # Not `mode=ro`: only a connection that may write can tidy away the journal's side files.
    uri = f"{path.resolve().as_uri()}?{mode}"
    # An iterator of games may be handed to another thread.
    return sqlite3.connect(
        uri, _WAIT_SECONDS, uri=True, isolation_level=None, check_same_thread=False
    )
