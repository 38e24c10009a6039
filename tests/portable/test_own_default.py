"""Who can turn the sandbox off, on a system that has one."""

import pytest

from arena import api
from arena.settings import load_settings, own_sandbox
from arena.trust import user_file
from tests.portable.scenarios import commands
from tests.support import add_python_bot

IS_OFF = "the sandbox is off"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    monkeypatch.chdir(tmp_path)


def warnings_of(function, *arguments, **settings):
    news = []
    function(*arguments, on_progress=news.append, **settings)
    return " ".join(map(str, news))


def test_it_reaches_the_api_but_no_tournament(tmp_path):
    a, b = (add_python_bot(tmp_path, name) for name in "ab")
    commands([["config", "--sandbox", "OFF"]])
    assert IS_OFF in warnings_of(api.check, a, games=1)
    assert IS_OFF in warnings_of(api.compare, a, b, max_games=2, jobs=1)
    assert IS_OFF in warnings_of(api.play, [a, b])
    assert IS_OFF not in warnings_of(api.check, a, games=1, sandbox="auto")
    assert IS_OFF not in warnings_of(api.tournament, "bots", deals=1, jobs=1)
    assert load_settings({}).sandbox == "auto"
    commands([["config", "--sandbox", "auto"]])
    assert IS_OFF not in warnings_of(api.check, a, games=1)


def test_a_bots_own_folder_cannot_turn_it_off(tmp_path, monkeypatch):
    folder = add_python_bot(tmp_path, "main").parent
    (folder / "arena").mkdir()
    for name in ("arena.toml", "user.toml", "arena/user.toml"):
        (folder / name).write_text('sandbox = "off"')
    monkeypatch.chdir(folder)
    monkeypatch.setenv("XDG_CONFIG_HOME", ".")
    monkeypatch.setenv("HOME", str(tmp_path))
    said = warnings_of(api.check, ".", games=1)
    assert "cannot set sandbox" in said
    assert IS_OFF not in said
    assert IS_OFF in warnings_of(api.check, ".", games=1, sandbox="off")


@pytest.mark.parametrize(
    "saved", [b'\xef\xbb\xbfSandbox = "Off"\r\n', 'sandbox="off"'.encode("utf-16")]
)
def test_the_file_as_an_editor_saves_it(saved):
    user_file().parent.mkdir(parents=True)
    user_file().write_bytes(saved)
    assert own_sandbox() == "off"


@pytest.mark.parametrize("saved", ["sandbox = false", "move_time = 3", "sandbox = off"])
def test_a_wrong_file_is_named_and_can_be_replaced(saved):
    user_file().parent.mkdir(parents=True)
    user_file().write_text(saved)
    wrong, mended = commands([["check", "random"], ["config", "--sandbox", "auto"]])
    assert (wrong[0], str(user_file()) in wrong[2], mended[0]) == (2, True, 0)
