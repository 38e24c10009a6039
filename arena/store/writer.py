"""Adding to a results folder: one process at a time, and one whole batch at a time."""

import fcntl
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from arena.errors import ArenaError, UsageError
from arena.store.model import Entrant, Run, StoredBatch, TournamentConfig
from arena.store.reader import Results
from arena.store.schema import (
    FILE_NAME,
    LEADERBOARD_FILES,
    Damage,
    create_tables,
    explaining_failures,
    is_blank,
)

LOCK_NAME = ".lock"


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class ResultsWriter(Results):
    @property
    def blank(self) -> bool:
        return is_blank(self._database, self.folder / FILE_NAME)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._database.execute("BEGIN IMMEDIATE")
        with self._database:
            yield

    def begin_playing(self) -> None:
        """Drop the saved leaderboards, which are now out of date, and start a write-ahead log.

        With the log, readers and the writer never wait for each other, and a commit survives
        `kill -9` with no flush to disk. A power cut can lose the last few batches, which are
        played again, but cannot damage the rest.
        """
        for name in LEADERBOARD_FILES.values():
            (self.folder / name).unlink(missing_ok=True)
        self._database.execute("PRAGMA journal_mode = WAL")
        self._database.execute("PRAGMA synchronous = NORMAL")

    def create(self, event: TournamentConfig) -> None:
        create_tables(self._database)
        rules = event.rules
        self._database.execute(
            "INSERT INTO event VALUES (?, ?, ?, ?, ?, ?)",
            (
                rules.seats,
                _json(rules.to_dict()),
                _json(event.limits),
                event.sandbox,
                event.seed,
                event.commitment,
            ),
        )

    def set_entrants(self, build_logs: Mapping[Entrant, str]) -> None:
        """Make these the current bots."""
        self._database.execute("UPDATE entrants SET current = 0")
        self._database.executemany(
            "INSERT OR REPLACE INTO entrants VALUES (?, ?, ?, ?, ?, ?, 1, ?)",
            [(*entrant, log) for entrant, log in build_logs.items()],
        )

    def planned_lineups(self) -> list[tuple[str, ...]]:
        rows = self._database.execute("SELECT bots FROM planned_lineups")
        return [msgspec.json.decode(bots, type=tuple[str, ...]) for (bots,) in rows]

    def plan_lineups(self, lineups: Iterable[tuple[str, ...]]) -> None:
        rows = ((_json(bots),) for bots in lineups)
        self._database.executemany("INSERT OR IGNORE INTO planned_lineups VALUES (?)", rows)

    def add_run(self, run: Run) -> None:
        self._database.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?)", run)

    def add_batch(self, batch: StoredBatch) -> None:
        lineup = batch.lineup
        with self.transaction():
            self._database.execute(
                "INSERT OR IGNORE INTO lineups VALUES (?, ?, ?)",
                (lineup.id, _json(lineup.bots), _json(lineup.versions)),
            )
            self._database.execute(
                "INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (lineup.id, *batch[1:]),
            )


@contextmanager
def claim_results(folder: Path) -> Iterator[ResultsWriter]:
    """Lock a results folder, making it if need be. If nothing gets stored, no trace is left."""
    path = folder / FILE_NAME
    new_folders = [step for step in (folder, *folder.parents) if not step.exists()]
    with _locked(folder), explaining_failures(path):
        if not path.exists():
            path.touch(mode=0o600)  # it will hold the seed
        try:
            with _opened(path) as database:
                yield ResultsWriter(folder, database)
        finally:
            with suppress(OSError):
                if path.stat().st_size == 0:
                    path.unlink()
                    (folder / LOCK_NAME).unlink()
                    for step in new_folders:
                        step.rmdir()


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path, isolation_level=None, timeout=60)) as database:
        if not is_blank(database, path):
            (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
            if verdict != "ok":
                raise Damage(verdict.splitlines()[-1])
        try:
            yield database
        finally:
            # Leave one plain file, which can be copied or read from a read-only disk.
            with suppress(sqlite3.Error):
                database.execute("PRAGMA busy_timeout = 0")
                database.execute("PRAGMA journal_mode = DELETE")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise UsageError(f"{folder} is not a folder. Give --results a folder.") from None
    lock = os.open(folder / LOCK_NAME, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        try:
            # Unlike flock, forked workers do not inherit this, so it ends with this process.
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise ArenaError(
                f"Another tournament is running in {folder}. "
                "Wait for it to finish, or use another --results folder."
            ) from None
        yield
    finally:
        os.close(lock)
