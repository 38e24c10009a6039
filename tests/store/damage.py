"""Ways to change a store behind arena's back."""

import sqlite3
import zlib
from contextlib import closing

import msgspec

from arena.store import schema
from tests.publish.site.stores import stored_games


def forge(results, statement, *values):
    """Run SQL on a store, and then mend its checksums as a forger would. Returns the first row."""
    with closing(sqlite3.connect(results / "arena.sqlite")) as database, database:
        first = database.execute(statement, values).fetchone()
        for table in schema.TABLES:
            rows = database.execute(f"SELECT * FROM {table}").fetchall()
            database.execute(f"DELETE FROM {table}")
            for *row, _ in rows:
                schema.insert(database, table, *row)
        sums = " + ".join(f"(SELECT total(checksum) FROM {table})" for table in schema.TABLES)
        database.execute(f"UPDATE total SET checksums = {sums}")
    return first


def forge_a_move(results):
    """In a store of one deal, make move 6 of the first game illegal. Returns that game."""
    game = next(iter(stored_games(results).values()))
    game.rounds[0].moves[5] = 999
    packed = zlib.compress(msgspec.msgpack.encode([game.record]))
    forge(results, "UPDATE batches SET games = ? WHERE rotation = 0", packed)
    return game
