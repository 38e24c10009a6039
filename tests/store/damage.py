"""Ways to change a store behind arena's back."""

import sqlite3
from contextlib import closing

from arena.store import schema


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
