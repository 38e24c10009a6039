"""Reading a results folder. A game *counts* while all its bots are current and working."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import cached_property, lru_cache
from itertools import chain, islice
from math import comb
from pathlib import Path
from typing import Any, Self

import msgspec

from arena.catalogue import stored_rules
from arena.errors import UsageError
from arena.limits import Limits
from arena.store.model import (
    FINAL,
    GRADE,
    LEAGUE,
    Baseline,
    Entrant,
    Incident,
    Lineup,
    LineupTally,
    Placing,
    Ruling,
    Run,
    RunStandings,
    Stage,
    StoredBatch,
    StoredGame,
    Tally,
    TournamentConfig,
    barred_by,
    by_lineup,
    checksums_of,
    game_id,
    unpack_usage,
)
from arena.store.schema import FILE_NAME, Damage, format_of
from arena.store.seeds import form_again, stage_seed
from arena.text import name_key, shell_word, unknown

_decode_names = msgspec.json.Decoder(tuple[str, ...]).decode
_decode_spans = msgspec.json.Decoder(tuple[tuple[int, int], ...]).decode
_GAME_ID = re.compile(r"([0-9a-f]+)-([0-9]{1,12})-([0-9])")
_PRACTICE = "\npractice"  # after a stage's name, which cannot hold a line break
_LINEUPS_A_QUERY = 900  # an older SQLite takes at most 999 values
_BATCH_KEY = "lineup, rotation, first_deal"
_BATCH = "deals, sandbox, places, stalled, faulted, spending, incidents, games"


class Results:
    """One stage of a results folder. Everything comes in an order that timing cannot change."""

    def __init__(
        self,
        folder: Path,
        database: sqlite3.Connection,
        stage: Stage = LEAGUE,
        game_file: Path | None = None,
    ) -> None:
        self.folder = folder
        self.game_file = game_file  # as the user named it: the results never say what to run
        self.stage = stage
        self._database = database
        self._deals_apart = ""

    @property
    def practice(self) -> Self:
        """The same stage and bots, on deals of their own that count for nobody."""
        apart = copy(self)
        apart._deals_apart = _PRACTICE
        return apart

    @property
    def _deal_set(self) -> str:
        """The name that its lineups are stored under, and that its seed comes from."""
        return self.stage.name + self._deals_apart

    @cached_property
    def config(self) -> TournamentConfig:
        ((seats, rules, limits, sandbox, seed, commitment, *_),) = self._all("SELECT * FROM config")
        try:
            settings = msgspec.json.decode(rules, type=dict[str, Any])
            known_rules = stored_rules(settings, seats, self.game_file)
        except (ValueError, KeyError, TypeError) as error:
            raise Damage(f"its rules cannot be read ({error})") from error
        known_limits = msgspec.json.decode(limits, type=Limits)
        return TournamentConfig(known_rules, known_limits, sandbox, seed, commitment)

    @property
    def blank(self) -> bool:
        """Only a writer's file can be."""
        return not self.format_version

    @property
    def format_version(self) -> int:
        return format_of(self._database, self.folder / FILE_NAME)

    @property
    def seed(self) -> str:
        """The secret that this stage's lineups and deals come from."""
        return stage_seed(self.config.seed, self._deal_set)

    @property
    def stages(self) -> list[Stage]:
        rows = self._all("SELECT name, kind, settings FROM stages ORDER BY rowid")
        return [Stage(name, kind, msgspec.json.decode(settings)) for name, kind, settings in rows]

    def in_stage(self, name: str) -> "Results":
        """The same folder, as of the stage that a user named."""
        stages = {name_key(stage.name): stage for stage in (LEAGUE, *self.stages)}
        if name_key(name) not in stages:
            raise UsageError(unknown("stage", name, (stage.name for stage in stages.values())))
        return Results(self.folder, self._database, stages[name_key(name)], self.game_file)

    @property
    def has_league(self) -> bool:
        """False for a folder with nothing but grades."""
        return {stage.kind for stage in self.stages} != {GRADE}

    def require_league(self) -> None:
        if not self.has_league:
            raise UsageError(
                f"{self.folder} holds grades but no league. `arena leaderboard --stage "
                f"{shell_word(self.stages[-1].name)}` prints them, and --stage works for `games`, "
                "`export` and `history` too. For ratings and a site, run `arena tournament`."
            )

    @property
    def runs(self) -> list[Run]:
        query = f"SELECT {', '.join(Run._fields)} FROM runs WHERE stage = ? ORDER BY id"
        return [Run(*row) for row in self._all(query, self.stage.name)]

    def standings_after(self, run: Run) -> RunStandings | None:
        query = "SELECT finished, games, bots FROM standings WHERE run = ?"
        for finished, games, bots in self._all(query, run.id):
            return RunStandings(finished, games, msgspec.json.decode(bots, type=list[Placing]))
        return None

    @property
    def planned_games(self) -> int:
        """How many games will count once the latest run has finished."""
        if not (runs := self.runs):
            return 0
        # A server's ladder may plan fewer deals for some lineups. It plans anew after a ruling.
        run = runs[-1]
        is_uneven = run.planned_games < run.lineups * self.config.rules.sides * run.deals
        if self.stage != LEAGUE or not self.rulings or is_uneven:
            return run.planned_games
        # A ruling since that run may have taken lineups out of its plan, or put them back.
        names = {name for name, _ in self._playing()}
        lineups = sum(map(names.issuperset, self.planned_lineups()))
        if self.config.rules.sides == 2:
            lineups = comb(len(names), 2)
        return sum(self.count_games(lineups, run.deals))

    @property
    def stored_games(self) -> int:
        """All of them, of every stage, counting or not. Practice games are left out."""
        practice = "SELECT id FROM lineups WHERE instr(stage, ?)"
        query = f"SELECT total(deals) FROM batches WHERE lineup NOT IN ({practice})"
        return int(self._all(query, _PRACTICE)[0][0])

    @property
    def entrants(self) -> list[Entrant]:
        """The bots of the latest run, by name. One that is barred has that for its status."""
        barred = self.barred()
        return [
            bot._replace(status=ruling.action, reason=ruling.reason)
            if (ruling := barred.get(name_key(bot.name)))
            else bot
            for bot in self.versions(everything=False)
        ]

    @property
    def baselines(self) -> list[Baseline]:
        """Empty unless this is a grading stage."""
        return [Baseline(**fields) for fields in self.stage.settings.get("baselines", ())]

    @property
    def rulings(self) -> list[Ruling]:
        """Those of all stages, oldest first."""
        if not self._all("SELECT 1 FROM sqlite_master"):  # a writer's file may still be blank
            return []
        query = f"SELECT {', '.join(Ruling._fields)} FROM rulings ORDER BY id"
        return [Ruling(*row) for row in self._all(query)]

    def barred(self) -> dict[str, Ruling]:
        """The rulings that keep bots out of this stage now, by the `name_key` of each bot."""
        return barred_by(self.rulings, self.stage.name)

    def versions(self, everything: bool = True) -> list[Entrant]:
        """As they were entered, whatever has been ruled."""
        query = (
            f"SELECT {', '.join(Entrant._fields)} FROM entrants "
            "WHERE stage = ? AND (current OR ?) ORDER BY name, added, version"
        )
        return [Entrant(*row) for row in self._all(query, self.stage.name, everything)]

    @property
    def sandboxes(self) -> list[str]:
        """The back ends that stored games were played in."""
        return [name for (name,) in self._all("SELECT DISTINCT sandbox FROM batches ORDER BY 1")]

    def checksums(self, table: str) -> str:
        """Those of a table's rows, oldest first. Format 1 has none, so it never seems the same."""
        if not self._all("SELECT 1 FROM pragma_table_info(?) WHERE name = 'checksum'", table):
            return os.urandom(16).hex()
        return self._all(f"SELECT group_concat(checksum) || ',' FROM {table}")[0][0] or ""

    def batch_counts(self) -> dict[str, dict[str, int]]:
        """How many each lineup that counts has, by its first bot and its id."""
        counts: dict[str, dict[str, int]] = {}
        for lineup in self.lineups():
            ((count,),) = self._all("SELECT count(*) FROM batches WHERE lineup = ?", lineup.id)
            counts.setdefault(lineup.bots[0], {})[lineup.id] = count
        return counts

    def build_log(self, name: str, version: str | None = None) -> str:
        """Of the current version, unless another is given."""
        query = "SELECT build_log FROM entrants WHERE (stage, name) = (?, ?) AND "
        query += "coalesce(version = ?, current)"
        return str(self._all(query, self.stage.name, name, version)[0][0])

    def require_bot(self, name: str, everything: bool = False) -> str:
        """The stored spelling of a name that a user typed."""
        bots: list[Entrant | Baseline] = [*self.versions(everything), *self.baselines]
        names = sorted({bot.name for bot in bots})
        matches = [known for known in names if name_key(known) == name_key(name)]
        if not matches:
            raise UsageError(unknown("bot", name, names))
        return name if name in matches else matches[0]

    def planned_lineups(self) -> list[tuple[str, ...]]:
        rows = self._all("SELECT bots FROM planned_lineups WHERE stage = ?", self.stage.name)
        return [_decode_names(bots) for (bots,) in rows]

    def lineups(self, bot: str | None = None, everything: bool = False) -> Iterator[Lineup]:
        """Those that count, or with `everything` also those of replaced and removed bots."""
        counts = self._counting()
        # A graded bot may have taken a baseline's name.
        among = self._entered if any(e.name == bot for e in self.versions()) else None
        for row in self._paged("id", "bots, versions FROM lineups", "stage = ?", self._deal_set):
            lineup = lineup_of(*row)
            if bot in (None, *lineup.bots[:among]) and (everything or counts(*row[1:])):
                yield lineup

    def lineup(self, lineup_id: str) -> Lineup:
        (row,) = self._all("SELECT id, bots, versions FROM lineups WHERE id = ?", lineup_id)
        return lineup_of(*row)

    def secret_of(self, lineup: Lineup) -> bytes:
        """What the deals of a stored lineup come from, whichever stage it is of."""
        ((name,),) = self._all("SELECT stage FROM lineups WHERE id = ?", lineup.id)
        stage = self.in_stage(name.removesuffix(_PRACTICE))
        return form_again(stage_seed(self.config.seed, name), stage.stage.kind, lineup)[1]

    def stored_deals(self, lineup_id: str) -> list[tuple[int, range]]:
        """The rotation and deals of each stored batch of a lineup."""
        query = "SELECT rotation, first_deal, deals FROM batches WHERE lineup = ? ORDER BY 1, 2"
        rows = self._all(query, lineup_id)
        return [(rotation, range(first, first + deals)) for rotation, first, deals in rows]

    def count_games(self, lineups: int, deals: int) -> tuple[int, int]:
        """The games that count, and how many more it takes to give so many lineups `deals` each."""
        stored = wanted = 0
        for first_deal, length in chain.from_iterable(spans for _, spans in self.counting_deals()):
            stored += length
            wanted += min(length, max(deals - first_deal, 0))
        return stored, lineups * self.config.rules.sides * deals - wanted

    def batch_bounds(self) -> set[int]:
        """The deals at which this stage's batches end."""
        query = (
            "SELECT DISTINCT first_deal + deals FROM batches "
            "JOIN lineups ON lineups.id = lineup WHERE stage = ?"
        )
        return {bound for (bound,) in self._all(query, self._deal_set)}

    def counting_deals(self) -> Iterator[tuple[tuple[str, ...], tuple[tuple[int, int], ...]]]:
        """The bots of each lineup that counts, with the first deal and length of each batch."""
        counts, decode = self._counting(), lru_cache(256)(_decode_spans)  # most lineups are alike
        spans = (
            "SELECT '[' || group_concat('[' || first_deal || ',' || deals || ']') || ']' "
            "FROM batches WHERE lineup = lineups.id"
        )
        rest = f"bots, versions, coalesce(({spans}), '[]') FROM lineups"
        for _, bots, versions, stored in self._paged("id", rest, "stage = ?", self._deal_set):
            if names := counts(bots, versions):
                yield names, decode(stored)

    def tallies(self) -> Iterator[Tally]:
        """The outcomes of every batch that counts, lineup by lineup."""
        counts = self._counting()
        rows = self._paged("id", "bots, versions FROM lineups", "stage = ?", self._deal_set)
        return self._tallies_of((row[0], names) for row in rows if (names := counts(*row[1:])))

    def tallies_of(self, lineups: Iterable[Lineup]) -> Iterator[Tally]:
        return self._tallies_of((lineup.id, lineup.bots) for lineup in sorted(lineups))

    def lineup_tallies(self) -> Iterator[LineupTally]:
        return by_lineup(self.tallies())

    def _tallies_of(self, lineups: Iterator[tuple[str, tuple[str, ...]]]) -> Iterator[Tally]:
        """`lineups` are ids, in order, each with its bots."""
        league_games = lru_cache(1)(self._league_games)
        while bots := dict(islice(lineups, _LINEUPS_A_QUERY)):
            wanted = "NULL" if self.config.rules.chance else "games"  # they are slow to unpack
            rest = f"deals, places, stalled, faulted, spending, {wanted} FROM batches"
            # With the plus, SQLite walks the index once, and reads no batch of another lineup.
            among = f"lineup <= ? AND +lineup IN ({', '.join('?' * len(bots))})"
            for row in self._paged(_BATCH_KEY, rest, among, max(bots), *bots, start=min(bots)):
                lineup, rotation, first, deals, places, stalled, faulted, spending, games = row
                names, usage = bots[lineup], unpack_usage(spending)
                made = Tally(lineup, names, rotation, first, deals, places, stalled, faulted, usage)
                if games:
                    checksums, known = checksums_of(games), league_games(lineup)
                    made = made._replace(
                        checksums=checksums, known=sum(one in known for one in checksums)
                    )
                yield made

    def _league_games(self, lineup_id: str) -> set[int]:
        """For a lineup of a final, the checksums of its bots' league games from before it began."""
        if self.stage.kind != FINAL:
            return set()
        in_league, _ = form_again(self.config.seed, LEAGUE.kind, self.lineup(lineup_id))
        query = (
            "SELECT games FROM batches "
            "WHERE lineup = ? AND id < (SELECT min(id) FROM batches WHERE lineup = ?)"
        )
        rows = self._all(query, in_league.id, lineup_id)
        return {checksum for (games,) in rows for checksum in checksums_of(games)}

    def batches(self, bot: str | None = None, everything: bool = False) -> Iterator[StoredBatch]:
        return chain.from_iterable(map(self.batches_of, self.lineups(bot, everything)))

    def batches_of(self, lineup: Lineup, faults_only: bool = False) -> Iterator[StoredBatch]:
        condition = f"lineup = ? {'AND length(incidents) > 0' if faults_only else ''}"
        key, rest = "rotation, first_deal", f"{_BATCH} FROM batches"
        for row in self._paged(key, rest, condition, lineup.id, rows=16):
            yield StoredBatch(lineup, *row)

    def incidents(self, lineup: Lineup) -> Iterator[tuple[str, Incident]]:
        """Each with the id of its game."""
        for batch in self.batches_of(lineup, faults_only=True):
            yield from ((game_id(lineup.id, i.deal, batch.rotation), i) for i in batch.incidents())

    def games(self, bot: str | None = None, everything: bool = False) -> Iterator[StoredGame]:
        for batch in self.batches(bot, everything):
            yield from batch.games()

    def find(self, game_id: str) -> tuple[StoredBatch, int]:
        """The batch that holds a game, of any stage, and the game's place in it."""
        if match := _GAME_ID.fullmatch(game_id.strip().lower()):
            lineup_id, deal, rotation = match[1], int(match[2]), int(match[3])
            query = (
                f"SELECT bots, versions, rotation, first_deal, {_BATCH} "
                "FROM batches JOIN lineups ON lineups.id = lineup "
                "WHERE lineup = ? AND rotation = ? AND ? - first_deal BETWEEN 0 AND deals - 1"
            )
            for bots, versions, *row in self._all(query, lineup_id, rotation, deal):
                batch = StoredBatch(lineup_of(lineup_id, bots, versions), *row)
                return batch, deal - batch.first_deal
        raise UsageError(f"{self.folder} holds no game {game_id!r}. `arena games` lists the ids.")

    def game(self, game_id: str) -> StoredGame:
        batch, place = self.find(game_id)
        return batch.games()[place]

    def _playing(self) -> set[tuple[str, str]]:
        return {(bot.name, bot.version) for bot in self.entrants if bot.status == "ok"}

    @property
    def _entered(self) -> int | None:
        """How many of a lineup's bots, from the first, are entrants. None for all."""
        return 1 if self.stage.kind == GRADE else None

    def _counting(self) -> Callable[[str, str], tuple[str, ...] | None]:
        """From a lineup's stored bots and versions to its names, or to None unless it counts."""
        playing, entered = self._playing(), self._entered

        def counts(bots: str, versions: str) -> tuple[str, ...] | None:
            names = _decode_names(bots)
            entrants = zip(names[:entered], _decode_names(versions), strict=False)
            return names if playing.issuperset(entrants) else None

        return counts

    def _all(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        return self._database.execute(query, values).fetchall()

    def _paged(
        self,
        key: str,
        rest: str,
        condition: str,
        *values: object,
        rows: int = 512,
        start: object = -1,
    ) -> Iterator[tuple[Any, ...]]:
        """In the order of `key`, a few rows a query: one that stayed open would block a writer."""
        width = key.count(",") + 1
        query = (
            f"SELECT {key}, {rest} WHERE {condition} AND ({key}) > ({', '.join('?' * width)}) "
            f"ORDER BY {key} LIMIT {rows}"
        )
        page = self._all(query, *values, start, *[-1] * (width - 1))  # -1 sorts before any key
        yield from page
        while len(page) == rows:
            page = self._all(query, *values, *page[-1][:width])
            yield from page


def lineup_of(lineup_id: str, bots: str, versions: str) -> Lineup:
    return Lineup(lineup_id, _decode_names(bots), _decode_names(versions))
