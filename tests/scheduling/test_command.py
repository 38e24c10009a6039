"""What `arena tournament` says, and what it refuses."""

import json
import os
import pty
import sqlite3
import subprocess
from contextlib import closing, suppress

import pytest

from tests.support import ARENA, SEED, add_python_bot, arena, leaderboard, tournament


@pytest.fixture
def club(tmp_path):
    add_python_bot(tmp_path, "one")
    add_python_bot(tmp_path, "two")
    return tmp_path


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def refused(folder, *args, status=2):
    before = snapshot(folder)
    done = arena(*args, cwd=folder, status=status)
    assert (done.stdout, snapshot(folder)) == ("", before)
    return done.stderr[done.stderr.index("Error: ") :]


def test_the_plan_comes_first_and_the_leaderboard_is_left_behind(club):
    done = tournament(club)
    for told in ("2: one, two", "6 to play", "standard, 2 seats", "Sandbox"):
        assert done.stderr.index(told) < done.stderr.index("Playing: 6 of 6 games")
    assert "\x1b" not in done.stderr
    assert "Warning" not in done.stderr
    assert SEED not in done.stderr + done.stdout
    results = club / "results"
    assert (results / "leaderboard.txt").read_text() == done.stdout
    assert json.loads((results / "leaderboard.json").read_text()) == leaderboard(club)
    assert (results / "arena.sqlite").stat().st_mode & 0o077 == 0
    assert not list(results.glob("arena.sqlite-*"))


def test_a_terminal_gets_a_bar(club):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "100"}
    command = [*ARENA, "tournament", "bots", "--deals=2"]
    with subprocess.Popen(
        command, cwd=club, stdout=subprocess.DEVNULL, stderr=theirs, env=environment
    ):
        os.close(theirs)
        shown = b""
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(4096):
                shown += chunk
    assert "━" in shown.decode()
    assert b"4/4 games" in shown


def test_a_short_seed_is_warned_of(club):
    assert "can be guessed" in tournament(club, seed="1").stderr


def test_a_run_of_hours_is_warned_of_before_it_starts(club):
    command = [*ARENA, "tournament", "bots", "--deals=900000000", "--jobs=1"]
    with subprocess.Popen(command, cwd=club, stderr=subprocess.PIPE, text=True) as run:
        try:
            line = next(line for line in run.stderr if line.startswith(("Warning", "Playing")))
        finally:
            run.kill()
    assert "will take about" in line


def test_a_broken_bot_is_listed_and_the_rest_play(club):
    add_python_bot(club, "broken", setup="import no_such_module")
    assert "no_such_module" in tournament(club).stderr
    last = leaderboard(club)["bots"][-1]
    assert (last["name"], last["status"], last["rank"]) == ("broken", "startup_failed", None)
    assert "no_such_module" in last["reason"]
    assert "/" not in last["reason"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--rules", "presure"], "Did you mean pressure? Choose from: standard, pressure"),
        (["--rule", "jumpin=true"], "Did you mean jump_in? Choose from: decks, jokers"),
        (["--rule", "jump_in"], "KEY=VALUE"),
        (["--rules", "pressure", "--rule", "jump_in=true"], "jump_in cannot work"),
        (["--seats", "3"], "needs 3 working bots"),
        (["--deals", "0"], "--deals must be a whole number"),
        (["--move-time", "nan"], "--move-time must be a number of seconds"),
        (["--sandbox", "maybe"], "auto or off"),
        (["--results", "bots/out"], "inside the bots folder"),
        (["--results", "bots"], "inside the bots folder"),
        (["--results", "arena.txt"], "not a folder"),
    ],
)
def test_wrong_flags(club, flags, words):
    (club / "arena.txt").touch()
    assert words in refused(club, "tournament", "bots", *flags)


def test_wrong_folders(club):
    (club / "empty").mkdir()
    assert "nowhere" in refused(club, "tournament", "nowhere")
    assert "empty" in refused(club, "tournament", "empty")
    assert "Name the folder" in refused(club, "tournament")
    for command in ("leaderboard", "export", "verify"):
        assert "holds no results" in refused(club, command)
    (club / "bots" / "One.js").write_text("")
    assert "One.js" in refused(club, "tournament", "bots")


def test_too_few_working_bots(club):
    add_python_bot(club, "two", setup="sys.exit(3)")
    assert "has 1" in refused(club, "tournament", "bots", "--results", "deep/down", status=1)


def test_other_settings_than_the_stored_ones(club):
    tournament(club)
    for flags, words in [
        (["--rule", "powers.7=lower"], "powers.7 was none and is now lower"),
        (["--rules", "pressure"], "jokers was true and is now false"),
        (["--move-time", "2"], "--move-time was 1.0 and is now 2.0"),
        (["--sandbox", "off"], "--sandbox was auto and is now off"),
        (["--seed", "another"], "the seed"),
    ]:
        message = refused(club, "tournament", "bots", *flags)
        assert words in message
        assert SEED not in message


def from_the_future(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 3")


def foreign(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE recipes (name)")


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (from_the_future, "newer arena"),
        (foreign, "other program"),
        (lambda path: path.write_bytes(b"not a database" * 100), "damaged"),
        (lambda path: os.truncate(path, 9000), "damaged"),
    ],
)
def test_a_store_that_cannot_be_read(club, harm, words):
    tournament(club)
    harm(club / "results" / "arena.sqlite")
    for command in (["tournament", "bots"], ["leaderboard"], ["export"], ["verify"]):
        assert words in refused(club, *command, status=1)
