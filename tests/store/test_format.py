"""Each format_N/ was written by a release. It must open, whole, for ever: never regenerate it."""

import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from arena import api
from arena.store import claim_results
from arena.store.schema import FORMAT_VERSION
from tests.support import arena, arena_process, exported, leaderboard, slow

HERE = Path(__file__).parent
STORE = Path("results", "arena.sqlite")
# Migrates, but is killed when SQLite is about to run its Nth statement of that.
KILLED_MIGRATION = """
import itertools, os, pathlib, sys
from arena.store import claim_results
counts = itertools.count()
for number in map(int, sys.stdin):
    if not os.fork():
        with claim_results(pathlib.Path("results")) as store:
            store._database.execute("PRAGMA cache_size = 1")  # so that it writes before the commit
            store._database.set_trace_callback(
                lambda _: next(counts) == number and os.kill(os.getpid(), 9)
            )
            with store.transaction():
                pass
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


def copy_sample(number, folder):
    """Both samples were played by the bots and settings of the first."""
    for sample in ("format_1", f"format_{number}"):
        shutil.copytree(HERE / sample, folder, dirs_exist_ok=True)
    return folder


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def old(request, tmp_path):
    return copy_sample(request.param, tmp_path)


def expected_games(folder):
    return [json.loads(line) for line in (folder / "export.jsonl").read_text().splitlines()]


def format_of(folder):
    with closing(sqlite3.connect(folder / STORE)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def test_its_games_come_out_as_they_did_and_reading_changes_nothing(old):
    before, expected = (old / STORE).read_bytes(), expected_games(old)
    assert any(game["faults"] for game in expected)
    assert exported(old) == expected
    assert leaderboard(old)["games"] == len(expected)
    for command in ("verify --rerun bots", "games", "history", "publish site"):
        arena(*command.split(), cwd=old)
    left = {path.name for path in (old / "results").iterdir()}
    notes = {"replays.json"} if format_of(old) > 1 else set()
    assert left == {"arena.sqlite", *notes}
    assert (old / STORE).read_bytes() == before


def test_it_can_be_extended(old):
    board, runs = leaderboard(old), api.Results(old / "results").history()["runs"]
    assert "0 to play, 6 stored" in arena("tournament", cwd=old).stderr
    assert format_of(old) == FORMAT_VERSION
    assert (exported(old), leaderboard(old)) == (expected_games(old), board)
    assert "3 to play, 6 stored" in arena("tournament", "--deals", 3, cwd=old).stderr
    arena("verify", cwd=old)
    *earlier, _, last = api.Results(old / "results").history()["runs"]
    assert [run["games"] for run in (*earlier, last)] == [*(run["games"] for run in runs), 9]
    assert [bot["mu"] for bot in earlier[-1]["bots"]] == [bot["mu"] for bot in board["bots"]]


def test_a_refused_run_does_not_migrate(tmp_path):
    copy_sample(1, tmp_path)
    arena("tournament", "--move-time", 7, cwd=tmp_path, status=2)
    assert (tmp_path / STORE).read_bytes() == (HERE / "format_1" / STORE).read_bytes()


@pytest.mark.parametrize("stride", [7, slow(1)], ids=["some", "all"])
def test_a_migration_survives_kill_9_at_any_statement(tmp_path, stride):
    results, formats = tmp_path / "results", set()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", KILLED_MIGRATION], cwd=tmp_path, **pipes) as run:
        for statement in count(step=stride):
            copy_sample(1, tmp_path)
            print(statement, file=run.stdin, flush=True)
            if (status := int(run.stdout.readline())) != -signal.SIGKILL:
                break
            assert list(api.Results(results).games()) == expected_games(tmp_path)
            formats.add(format_of(tmp_path))
            with claim_results(results) as store, store.transaction():
                pass
            assert list(api.Results(results).games()) == expected_games(tmp_path)
    assert status == 0
    assert 1 in formats
    assert formats == {1, FORMAT_VERSION} or stride > 1  # which may step over the last few


def test_a_reader_goes_on_through_a_migration_and_a_run(tmp_path):
    copy_sample(1, tmp_path)
    games = api.Results(tmp_path / "results").games()
    first = next(games)
    arena_process("tournament", "--deals", 3, cwd=tmp_path)
    assert [first, *games] == expected_games(tmp_path)
