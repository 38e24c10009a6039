import shutil

import pytest

from tests.support import add_python_bot, add_shipped, arena, exported, tournament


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
