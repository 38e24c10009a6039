import shutil

import pytest

from arena.store import open_results
from tests.support import SEED, add_python_bot, add_shipped, arena, exported, tournament


@pytest.mark.slow
def test_a_final_on_a_cluster_plays_the_games_of_a_local_one(dask, tmp_path):
    add_shipped(tmp_path, "tactician.py")
    add_python_bot(tmp_path, "plain")
    tournament(tmp_path, deals=1)
    shutil.copytree(tmp_path / "results", tmp_path / "local")
    dask.start_scheduler()
    dask.start_worker()
    final = "final", "bots", "--top", 1, "--margin", 20
    there = arena(*final, "--cluster", dask.address, cwd=tmp_path)
    assert there.stdout == arena(*final, "--results", "local", cwd=tmp_path).stdout
    games = exported(tmp_path, "--stage", "final")
    assert games
    assert games == exported(tmp_path, "--stage", "final", "--results", "local")


@pytest.mark.slow
def test_grading_on_a_cluster_gives_the_local_grades_with_no_process_for_the_baseline(
    dask, tmp_path
):
    add_python_bot(tmp_path, "plain")
    dask.start_scheduler()
    dask.start_worker()
    grade = "grade", "bots", "--deals", 3, "--seed", SEED
    there = arena(*grade, "--cluster", dask.address, cwd=tmp_path)
    assert there.stdout == arena(*grade, "--results", "local", cwd=tmp_path).stdout
    with open_results(tmp_path / "results", "grade") as results:
        assert {tuple(u.processes for u in one.usage) for one in results.tallies()} == {(1, 0)}
