"""Quick reading of a results folder whose writer has checked it, and is adding to it."""

from collections.abc import Container, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from arena.store.journal import connect_to_read
from arena.store.model import Entrant, Lineup, Run, StoredBatch
from arena.store.reader import Results, lineup_of
from arena.store.schema import FILE_NAME, FORMAT_VERSION, explaining_failures, format_of

Deals = NDArray[np.int64]


def showable_deals(first_deals: Deals, lengths: Deals, sides: int) -> NDArray[np.bool_]:
    """Whether each deal, up to the last of these batches, has been played in every rotation.

    A game of any other would give its deal away. The batches of one rotation never overlap.
    """
    ended = np.bincount(first_deals + lengths)
    begun = np.bincount(first_deals, minlength=len(ended))
    return np.asarray((begun - ended).cumsum()[:-1] == sides)


class Moment(NamedTuple):
    """How far the results had got, and those rows that are changed in place."""

    last_batch: int
    last_run: int  # of any stage
    last_standings: int
    run: Run  # the league's latest
    bots: list[Entrant]


class LiveResults(Results):
    """Batches are numbered as they are stored, so `last_batch` stands for a moment in the past."""

    _past: Moment | None = None

    @property
    def moment(self) -> Moment:
        query = "SELECT max(id), (SELECT coalesce(max(run), 0) FROM standings) FROM runs"
        ((run, standings),) = self._all(query)
        return Moment(self.last_batch, run, standings, self.runs[-1], self.versions(False))

    def moment_of(self, last_batch: int, bots: Container[str]) -> Moment:
        """As near as the batches tell: each of these bots in the version that played last."""
        query = (
            "SELECT max(batches.id), max(run), lineup, bots, versions FROM batches JOIN lineups "
            "ON lineups.id = lineup WHERE stage = ? AND batches.id <= ? GROUP BY lineup ORDER BY 1"
        )
        last_run, played = self.runs[0].id, dict[str, str]()
        for _, run, *row in self._all(query, self.stage.name, last_batch):
            last_run = max(last_run, run)
            played.update(zip(*lineup_of(*row)[1:], strict=True))
        then = {
            bot.name: bot
            for bot in reversed(self.versions())
            if bot.name in bots and played.get(bot.name, bot.version) == bot.version
        }
        (run,) = (run for run in self.runs if run.id == last_run)
        return Moment(last_batch, last_run, last_run, run, sorted(then.values()))

    def go_back_to(self, moment: Moment) -> None:
        """From now on it reads as it did then, but for the rulings."""
        self._past = moment
        for statement in (
            "PRAGMA query_only = OFF",
            "CREATE TEMP VIEW batches AS SELECT * FROM main.batches "
            f"WHERE id <= {moment.last_batch}",
            f"CREATE TEMP VIEW runs AS SELECT * FROM main.runs WHERE id <= {moment.last_run}",
            "CREATE TEMP VIEW standings AS SELECT * FROM main.standings "
            f"WHERE run <= {moment.last_standings}",
            "CREATE TEMP TABLE stages AS SELECT * FROM main.stages "
            "WHERE name IN (SELECT stage FROM runs) ORDER BY rowid",
            "PRAGMA query_only = ON",
        ):
            self._database.execute(statement)

    @property
    def runs(self) -> list[Run]:
        return [*super().runs[:-1], self._past.run] if self._past else super().runs

    def versions(self, everything: bool = True) -> list[Entrant]:
        return self._past.bots if self._past and not everything else super().versions(everything)

    def batches_after(self, last_batch: int) -> Iterator[StoredBatch]:
        """Of every version, in the order that they were stored, and without their games."""
        rest = (
            "lineup, bots, versions, rotation, first_deal, deals, sandbox, places, stalled, "
            "faulted, spending, incidents, x'' "
            "FROM batches CROSS JOIN lineups ON lineups.id = lineup"
        )
        for row in self._paged("batches.id", rest, "stage = ?", self.stage.name, start=last_batch):
            yield StoredBatch(lineup_of(*row[1:4]), *row[4:])

    @property
    def revision(self) -> int:
        """Changes whenever anything is stored."""
        return int(self._all("SELECT checksums FROM total")[0][0])

    @property
    def last_batch(self) -> int:
        return int(self._all("SELECT coalesce(max(id), 0) FROM batches")[0][0])

    def finished_deals(self, lineup_id: str, last_batch: int) -> Deals:
        """Those that may be shown, in order."""
        query = (
            "SELECT first_deal, deals FROM batches JOIN lineups ON lineups.id = lineup "
            "WHERE stage = ? AND lineup = ? AND +batches.id <= ?"
        )
        rows = self._all(query, self.stage.name, lineup_id, last_batch)
        first_deals, lengths = np.array(rows, np.int64).reshape(-1, 2).T
        return np.flatnonzero(showable_deals(first_deals, lengths, self.config.rules.sides))

    def outcomes(self, lineup: Lineup) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """The places, and who faulted: each by deal, rotation and the lineup's bot."""
        query = "SELECT rotation, first_deal, deals, places, faulted FROM batches WHERE lineup = ?"
        rows, sides = self._all(query, lineup.id), len(lineup.bots)
        size = max((first + deals for _, first, deals, *_ in rows), default=0)
        found = np.zeros((2, size, sides, sides), np.uint8)
        for rotation, first, deals, *columns in rows:
            stored = np.frombuffer(b"".join(columns), np.uint8).reshape(2, deals, sides)
            found[:, first : first + deals, rotation] = stored
        return found[0], found[1]

    def finished_deals_of(self, bot: str, last_batch: int) -> list[tuple[Lineup, Deals]]:
        """For each lineup of each of a bot's versions, the newest lineup first."""
        query = (
            "SELECT id, bots, versions FROM lineups "
            "WHERE stage = ? AND instr(bots, ?) ORDER BY rowid DESC"
        )
        rows = self._all(query, self.stage.name, msgspec.json.encode(bot).decode())
        own = (lineup for row in rows if bot in (lineup := lineup_of(*row)).bots)
        return [(lineup, self.finished_deals(lineup.id, last_batch)) for lineup in own]


@contextmanager
def open_live(folder: Path, game_file: Path | None = None) -> Iterator[LiveResults | None]:
    """The league as it is now, or None if there is none yet. Keep it open only briefly."""
    path = folder / FILE_NAME
    if not path.is_file():
        yield None
        return
    with explaining_failures(path), closing(connect_to_read(path)) as database:
        database.execute("PRAGMA query_only = ON")
        database.execute("BEGIN")
        is_ready = format_of(database, path) == FORMAT_VERSION
        yield LiveResults(folder, database, game_file=game_file) if is_ready else None
