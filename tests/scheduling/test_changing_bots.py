"""The ladder that a server runs, here on a folder of bots alone."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

from arena.settings import load_settings
from arena.standings import compute_standings, provisional
from arena.store import open_results
from arena.store.model import DISQUALIFIED, Ruling
from arena.workflows import watched_bots
from arena.workflows.ladder import open_ladder
from arena.workflows.progress import Reporter
from tests.support import SEED, add_python_bot, arena, exported, tournament, wait_until

_PRUNE = """
from arena import cache
from arena.submissions import store
store({"new.py": b""})
cache.prune()
"""


def catch_up(ladder, on_pause=lambda: None):
    wait_until(lambda: ladder.update() or ladder.up_to_date)
    ladder.play(on_pause)


def kill_game_workers():
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if child.cmdline()[-2:] == ["tournament", "worker"]:
                child.send_signal(signal.SIGKILL)


def test_a_change_costs_only_its_own_work_and_gives_a_tournaments_games(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    prepared, prepare = [], watched_bots.prepare
    monkeypatch.setattr(
        watched_bots, "prepare", lambda bot, *rest: prepared.append(bot.name) or prepare(bot, *rest)
    )
    for name in "abc":
        add_python_bot(tmp_path, name, setup=f"# {name}")
    flags = {"seats": 3, "deals": 2, "seed": SEED, "jobs": 1, "results": tmp_path / "results"}
    news = []
    with open_ladder(load_settings(flags, tmp_path / "bots"), Reporter(news.append)) as ladder:
        catch_up(ladder)
        add_python_bot(tmp_path, "a", setup="# changed")
        add_python_bot(tmp_path, "d", setup="time.sleep(0.1)")
        catch_up(ladder, lambda: news or kill_game_workers())
        assert sorted(prepared) == ["a", "a", "b", "c", "d"]
        assert "will be played again" in news[0].text

        env = os.environ | {"ARENA_CACHE_SIZE": "0"}
        subprocess.run([sys.executable, "-c", _PRUNE], env=env, check=True)
        builds = sorted(path.read_text() for path in tmp_path.glob("cache/builds/*/bot/?.py"))
        assert builds == sorted(path.read_text() for path in tmp_path.glob("bots/?.py"))
        ladder.conclude()

    arena("verify", cwd=tmp_path)
    tournament(tmp_path, "--seats", 3, "--results", "again", deals=2)
    assert len(games := exported(tmp_path)) == 4 * 3 * 2
    assert games == exported(tmp_path, "--results", "again")


def test_a_field_beyond_its_allowance_comes_to_rest_whatever_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(provisional, "_OPPONENTS", 1)
    monkeypatch.setattr(provisional, "_USUAL_DEALS", 1)
    for name in "abcde":
        add_python_bot(tmp_path, name, setup=f"# {name}")
    flags = {"deals": 20, "seed": SEED, "jobs": 1, "results": tmp_path / "results"}
    settings = load_settings(flags, tmp_path / "bots")

    def require_rest(bots):
        with open_results(settings.results) as results:
            standings = compute_standings(results)
            assert len(standings.rated) == bots
            assert 0 < standings.games == standings.planned_games < bots * (bots - 1) * 20

    with open_ladder(settings, Reporter(lambda _: None)) as ladder:
        catch_up(ladder, ladder.update)
        require_rest(5)
        assert ladder.rule([Ruling("2027-01-01T00:00:00+00:00", None, "a", DISQUALIFIED, "copied")])
        add_python_bot(tmp_path, "b", setup="# changed")
        catch_up(ladder, ladder.update)
        require_rest(4)
        ladder.conclude()
    with open_ladder(settings, Reporter(lambda _: None)) as ladder:
        wait_until(lambda: ladder.update() or ladder.up_to_date)
        assert not ladder.games_left
    arena("verify", cwd=tmp_path)
