"""Takes a person's names and ids out of the results for good, or puts new ones in their place.

A league's deals follow from its bots' names, so the games of a bot whose name must go cannot stay.
Graded games follow from no name, and no bot's grade depends on another's games.
"""

import json
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from arena.store.access import claim_results
from arena.store.journal import connect_to_write
from arena.store.model import GRADE, Entrant
from arena.store.reader import lineup_of
from arena.store.schema import FILE_NAME, delete, insert
from arena.store.seeds import graded_lineup, stage_seed
from arena.text import name_key

Row = list[Any]


class Erasure(NamedTuple):
    ids: Mapping[str, str | None]  # those that go, by `name_key`, each with its successor
    owner: Callable[[str], str]  # changes an owner's line
    bots: Mapping[str, str | None] = {}  # the names that go. A bot that others share gets a new one
    text: Callable[[str], str] = str  # changes any other text
    teammate: str | None = None  # the id of one, who keeps an extension that the team had

    def id(self, id: str) -> str | None:
        return self.ids.get(name_key(id), id)

    def by_id(self, table: Mapping[str, Any], field: str) -> dict[str, Any]:
        """Of two marks the successor's own stays, and of two extensions the later."""
        is_extension = field == "extensions"
        kept = {id: item for id, item in table.items() if self.id(id) == id}
        for id in sorted(table.keys() - kept.keys()):
            if heir := self.id(id) or (self.teammate if is_extension else None):
                own = kept.setdefault(heir, table[id])
                kept[heir] = max(own, table[id], key=str) if is_extension else own
        return kept

    def drops(self, bot: object) -> bool:
        return isinstance(bot, str) and self.bots.get(bot, bot) is None

    def name(self, bot: str) -> str:
        return self.bots.get(bot) or bot

    def entrant(self, bot: Entrant) -> Entrant | None:
        return None if self.drops(bot.name) else Entrant(**self.data(bot._asdict()))

    def data(self, value: Any, field: str = "") -> Any:
        """Anything that was stored as JSON, such as a stage's settings or a sheet of grades."""
        match value, field:
            case _, "baselines" | "against":
                return value
            case list(), _:
                names = (item.get("name") if isinstance(item, dict) else item for item in value)
                named = zip(value, names, strict=True)
                return [self.data(item, field) for item, name in named if not self.drops(name)]
            case dict(), "submitted":
                return {self.name(bot): at for bot, at in value.items() if not self.drops(bot)}
            case dict(), "known_as":
                pairs = ((self.id(id), self.id(other)) for id, other in value.items())
                return dict(filter(all, pairs))
            case dict(), "written" | "own" | "extensions":
                return self.by_id(value, field)
            case dict(), _:
                return {key: self.data(item, key) for key, item in value.items()}
            case str(), "name" | "gone" | "level_with":
                return self.name(value)
            case str(), "owner":
                return self.owner(value)
            case str(), "author" | "reason" | "warnings":
                return self.text(value)
        return value


def erase(folder: Path, erasure: Erasure, game_file: Path | None = None) -> set[str]:
    """Returns the versions that no bot has any more. Running it twice does no harm."""
    with claim_results(folder, game_file=game_file) as store:
        if store.blank:
            return set()
        with store.transaction():  # which converts an older format
            seed = store.config.seed
            baselines = {b.version for s in store.stages for b in store.in_stage(s.name).baselines}
        with closing(connect_to_write(folder / FILE_NAME)) as database:
            database.execute("BEGIN IMMEDIATE")
            with database:
                versions = _versions(database)
                _erase_games(database, erasure, seed)
                _erase_names(database, erasure)
            database.execute("VACUUM")  # or its free pages would still hold what was deleted
            return versions - _versions(database) - baselines


def _versions(database: sqlite3.Connection) -> set[str]:
    return {version for (version,) in database.execute("SELECT version FROM entrants")}


def _erase_games(database: sqlite3.Connection, erasure: Erasure, seed: str) -> None:
    graded = {name for (name,) in database.execute("SELECT name FROM stages WHERE kind=?", [GRADE])}
    rows = database.execute("SELECT id, bots, versions, stage FROM lineups").fetchall()
    for *row, stage in rows:
        lineup, is_graded = lineup_of(*row), stage.partition("\n")[0] in graded
        if erasure.bots.keys().isdisjoint(lineup.bots[:1] if is_graded else lineup.bots):
            continue
        batches = database.execute("SELECT * FROM batches WHERE lineup = ?", [lineup.id]).fetchall()
        delete(database, "batches", "lineup = ?", lineup.id)
        delete(database, "lineups", "id = ?", lineup.id)
        if is_graded and (name := erasure.bots[lineup.bots[0]]):
            bots = name, *lineup.bots[1:]
            new, _ = graded_lineup(stage_seed(seed, stage), bots, lineup.versions)
            insert(database, "lineups", new.id, stage, _json(bots), _json(new.versions))
            for number, run, _, *rest, _ in batches:
                insert(database, "batches", number, run, new.id, *rest)


def _erase_names(database: sqlite3.Connection, erasure: Erasure) -> None:
    def entrant(row: Row) -> Row | None:
        stage, *fields, log, is_current = row
        bot = erasure.entrant(Entrant(*fields))
        return [stage, *bot, log and erasure.text(log), is_current] if bot else None

    def ruling(row: Row) -> Row | None:
        *first, name, action, reason = row
        reason = reason and erasure.text(reason)
        return None if erasure.drops(name) else [*first, erasure.name(name), action, reason]

    def stage(row: Row) -> Row:
        name, kind, stored = row
        settings = json.loads(stored)
        if "finalists" in settings:  # it has no games there now, under any name
            finalists = settings["finalists"]
            settings["finalists"] = [one for one in finalists if one["name"] not in erasure.bots]
        return [name, kind, _json(erasure.data(settings))]

    def standings(row: Row) -> Row:
        return [*row[:-1], _json(erasure.data(json.loads(row[-1])))]

    def planned(row: Row) -> Row | None:
        return row if erasure.bots.keys().isdisjoint(json.loads(row[1])) else None

    _rewrite(database, "entrants", entrant)
    _rewrite(database, "rulings", ruling)
    _rewrite(database, "stages", stage)
    _rewrite(database, "standings", standings)
    _rewrite(database, "planned_lineups", planned)


def _rewrite(database: sqlite3.Connection, table: str, change: Callable[[Row], Row | None]) -> None:
    """All of its rows, since their order may matter."""
    rows = database.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()
    delete(database, table, "true")
    for *row, _ in rows:
        if (changed := change(row)) is not None:
            insert(database, table, *changed)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
