"""The handout and the gradebook of a course whose game is not Palace."""

import re
import shlex
import shutil
import tomllib
from importlib import metadata

import pytest
from markdown_it import MarkdownIt

from arena.classroom.column import Column
from arena.classroom.handout import HANDOUT, handout_files, write_handout
from arena.classroom.roster import read_roster
from arena.settings import load_settings
from arena.templates import create_bot
from tests.publish.site.test_other_games import HOSTILE, HOSTILE_TITLE, PALACE_WORDS
from tests.support import arena


def handout(folder, settings):
    (folder / "arena.toml").write_text(settings)
    files = handout_files(load_settings({}, path=folder / "arena.toml"), "", ["random"], 10)
    list(write_handout(folder / "handout", files))
    return (folder / "handout" / HANDOUT).read_text("utf-8")


def test_a_student_can_follow_the_handout(tmp_path):
    shutil.copy(HOSTILE, tmp_path / "wild.py")
    settings = 'rules = "wild.py"\nseats = 3\nopening = 1\ngame_time = 5\n[rule]\nsize = 2\n'
    page, folder = handout(tmp_path, settings), tmp_path / "handout"
    shutil.copy(HOSTILE, folder / "wild.py")
    create_bot(folder / "starter", "python", generic=True)
    public = tomllib.loads((folder / "arena.toml").read_text())
    wanted = {"rules": "wild.py", "seats": 3, "opening": 1, "rule": ["size=2"]}
    assert wanted.items() <= public.items()
    assert not re.findall(PALACE_WORDS, page)
    start = page.partition("## Start")[2]
    commands = re.findall(r"(?m)(?:^|run `)arena ((?:config|check|compare) [^`#\n]*)", start)
    assert len(commands) == 4
    arena("check", "starter", cwd=folder, status=2)
    for command in commands:
        arena(*shlex.split(command), *["--max-games", 12] * ("compare" in command), cwd=folder)
    assert '"view":{"secret"' in (folder / "turns.jsonl").read_text()


def test_the_games_own_words_are_no_markup(tmp_path):
    shutil.copy(HOSTILE, tmp_path / "wild.py")
    page = MarkdownIt("commonmark").render(handout(tmp_path, 'rules = "wild.py"'))
    title = HOSTILE_TITLE.replace("<", "&lt;").replace(">", "&gt;")
    assert f"<h1>Write a bot that plays {title}</h1>" in page
    assert "<code>a&lt;b</code>" in page
    assert not re.search("<(script|img|i)\\b|\x1b", page)


def test_students_install_the_same_openspiel(tmp_path):
    pytest.importorskip("pyspiel")
    page = handout(tmp_path, 'rules = "openspiel:tic_tac_toe"')
    assert f"pip install open_spiel=={metadata.version('open_spiel')}\n" in page
    assert "--trust" not in page


def test_a_column_may_be_named_after_the_game(tmp_path):
    (tmp_path / "marks.csv").write_text("Email,Palace,Nim\nada@example.org,,\n")
    assert Column(read_roster(tmp_path / "marks.csv"), None, 20, "Nim").heading == "Nim"
