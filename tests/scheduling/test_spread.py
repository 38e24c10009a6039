"""An audit or an export on several cores is the same as on one."""

import os

import pytest

from arena.scheduling import spread
from tests.other_games.games import nim, two_bots
from tests.publish.site.stores import make_results
from tests.store.damage import forge_a_move
from tests.support import arena, tournament


@pytest.fixture(autouse=True)
def _workers_at_once(monkeypatch):
    monkeypatch.setattr(spread, "ALONE_SECONDS", -1)


def test_the_work_is_shared_among_so_many_processes_and_comes_in_order():
    assert list(spread.spread(abs, range(0, -300, -1), 3)) == list(range(300))
    pids = set(spread.spread(os.readlink, ["/proc/self"] * 9, 3))
    assert len(pids) == 3
    assert str(os.getpid()) in pids


def test_this_process_runs_only_so_far_ahead_of_a_worker():
    tasks = iter(range(1000))
    results = spread.spread(abs, tasks, 2)
    assert next(results) == 0
    results.close()
    assert next(tasks) < 30


@pytest.mark.parametrize("sound", [1, 3])  # the first two go to the worker
def test_an_error_comes_after_the_results_before_it(sound):
    results = spread.spread(int, ["1"] * sound + ["x", "y", "4"], 2)
    assert [next(results) for _ in range(sound)] == [1] * sound
    with pytest.raises(ValueError, match="'x'"):
        next(results)


@pytest.mark.parametrize("game", [[], ["--rules", "nim.py"]])
def test_the_commands_give_the_same(tmp_path, game):
    nim(tmp_path)
    two_bots(tmp_path)
    tournament(tmp_path, *game)
    for command in ["export"], ["export", "--format", "csv"], ["verify"]:
        one, two = (arena(*command, *game, "--jobs", n, cwd=tmp_path).stdout for n in (1, 2))
        assert one == two != ""


def test_a_forged_move_is_found_by_a_worker(tmp_path):
    results = make_results(tmp_path / "results", "ab", deals=1)
    forge_a_move(results)
    for command in "verify", "export":
        assert "move 6 of round 1" in arena(command, "--jobs", 2, cwd=tmp_path, status=1).stderr
