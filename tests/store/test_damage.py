"""Damaged results are never shown, and never added to."""

import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from arena import api
from arena.store import claim_results, open_results
from tests.publish.site.stores import make_results, stored_games
from tests.store.damage import forge_a_move
from tests.support import arena, slow

FORMAT_1 = Path(__file__).with_name("format_1")
FORMAT_2 = Path(__file__).with_name("format_2")


def all_that_shows(folder, free_text):
    with open_results(folder) as stored:
        config = stored.config
    results = api.Results(folder)
    games = list(results.games())
    if free_text:
        return config, results.leaderboard().to_dict(), games, results.history()
    for game in games:  # format 1 holds these just once
        del game["rules"]["stall_limit"]
    return config.seed, results.leaderboard().to_dict(), games


@pytest.mark.not_quick
@pytest.mark.parametrize("sample", [FORMAT_1, FORMAT_2], ids=lambda path: path.name)
@pytest.mark.parametrize("flips", [60, slow(400)])
def test_a_flipped_bit_is_noticed_or_changes_nothing(tmp_path, sample, flips):
    sound = (sample / "results" / "arena.sqlite").read_bytes()
    path = tmp_path / "arena.sqlite"
    path.write_bytes(sound)
    expected = all_that_shows(tmp_path, sample is FORMAT_2)
    dice, noticed = random.Random(0), 0
    for place in dice.sample([place for place, byte in enumerate(sound) if byte], flips):
        damaged = bytearray(sound)
        damaged[place] ^= 1 << dice.randrange(8)
        path.write_bytes(damaged)
        try:
            assert all_that_shows(tmp_path, sample is FORMAT_2) == expected, place
        except api.ArenaError:
            noticed += 1
            with pytest.raises(api.ArenaError), claim_results(tmp_path):
                pass
        assert path.read_bytes() == damaged
    assert noticed > flips / 2


@pytest.mark.parametrize(
    ("sample", "statement"),
    [
        (FORMAT_1, "UPDATE event SET seed = 'another'"),
        (FORMAT_2, "UPDATE config SET seed = 'another'"),
        (FORMAT_2, "DELETE FROM batches WHERE id = 1"),
    ],
)
def test_every_command_refuses_damaged_results(tmp_path, sample, statement):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    path = shutil.copy(sample / "results" / "arena.sqlite", tmp_path / "results")
    game = next(iter(stored_games(tmp_path / "results")))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)
    before = Path(path).read_bytes()
    commands = "tournament --deals=3", "leaderboard", "history", f"replay {game} --transcript=0"
    for command in commands:
        done = arena(*command.split(), cwd=tmp_path, status=1)
        assert ("is damaged" in done.stderr, done.stdout) == (True, "")
    assert Path(path).read_bytes() == before


def test_a_forged_move_gives_no_traceback(tmp_path):
    results = make_results(tmp_path / "results", "ab", deals=1)
    game = forge_a_move(results)
    for command in (["replay", game.id], ["replay", game.id, "--transcript=0"], ["export"]):
        assert "move 6 of round 1" in arena(*command, cwd=tmp_path, status=1).stderr


@pytest.fixture
def large(tmp_path, monkeypatch):
    """A store that counts as large, and the ids of its first game and its last."""
    monkeypatch.setattr("arena.store.access.FEWEST_BATCHES", 1)
    first, *_, last = stored_games(make_results(tmp_path / "results", "abc", deals=2))
    return first, last


def change(folder, statement, *values):
    with closing(sqlite3.connect(folder / "results/arena.sqlite")) as database, database:
        assert database.execute(statement, values).rowcount


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE batches SET places = x'01010101' WHERE lineup = ?",
        "UPDATE lineups SET bots = upper(bots) WHERE id = ?",
    ],
)
def test_a_glance_at_a_large_store_checks_what_it_reads(tmp_path, large, statement):
    first, last = large
    sound = arena("replay", first, cwd=tmp_path).stdout
    change(tmp_path, statement, last.partition("-")[0])
    assert arena("replay", first, cwd=tmp_path).stdout == sound
    for command in ["replay", last], ["games", "--limit", 0], ["leaderboard"]:
        assert "is damaged" in arena(*command, cwd=tmp_path, status=1).stderr


@pytest.mark.parametrize(
    "statement", ["DELETE FROM batches WHERE id = 2", "UPDATE runs SET deals = 9"]
)
def test_a_glance_notices_a_lost_batch_and_checks_the_small_tables(tmp_path, large, statement):
    change(tmp_path, statement)
    for command in ["replay", large[0]], ["games"], ["history"]:
        assert "is damaged" in arena(*command, cwd=tmp_path, status=1).stderr
