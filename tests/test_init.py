"""`arena init`"""

import pytest

from arena.workflows.init import WORKFLOW_PATH
from tests.support import BOTS, arena


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_it_makes_a_club_and_a_second_time_changes_nothing(tmp_path):
    club = tmp_path / "new" / "café club"
    assert f"Next: arena tournament '{club}/bots'" in arena("init", club).stdout
    assert {path.name for path in club.iterdir()} == {"arena.toml", "bots"}
    shipped = {p: data for p, data in contents(BOTS).items() if not p.parts[0].startswith("_")}
    assert contents(club / "bots") == shipped

    (club / "arena.toml").rename(club / "Arena.toml")
    (club / "bots" / "random.py").rename(club / "bots" / "Random.zip")
    (club / "bots" / "lowest.c").write_text("mine")
    before = contents(club)
    assert "Made" not in arena("init", club).stdout
    assert contents(club) == before


@pytest.mark.parametrize("path", ["club", "club/bots", "club/arena.toml/file", "club/.github"])
def test_something_in_the_way_is_named_and_nothing_is_made(tmp_path, path):
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    said = arena("init", "club", "--github", cwd=tmp_path, status=2).stderr
    assert f"{path.removesuffix('/file')} is in the way" in said
    assert sorted(tmp_path.rglob("*")) == before


def test_the_folder_must_be_named(tmp_path):
    assert "arena init club" in arena("init", cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_club_that_adds_the_workflow_keeps_its_bots_as_they_are(tmp_path):
    arena("init", tmp_path)
    (tmp_path / "bots" / "random.py").unlink()
    before = contents(tmp_path)
    assert "ARENA_RESULTS_KEY" in arena("init", "--github", cwd=tmp_path).stdout
    added = contents(tmp_path).keys() - before.keys()
    assert set(map(str, added)) == {str(WORKFLOW_PATH), ".gitignore"}
