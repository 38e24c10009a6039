"""`arena.api`, used as a script, a thread or a notebook would."""

import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena import api
from arena.palace import make_rules
from tests.support import SEED, add_python_bot, arena, exported, leaderboard, tournament


@pytest.fixture(autouse=True)
def club(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    add_python_bot(tmp_path, "one")
    add_python_bot(tmp_path, "two", "move = len(message.get('legal', 'x')) - 1")
    return tmp_path


def as_json(folder, *command, status=0):
    return json.loads(arena(*command, "--format", "json", cwd=folder, status=status).stdout)


def test_a_tournament_in_a_thread_is_the_commands_and_prints_nothing(club, capfd):
    news, handlers = [], list(map(signal.getsignal, signal.Signals))
    with ThreadPoolExecutor() as threads:
        settings = {"deals": 3, "seed": SEED, "on_progress": news.append}
        board = threads.submit(api.tournament, "bots", results=club / "ours", **settings).result()
    assert capfd.readouterr() == ("", "")
    assert list(map(signal.getsignal, signal.Signals)) == handlers
    assert str(board).split()[:3] == tournament(club).stdout.split()[:3]
    results = api.Results("ours")
    assert board.to_dict() == results.leaderboard().to_dict() == leaderboard(club)
    assert list(results.games()) == exported(club)
    assert results.history() == as_json(club, "history", "--results", "ours")
    playing = [(n.done, n.total, n.finished) for n in news if n.text == "Playing"]
    assert (playing[0], playing[-1]) == ((0, 6, False), (6, 6, True))


def test_a_script_needs_no_main_guard(club):
    script = "from arena import api\nprint(api.tournament('bots', deals=1).to_dict()['games'])"
    (club / "script.py").write_text(script)
    assert subprocess.check_output([sys.executable, "script.py"]) == b"2\n"


def test_bots_given_one_by_one_keep_their_names_and_owners():
    rules = make_rules("pressure", seats=3, powers={7: "lower"})
    bots = [("Zoë", "bots/one.py", "s001"), ("copy", "bots/one.py"), "bots/two.py"]
    api.tournament(bots, deals=1, rules=rules)
    results = api.Results()
    assert next(results.games())["rules"] == rules.to_dict()
    (run,) = results.history()["runs"]
    assert {bot["name"]: (bot["owner"], bot["entry"]) for bot in run["bots"]} == {
        "Zoë": ("s001", "one.py"),
        "copy": (None, "one.py"),
        "two": (None, "two.py"),
    }
    with pytest.raises(api.UsageError, match="Two bots are named"):
        api.tournament({"a": "bots/one.py", "A": "bots/two.py"})


def test_two_calls_at_once_on_one_folder_are_refused():
    inside, leave = threading.Event(), threading.Event()

    def hold(_):
        inside.set()
        leave.wait()

    with ThreadPoolExecutor() as threads:
        first = threads.submit(api.tournament, "bots", deals=1, on_progress=hold)
        try:
            assert inside.wait(120)
            with pytest.raises(api.ArenaError, match="Another tournament"):
                api.tournament("bots", deals=1)
        finally:
            leave.set()
    assert first.result().to_dict()["games"] == 2


def test_a_callback_can_stop_a_run_whose_standings_are_kept():
    def stop(news):
        if news.text == "Playing" and news.finished:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        api.tournament("bots", deals=2, jobs=1, on_progress=stop)
    api.tournament("bots", deals=2)
    runs = api.Results().history()["runs"]
    assert [(run["games"], bool(run["finished"])) for run in runs] == [(4, False), (4, True)]


def test_check(club, capfd):
    passed = api.check("bots/one.py", move_time=0.5)
    (club / "broken.py").write_text("def (")
    failed = api.check(club / "broken.py")
    assert capfd.readouterr() == ("", "")
    assert (passed.ok, passed.language, passed.entry) == (True, "python", "one.py")
    assert passed.to_dict() == as_json(club, "check", "bots/one.py", "--move-time", 0.5)
    assert "SyntaxError" in failed.reason
    assert failed.to_dict() == as_json(club, "check", "broken.py", status=1)


def test_compare_with_a_shipped_bot(club):
    result = api.compare("bots/two.py", "rank_order", seed=1, max_games=100)
    assert result.verdict == "b"
    flags = "--seed=1", "--max-games=100"
    assert result.to_dict() == as_json(club, "compare", "bots/two.py", "rank_order", *flags)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: api.tournament("bots", deal=3), "Did you mean deals"),
        (lambda: api.tournament("bots", deals="many"), "whole number"),
        (lambda: api.tournament([]), "needs 2 working bots"),
        (lambda: api.tournament([("a",)]), "name, path"),
        (lambda: api.check("nowhere"), "no file or folder"),
        (lambda: api.compare("tactican", "random"), "Did you mean tactician"),
        (lambda: api.compare("random", "random", margin="wide"), "margin"),
        (lambda: api.Results("nowhere"), "holds no results"),
    ],
)
def test_mistakes(call, words):
    with pytest.raises(api.UsageError, match=words):
        call()
