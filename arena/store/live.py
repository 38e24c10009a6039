"""Quick reading of a results folder whose writer has checked it, and is adding to it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path

import msgspec

from arena.store.journal import connect_to_read
from arena.store.model import Lineup
from arena.store.reader import Results
from arena.store.schema import FILE_NAME, FORMAT_VERSION, explaining_failures, format_of


class LiveResults(Results):
    """Batches are numbered as they are stored, so `last_batch` stands for a moment in the past."""

    @property
    def revision(self) -> int:
        """Changes whenever anything is stored."""
        return int(self._all("SELECT checksums FROM total")[0][0])

    @property
    def last_batch(self) -> int:
        return int(self._all("SELECT coalesce(max(id), 0) FROM batches")[0][0])

    def finished_deals(self, lineup_id: str, last_batch: int) -> list[range]:
        """Those played in every rotation. A game of any other would give its deal away."""
        query = (
            "SELECT rotation, first_deal, deals FROM batches JOIN lineups ON lineups.id = lineup "
            "WHERE stage = ? AND lineup = ? AND +batches.id <= ?"
        )
        rows = self._all(query, self.stage.name, lineup_id, last_batch)
        return _in_all_rotations(rows, self._sides)

    def finished_deals_of(self, bot: str, last_batch: int) -> list[tuple[Lineup, list[range]]]:
        """For each lineup of each of a bot's versions, the newest lineup first."""
        query = (
            "SELECT lineups.id, bots, versions, rotation, first_deal, deals "
            "FROM lineups CROSS JOIN batches ON lineups.id = lineup "
            "WHERE stage = ? AND instr(bots, ?) AND +batches.id <= ? ORDER BY lineups.rowid DESC"
        )
        rows = self._all(query, self.stage.name, msgspec.json.encode(bot).decode(), last_batch)
        found = []
        for (lineup_id, *names), batches in groupby(rows, lambda row: row[:3]):
            lineup = Lineup(lineup_id, *(tuple(msgspec.json.decode(text)) for text in names))
            deals = _in_all_rotations([row[3:] for row in batches], self._sides)
            if deals and bot in lineup.bots:
                found.append((lineup, deals))
        return found

    @property
    def _sides(self) -> int:
        return self.config.rules.sides


@contextmanager
def open_live(folder: Path) -> Iterator[LiveResults | None]:
    """The league as it is now, or None if there is none yet. Keep it open only briefly."""
    path = folder / FILE_NAME
    if not path.is_file():
        yield None
        return
    with explaining_failures(path), closing(connect_to_read(path)) as database:
        database.execute("PRAGMA query_only = ON")
        database.execute("BEGIN")
        is_ready = format_of(database, path) == FORMAT_VERSION
        yield LiveResults(folder, database) if is_ready else None


def _in_all_rotations(batches: list[tuple[int, int, int]], sides: int) -> list[range]:
    """Each batch is its rotation, first deal and length. Those of one rotation never overlap."""
    changes = sorted(c for _, first, deals in batches for c in ((first, 1), (first + deals, -1)))
    found, rotations, start = [], 0, 0
    for deal, change in changes:
        if rotations == sides and deal > start:
            found.append(range(start, deal))
        rotations, start = rotations + change, deal
    return found
