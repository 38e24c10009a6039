"""Quick reading of a results folder whose writer has checked it, and is adding to it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from arena.store.journal import connect_to_read
from arena.store.model import Lineup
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


class LiveResults(Results):
    """Batches are numbered as they are stored, so `last_batch` stands for a moment in the past."""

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
