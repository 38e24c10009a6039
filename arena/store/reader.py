"""Reading a results folder. A game *counts* while all its bots are current and working."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from arena.errors import UsageError
from arena.limits import Limits
from arena.palace.rules import Rules
from arena.store.model import (
    Entrant,
    Lineup,
    Run,
    StoredBatch,
    StoredGame,
    Tally,
    TournamentConfig,
    unpack_spending,
)
from arena.store.schema import FILE_NAME, Damage, explaining_failures, is_blank
from arena.text import name_key, unknown

_decode_names = msgspec.json.Decoder(tuple[str, ...]).decode
_GAME_ID = re.compile(r"([0-9a-f]+)-([0-9]{1,12})-([0-9])")
_OUTCOMES = "rotation, first_deal, deals, places, stalled, faulted, spending"
_BATCH = (
    "rotation, first_deal, deals, sandbox, places, stalled, faulted, spending, incidents, games"
)
_IN_ORDER = "ORDER BY rotation, first_deal"


class Results:
    """Everything comes out in an order that no run's timing can change."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self._database = database

    @cached_property
    def config(self) -> TournamentConfig:
        row = self._database.execute("SELECT * FROM event").fetchone()
        if row is None:
            raise Damage("its rules are missing")
        seats, rules, limits, *rest = row
        try:
            known_rules = Rules.from_dict(msgspec.json.decode(rules, type=dict[str, Any]), seats)
        except (UsageError, KeyError, TypeError) as error:
            raise Damage(f"its rules cannot be read ({error})") from error
        return TournamentConfig(known_rules, msgspec.json.decode(limits, type=Limits), *rest)

    @property
    def runs(self) -> list[Run]:
        return [Run(*row) for row in self._database.execute("SELECT * FROM runs ORDER BY rowid")]

    @property
    def planned_games(self) -> int:
        """How many games will count once the latest run has finished."""
        runs = self.runs
        return runs[-1].planned_games if runs else 0

    @property
    def stored_games(self) -> int:
        """All of them, counting or not."""
        return int(self._database.execute("SELECT total(deals) FROM batches").fetchone()[0])

    @property
    def entrants(self) -> list[Entrant]:
        """The bots of the latest run, by name, whether or not they could play."""
        query = f"SELECT {', '.join(Entrant._fields)} FROM entrants WHERE current ORDER BY name"
        return [Entrant(*row) for row in self._database.execute(query)]

    @property
    def sandboxes(self) -> list[str]:
        """The back ends that stored games were played in."""
        query = "SELECT DISTINCT sandbox FROM batches ORDER BY 1"
        return [name for (name,) in self._database.execute(query)]

    def build_log(self, name: str) -> str:
        query = "SELECT build_log FROM entrants WHERE current AND name = ?"
        return str(self._database.execute(query, (name,)).fetchone()[0])

    def require_bot(self, name: str, everything: bool = False) -> str:
        """The stored spelling of a name that a user typed."""
        query = "SELECT DISTINCT name FROM entrants WHERE current OR ? ORDER BY name"
        names = [known for (known,) in self._database.execute(query, (everything,))]
        matches = [known for known in names if name_key(known) == name_key(name)]
        if not matches:
            raise UsageError(unknown("bot", name, names))
        return name if name in matches else matches[0]

    def lineups(self, bot: str | None = None, everything: bool = False) -> Iterator[Lineup]:
        """Those that count, or with `everything` also those of replaced and removed bots."""
        playing = {(e.name, e.version) for e in self.entrants if e.status == "ok"}
        for row in self._database.execute("SELECT * FROM lineups ORDER BY id"):
            lineup = _lineup(row)
            if (bot is None or bot in lineup.bots) and (
                everything or playing.issuperset(zip(lineup.bots, lineup.versions, strict=False))
            ):
                yield lineup

    def stored_deals(self, lineup_id: str) -> list[tuple[int, range]]:
        """The rotation and deals of each stored batch of a lineup."""
        query = f"SELECT rotation, first_deal, deals FROM batches WHERE lineup = ? {_IN_ORDER}"
        rows = self._database.execute(query, (lineup_id,))
        return [(rotation, range(first, first + deals)) for rotation, first, deals in rows]

    def next_deal(self, lineup_id: str, rotation: int, span: range) -> int:
        """The deal after the last one that is stored within `span`."""
        (stop,) = self._database.execute(
            "SELECT max(first_deal + deals) FROM batches "
            "WHERE lineup = ? AND rotation = ? AND first_deal >= ? AND first_deal < ?",
            (lineup_id, rotation, span.start, span.stop),
        ).fetchone()
        return int(stop or span.start)

    def tallies(self) -> Iterator[Tally]:
        """The outcomes of every batch that counts, lineup by lineup. Unpacks no game."""
        query = f"SELECT {_OUTCOMES} FROM batches WHERE lineup = ? {_IN_ORDER}"
        sides = self.config.rules.sides
        valid_places = bytes(range(1, sides + 1))
        most_deals = max((run.deals for run in self.runs), default=0)
        for lineup in self.lineups():
            for row in self._database.execute(query, (lineup.id,)):
                rotation, first_deal, deals, places, stalled, faulted, packed = row
                spending = unpack_spending(packed)
                if not (
                    0 <= rotation < sides == len(spending) == len(lineup.bots)
                    and 0 <= first_deal <= most_deals - deals
                    and len(places) == len(faulted) == len(stalled) * sides == deals * sides
                    and not places.strip(valid_places)
                ):
                    raise Damage(f"a batch of lineup {lineup.id} holds impossible outcomes")
                turns, cpu = tuple(s.turns for s in spending), tuple(s.cpu for s in spending)
                yield Tally(
                    lineup.id, lineup.bots, rotation, first_deal, deals,
                    places, stalled, faulted, turns, cpu,
                )  # fmt: skip

    def batches(
        self, bot: str | None = None, everything: bool = False, faults_only: bool = False
    ) -> Iterator[StoredBatch]:
        for lineup in self.lineups(bot, everything):
            yield from self.batches_of(lineup, faults_only)

    def batches_of(self, lineup: Lineup, faults_only: bool = False) -> Iterator[StoredBatch]:
        condition = "AND length(incidents) > 0" if faults_only else ""
        query = f"SELECT {_BATCH} FROM batches WHERE lineup = ? {condition} {_IN_ORDER}"
        for row in self._database.execute(query, (lineup.id,)):
            yield StoredBatch(lineup, *row)

    def games(self, bot: str | None = None, everything: bool = False) -> Iterator[StoredGame]:
        for batch in self.batches(bot, everything):
            yield from batch.games()

    def find(self, game_id: str) -> tuple[StoredBatch, int]:
        """The batch that holds a game, counting or not, and the game's place in it."""
        if match := _GAME_ID.fullmatch(game_id.strip().lower()):
            lineup_id, deal, rotation = match[1], int(match[2]), int(match[3])
            row = self._database.execute(
                f"SELECT id, bots, versions, {_BATCH} FROM batches JOIN lineups ON id = lineup "
                "WHERE lineup = ? AND rotation = ? AND ? - first_deal BETWEEN 0 AND deals - 1",
                (lineup_id, rotation, deal),
            ).fetchone()
            if row:
                batch = StoredBatch(_lineup(row[:3]), *row[3:])
                return batch, deal - batch.first_deal
        raise UsageError(f"{self.folder} holds no game {game_id!r}. `arena games` lists the ids.")

    def game(self, game_id: str) -> StoredGame:
        batch, place = self.find(game_id)
        return batch.games()[place]


def _lineup(row: tuple[str, str, str]) -> Lineup:
    return Lineup(row[0], _decode_names(row[1]), _decode_names(row[2]))


@contextmanager
def open_results(folder: Path) -> Iterator[Results]:
    """A read-only snapshot, which a running tournament neither disturbs nor waits for."""
    path = folder / FILE_NAME
    nothing_stored = UsageError(
        f"{folder} holds no results. Run `arena tournament`, or name the folder with --results."
    )
    if not path.is_file():
        raise nothing_stored
    # Not `mode=ro`: only a connection that may write can tidy away the journal's side files.
    uri = f"{path.resolve().as_uri()}?mode=rw"
    with (
        explaining_failures(path),
        closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as database,
    ):
        database.execute("PRAGMA query_only = ON")
        database.execute("BEGIN")
        if is_blank(database, path):
            raise nothing_stored
        yield Results(folder, database)
