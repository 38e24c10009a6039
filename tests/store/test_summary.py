"""A run that starts from the last one's summary sees what a fresh reading of the store does."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from arena import api, cache
from arena.store import access, claim_results, open_results, summary, writer
from tests.publish.site.stores import make_results

NAMES = ["flaky", *"abcd"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(summary, "FEWEST_BATCHES", 1)
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    seen_by_a_run(folder := make_results(tmp_path / "results", NAMES, deals=2))
    return folder


@pytest.fixture
def checks(monkeypatch):
    made, check = [], access.check_rows
    monkeypatch.setattr(access, "check_rows", lambda database: made.append(check(database)))
    return made


def seen(results):
    spans = [(bots, sorted(spans)) for bots, spans in results.counting_deals()]
    return list(results.lineup_tallies()), spans


def seen_by_a_run(folder):
    with claim_results(folder) as store, store.transaction():
        return seen(store)


def seen_by_a_reader(folder):
    with open_results(folder) as results:
        return seen(results)


def test_an_untouched_store_is_neither_checked_nor_read_again(folder, checks, monkeypatch):
    expected = seen_by_a_reader(folder)
    checks.clear()
    monkeypatch.setattr(writer, "by_lineup", lambda tallies: [*tallies] and pytest.fail("read"))
    assert (seen_by_a_run(folder), checks) == (expected, [])
    assert len(expected[0]) == 10


def test_it_follows_bots_that_come_change_and_go_and_deals_that_grow(folder):
    for names, deals, changed in (
        ([*NAMES, "late"], 2, []),
        ([*NAMES, "late"], 3, ["c"]),
        (NAMES[1:], 3, []),
        (NAMES, 4, []),
    ):
        make_results(folder, names, deals=deals, changed=changed)
        assert summary.recall_summary(folder / "arena.sqlite")
        assert seen_by_a_run(folder) == seen_by_a_reader(folder)


def test_a_store_with_too_many_lineups_is_read_without_one(folder, monkeypatch):
    monkeypatch.setattr(writer, "MOST_LINEUPS", 9)
    make_results(folder, [*NAMES, "late"], deals=2)
    assert seen_by_a_run(folder) == seen_by_a_reader(folder)
    assert len(summary.recall_summary(folder / "arena.sqlite").lineups) == 10


def test_a_store_that_something_else_has_written_is_checked(folder):
    with closing(sqlite3.connect(folder / "arena.sqlite")) as database, database:
        database.execute("UPDATE batches SET deals = deals + 1 WHERE id = 1")
    with pytest.raises(api.ArenaError, match="is damaged"):
        seen_by_a_run(folder)


def test_so_is_one_that_was_put_back_from_a_backup(folder, checks):
    backup, before = shutil.copytree(folder, folder.with_name("backup")), seen_by_a_run(folder)
    make_results(folder, [*NAMES, "late"], deals=2)
    assert seen_by_a_run(folder) != before
    shutil.copy2(backup / "arena.sqlite", folder)
    assert (seen_by_a_run(folder), len(checks)) == (before, 1)


def test_a_damaged_summary_is_done_without(folder, checks):
    before = seen_by_a_run(folder)
    (note,) = (cache.cache_folder() / "notes").iterdir()
    note.write_bytes(note.read_bytes()[:-1] + b"?")
    assert (seen_by_a_run(folder), len(checks)) == (before, 1)
