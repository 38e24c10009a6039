"""Adding to a results folder, one whole batch at a time."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import msgspec

from arena.errors import ArenaError
from arena.files import replace_own_files
from arena.store import format_1
from arena.store.journal import start_log
from arena.store.model import (
    LEAGUE,
    Entrant,
    LineupTally,
    Placing,
    Ruling,
    Run,
    Stage,
    StoredBatch,
    TournamentConfig,
    by_lineup,
)
from arena.store.reader import Results, lineup_of
from arena.store.schema import FILE_NAME, create_tables, delete, insert
from arena.store.summary import MOST_LINEUPS, Summary
from arena.version import VERSION


class ResultsWriter(Results):
    """Plans a run in one `transaction`, and then takes its batches and its standings.

    Until its first transaction it reads a snapshot, so a run that is refused changes nothing.
    """

    def __init__(
        self,
        folder: Path,
        database: sqlite3.Connection,
        stage: Stage,
        game_file: Path | None,
        summary: Summary,
    ) -> None:
        super().__init__(folder, database, stage, game_file)
        self._summary = summary
        self._insert = partial(insert, database)
        self._path = folder / FILE_NAME
        self._file = self._path.stat()
        self._run = 0
        self._writing = False

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if not self._writing:
            self._writing = True
            for kind, name in self._all("SELECT type, name FROM sqlite_temp_master"):
                self._database.execute(f"DROP {kind} temp.{name}")
            if self.format_version == 1:
                format_1.adopt_files(self.folder)
                format_1.migrate(self._database)
        self._database.execute("BEGIN IMMEDIATE")
        with self._database:
            yield

    def lineup_tallies(self) -> Iterator[LineupTally]:
        if not self._update_summary():
            return super().lineup_tallies()
        playing, lineups = dict(self._playing()).get, self._summary.lineups
        return (
            tally
            for versions, tally in map(lineups.__getitem__, sorted(lineups))
            if versions == tuple(map(playing, tally.bots))
        )

    def counting_deals(self) -> Iterator[tuple[tuple[str, ...], tuple[tuple[int, int], ...]]]:
        if not self._update_summary():
            return super().counting_deals()
        return ((tally.bots, tally.spans) for tally in self.lineup_tallies())

    def create(self, config: TournamentConfig) -> None:
        create_tables(self._database)
        rules, limits = _json(config.rules.to_dict()), _json(config.limits)
        secrets = config.seed, config.commitment
        self._insert("config", config.rules.seats, rules, limits, config.sandbox, *secrets)

    def set_entrants(self, build_logs: Mapping[Entrant, str]) -> None:
        """Make these the stage's current bots. A version keeps the time when it first came."""
        stage, now = self.stage.name, _now()
        for *row, _, _ in self._all("SELECT * FROM entrants WHERE stage = ? AND current", stage):
            self._put_entrant(*row, 0)
        for entrant, log in build_logs.items():
            query = "SELECT added FROM entrants WHERE name = ? AND version = ? ORDER BY added"
            added = [*self._all(query, entrant.name, entrant.version), (now,)][0][0]
            self._put_entrant(stage, *entrant._replace(added=added), log, 1)

    def plan_lineups(self, lineups: Iterable[tuple[str, ...]]) -> None:
        for bots in sorted(set(lineups).difference(self.planned_lineups())):
            self._insert("planned_lineups", self.stage.name, _json(bots))

    def add_run(self, deals: int, lineups: int, planned_games: int) -> Run:
        stage = self.stage
        if not self._all("SELECT 1 FROM stages WHERE name = ?", stage.name):
            self._insert("stages", stage.name, stage.kind, _json(stage.settings))
        self._run = self._next_id("runs")
        run = Run(self._run, stage.name, _now(), VERSION, deals, lineups, planned_games)
        self._insert("runs", *run)
        return run

    def revise_stage(self, stage: Stage) -> None:
        """Stores new settings for one that has begun. Call this in a transaction."""
        stages = [stage if other.name == stage.name else other for other in self.stages]
        delete(self._database, "stages", "true")  # all of them, as their order is that of the rows
        for name, kind, settings in stages:
            self._insert("stages", name, kind, _json(settings))
        if stage.name == self.stage.name:
            self.stage = stage

    def resume_run(self) -> Run | None:
        """Goes on with the stage's last run, if that was cut short."""
        for run in self.runs[-1:]:
            if self.standings_after(run) is None:
                self._run = run.id
                return run
        return None

    def revise_plan(self, deals: int, planned_games: int, lineups: int | None = None) -> None:
        """For a run that finds out along the way how much it can play."""
        run = self.runs[-1]._replace(deals=deals, planned_games=planned_games)
        if lineups is not None:
            run = run._replace(lineups=lineups)
        with self.transaction():
            delete(self._database, "runs", "id = ?", run.id)
            self._insert("runs", *run)

    def begin_playing(self) -> None:
        """Drops the saved leaderboards, if they are now out of date."""
        if self.stage == LEAGUE:
            replace_own_files(self.folder, [])
        start_log(self._database, self._path)

    def require_in_place(self) -> None:
        """SQLite would go on writing to a file that has been deleted."""
        with suppress(OSError):
            if os.path.samestat(self._file, self._path.stat()):
                return
        raise ArenaError(
            f"{self.folder} was deleted or moved while games were being played into it. "
            "Put it back if you can, and run the same command again."
        )

    def add_batch(self, batch: StoredBatch) -> None:
        lineup = batch.lineup
        self.require_in_place()
        with self.transaction():
            if not self._all("SELECT 1 FROM lineups WHERE id = ?", lineup.id):
                names = _json(lineup.bots), _json(lineup.versions)
                self._insert("lineups", lineup.id, self._deal_set, *names)
            self._insert("batches", self._next_id("batches"), self._run, lineup.id, *batch[1:-1])

    def add_standings(self, run: Run, games: int, bots: list[Placing], finished: bool) -> None:
        with self.transaction():
            self._insert("standings", run.id, _now() if finished else None, games, _json(bots))

    def add_ruling(self, stage: str | None, name: str, action: str, reason: str | None) -> Ruling:
        ruling = Ruling(_now(), stage, name, action, reason)
        with self.transaction():
            self._insert("rulings", self._next_id("rulings"), *ruling)
        return ruling

    def _update_summary(self) -> bool:
        """Reads the lineups that have new batches. False if a summary cannot serve."""
        if self.stage != LEAGUE or not self._writing:
            return False
        if self._all("SELECT count(*) FROM lineups")[0][0] > MOST_LINEUPS:
            return False
        summary, last = self._summary, self._next_id("batches") - 1
        query = (
            "SELECT id, bots, versions FROM lineups WHERE stage = ? "
            "AND id IN (SELECT lineup FROM batches WHERE id > ?) ORDER BY id"
        )
        rows = self._all(query, LEAGUE.name, summary.last_batch)
        grown = {row[0]: lineup_of(*row) for row in rows}
        for tally in by_lineup(self.tallies_of(grown.values())):
            summary.lineups[tally.lineup] = grown[tally.lineup].versions, tally
        summary.last_batch = last
        return True

    def _put_entrant(self, *row: object) -> None:
        delete(self._database, "entrants", "(stage, name, version) = (?, ?, ?)", *row[:3])
        self._insert("entrants", *row)

    def _next_id(self, table: str) -> int:
        return int(self._all(f"SELECT coalesce(max(id), 0) + 1 FROM {table}")[0][0])


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
