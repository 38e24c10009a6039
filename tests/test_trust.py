"""Settings that came with a hand-in run no program, and an organiser's own still count."""

import json
import os
from pathlib import Path

import pytest

from arena import api
from arena.settings import load_settings
from arena.trust import trust
from tests.support import BOTS, arena, arena_process

BOT = (BOTS / "rank_order.py").read_text()
GUARDED = 'sandbox = "off"\ncluster = "tcp://127.0.0.1:1"\nmove_time = 3\n[languages.c]\ntool = "x"'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


def put(*names, text=BOT):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def counts(bots=None, *named):
    settings = load_settings({}, bots and Path(bots), named=map(Path, named))
    assert settings.limits.move_time == 3
    found = settings.sandbox, settings.cluster, bool(settings.languages), bool(settings.distrust)
    assert found in [("off", "tcp://127.0.0.1:1", True, False), ("auto", None, False, True)]
    return not settings.distrust


@pytest.mark.parametrize(
    ("files", "bots", "named", "expected"),
    [
        ("bots/a.py", "bots", [], True),
        ("bots/a.py", None, [], True),
        ("bots/a.py grade.sh", None, ["bots/a.py", "../elsewhere.py"], True),
        ("entries/a.py", "entries", [], True),
        ("bots/a.py new/a.py", "bots", ["new"], True),
        ("a.py", None, [], False),
        ("a.py", None, ["a.py"], False),
        ("a.py", ".", [], False),
        ("a.py", "..", [], False),
        ("src/a.py", None, ["src"], False),
        ("src/a.py", "../bots", ["src"], False),
        ("bots/a.py src/a.py", None, ["."], False),
        ("bots/a.py src/a.py", None, ["src"], False),
        ("bots/a.py src/a.py", None, ["bots"], False),
        ("bots/a.py src/a.py", ".", [], False),
        ("bots/a.py Main.java", "bots", [], False),
        ("bots/a.py bot.toml", None, [], False),
        ("bots/a.py ../_imported.json", "bots", [], False),
    ],
)
def test_whose_file_counts(files, bots, named, expected):
    put(*files.split())
    put("arena.toml", text=GUARDED)
    assert counts(bots, *named) == expected
    trust(Path())
    assert counts(bots, *named)


def test_a_hand_in_cannot_call_its_own_source_the_bots_folder():
    put("src/a.py")
    put("arena.toml", text=f'bots = "src"\n{GUARDED}')
    assert not counts(None, "src/a.py")
    os.symlink("src", "bots")
    assert not counts(None, "src/a.py")


def test_a_hand_in_among_an_events_bots_is_no_event(monkeypatch):
    put("arena.toml", "bots/student/arena.toml", "bots/student/bots/a.py", text=GUARDED)
    monkeypatch.chdir("bots/student")
    assert not counts("bots")


def test_an_opponent_is_left_out_only_where_it_would_run_unconfined():
    put("old/a.py")
    put("arena.toml", text='opponent = "old"\nagainst = "tactician"\nsandbox = "auto"')
    assert load_settings({}).opponent == ("old",)
    unconfined = load_settings({"sandbox": "off"})
    assert (unconfined.opponent, unconfined.against) == ((), ("tactician",))


@pytest.fixture
def canary(tmp_path):
    """The current folder becomes a hand-in whose settings would make this file."""
    put("solver.py", "src/solver.py")
    command = json.dumps(["touch", str(tmp_path / "canary")])
    put("arena.toml", text=f"[languages.python]\nlocate = {command}")
    return tmp_path / "canary"


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("check solver.py --games 1", 0),
        ("check src --games 1", 0),
        ("compare solver.py random --max-games 2", 0),
        ("play src", 0),
        ("submit src --to ../bots", 0),
        ("tournament .", 2),
        ("similar .", 2),
    ],
)
def test_no_command_runs_a_hand_ins_program(canary, command, status):
    said = arena(*command.split(), input="quit\n", status=status).stderr
    assert "cannot set languages" in said
    assert not canary.exists()


def test_nor_does_the_api_or_a_check_from_outside(canary, monkeypatch):
    Path("bots").mkdir()
    api.play(["src", "random"])
    api.compare("DEPTH=1 src", "random", max_games=2, jobs=1)
    with pytest.raises(api.UsageError, match="config --trust"):
        api.tournament(["src", BOTS / "random.py"])
    monkeypatch.chdir("..")
    assert api.check("here/src/solver.py", games=1).ok
    assert not canary.exists()


def test_the_remedy_works_as_printed(canary):
    said = arena("check", "src", "--games", 1).stderr
    arena(*said.partition("run this once: arena ")[2].splitlines()[0].split())
    arena_process("check", "src", "--games", 1)
    assert canary.exists()


def test_python_m_arena_imports_nothing_from_the_current_folder():
    put("click.py", "random.py", "msgspec.py", text="open('canary', 'w')")
    arena_process("compare", "rank_order", "tactician", "--max-games", 2)
    assert not os.path.exists("canary")
