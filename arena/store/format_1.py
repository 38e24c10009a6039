"""The first format, which has one stage and no checksums: reading, checking and migrating it."""

import sqlite3
from contextlib import suppress
from math import comb
from pathlib import Path

import msgspec

from arena.errors import ArenaError
from arena.files import file_stem, note_own_file
from arena.games.replay import replay
from arena.store.audit import check_outcomes
from arena.store.reader import Results
from arena.store.schema import LEADERBOARD_FILES, REPORTS_FOLDER, Damage, create_tables, insert
from arena.store.seeds import commitment

# How each of today's tables is read from that format. It did not say which run played a batch, so
# all go to the last.
QUERIES = {
    "config": "SELECT seats, rules, limits, sandbox, seed, commitment FROM {0}event",
    "stages": "SELECT 'league' AS name, 'league' AS kind, '{{}}' AS settings",
    "runs": "SELECT rowid AS id, 'league' AS stage, started, arena_version, deals, lineups, "
    "planned_games FROM {0}runs",
    "standings": "SELECT 0 AS run, NULL AS finished, 0 AS games, '' AS bots WHERE 0",
    "entrants": "SELECT 'league' AS stage, name, version, author, status, reason, language, "
    "NULL AS entry, NULL AS owner, NULL AS added, build_log, current FROM {0}entrants",
    "rulings": "SELECT 0 AS id, '' AS made, '' AS stage, '' AS name, '' AS action, '' AS reason "
    "WHERE 0",
    "planned_lineups": "SELECT 'league' AS stage, bots FROM {0}planned_lineups",
    "lineups": "SELECT id, 'league' AS stage, bots, versions FROM {0}lineups",
    "batches": "SELECT rowid AS id, (SELECT max(rowid) FROM {0}runs) AS run, lineup, rotation, "
    "first_deal, deals, sandbox, places, stalled, faulted, spending, incidents, games "
    "FROM {0}batches",
}
_TABLES = ("event", "runs", "entrants", "planned_lineups", "lineups", "batches")
_STATUSES = ("ok", "unreadable", "toolchain_missing", "build_failed", "startup_failed")
_GAMES_REPLAYED = 500  # enough to show that the rules are the ones that the games were played by


def check(results: Results, database: sqlite3.Connection) -> None:
    """With no checksums, damage shows only where the file says something twice."""
    try:
        _check_config(results, database)
        _check_plan(results)
        _check_games(results)
    except (ArenaError, ValueError, TypeError, LookupError) as error:  # from nonsense in a column
        raise Damage(str(error)) from error


def adopt_files(folder: Path) -> None:
    """That release did not list the files that it wrote, so they are known by how they begin."""
    saved = [folder / name for name in LEADERBOARD_FILES.values()]
    for path in filter(Path.is_file, [*saved, *folder.glob(f"{REPORTS_FOLDER}/*.txt")]):
        text = path.read_bytes().decode("utf-8-sig", errors="replace")
        if path in saved:
            is_ours = text.startswith(("Rank  Range", '{\n  "games": ', "rank,name,author,status"))
        else:
            bot = text.partition("\n")[0].removeprefix("Bot".ljust(15))
            is_ours = path.stem == file_stem(bot) and "\nBuild log\n" in text
        if is_ours:
            note_own_file(folder, "" if path in saved else REPORTS_FOLDER, path.name)


def migrate(database: sqlite3.Connection) -> None:
    """In one transaction. Batches keep their ids, so that a reader can go on through it."""
    database.execute("BEGIN IMMEDIATE")
    with database:
        for table in _TABLES:
            database.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
        create_tables(database)
        for table, query in QUERIES.items():
            for row in database.execute(query.format("old_")):
                insert(database, table, *row)
        for table in reversed(_TABLES):
            database.execute(f"DROP TABLE old_{table}")
    with suppress(sqlite3.OperationalError):  # this only gives back the old tables' space
        database.execute("VACUUM")


def _check_config(results: Results, database: sqlite3.Connection) -> None:
    config = results.config
    if commitment(config.seed) != config.commitment:
        raise Damage("its seed does not match its commitment")
    rules, limits = map(
        msgspec.json.decode, database.execute("SELECT rules, limits FROM config").fetchone()
    )
    known_rules, known_limits = config.rules.to_dict(), msgspec.to_builtins(config.limits)
    if not (rules.items() <= known_rules.items() and limits.items() <= known_limits.items()):
        raise Damage("its rules or limits cannot be read")
    if config.sandbox not in ("auto", "off"):
        raise Damage("it does not say whether there was a sandbox")


def _check_plan(results: Results) -> None:
    entrants, run, sides = results.entrants, results.runs[-1], results.config.rules.sides
    if any(entrant.status not in _STATUSES for entrant in entrants):
        raise Damage("a bot's status makes no sense")
    playing = {entrant.name for entrant in entrants if entrant.status == "ok"}
    sample = results.planned_lineups()
    lineups = sum(map(playing.issuperset, sample)) if sample else comb(len(playing), sides)
    if lineups != run.lineups or sum(results.count_games(lineups, run.deals)) != run.planned_games:
        raise Damage("its bots and games are not those that its last run planned")


def _check_games(results: Results) -> None:
    known = {(entrant.name, entrant.version) for entrant in results.versions()}
    games = 0
    for lineup in results.lineups(everything=True):
        if not known.issuperset(zip(lineup.bots, lineup.versions, strict=True)):
            raise Damage(f"lineup {lineup.id} has a bot that was never entered")
        for batch in results.batches_of(lineup):
            records = batch.records()
            check_outcomes(batch, records)
            batch.incidents()
            if len(batch.spending()) != len(lineup.bots):
                raise Damage(f"lineup {lineup.id} has no times for its bots")
            for game in batch.games() if games < _GAMES_REPLAYED else ():
                list(replay(results.config.rules.new_game(), game.record, game.id))
            games += batch.deals
    if games != results.stored_games:
        raise Damage("some of its games belong to no lineup")
