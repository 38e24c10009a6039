"""A check with no sandbox gives the verdict that the sandbox would on a bot's use of files."""

import pytest

from arena import api
from tests.support import add_python_bot

SHELL_BOT = """
{}
while read -r line; do
  case $line in *'"id":'*) id=${{line#*'"id":'}}
    echo "{{\\"id\\":${{id%%,*}},\\"move\\":0}}";; esac
done
"""


@pytest.fixture(autouse=True, params=["", "portable"])
def backend(request, tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_SANDBOX_BACKEND", request.param)
    monkeypatch.chdir(tmp_path)


def check(bot):
    return api.check(bot, sandbox="off", games=1)


@pytest.mark.parametrize(
    ("code", "ok"),
    [
        ("open('debug.log', 'a')", False),
        ("os.makedirs('debug.log', exist_ok=True)", False),
        ("import sqlite3; sqlite3.connect('debug.log').execute('create table t (a)')", False),
        ("try: open('debug.log', 'w')\nexcept PermissionError: pass", True),
        ("import tempfile; tempfile.TemporaryFile(); open(os.devnull, 'w'); open(__file__)", True),
    ],
)
def test_a_python_bots_folder_is_read_only(tmp_path, code, ok):
    bot = add_python_bot(tmp_path, "mine", setup=code)
    api.compare(bot, "random", sandbox="off", max_games=2, jobs=1)  # which may leave the file
    for found in (check(bot), check(bot)):
        assert (found.ok, found.warnings) == (ok, [])
        assert ok or "debug.log" in found.reason


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (": >>debug.log", "It changed debug.log."),
        ("echo >scratch; rm scratch", "It changed its folder."),
        ('echo >"$TMPDIR/debug.log"', None),
    ],
)
def test_another_language_fails_if_it_changes_its_folder(tmp_path, code, words):
    (tmp_path / "mine.sh").write_text(SHELL_BOT.format(code))
    for found in (check("mine.sh"), check("mine.sh")):
        assert words in found.reason if words else found.ok


@pytest.mark.parametrize("mode", "rw")
def test_a_file_elsewhere_is_named(tmp_path, mode):
    (weights := tmp_path / "weights.json").write_text("[]")
    (warning,) = check(add_python_bot(tmp_path, "a", setup=f"open('{weights}', '{mode}')")).warnings
    assert "weights.json, which the sandbox will forbid" in warning
