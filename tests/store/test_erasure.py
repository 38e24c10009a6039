import json
import shutil

import pytest

from arena.settings import load_settings
from arena.submissions.owners import Owner
from arena.submissions.register import SERVER, ImportedBot, Register, Student, write_register
from arena.workflows.erasing import blotter, erase_from_event, erasure_of
from tests.support import BOTS, add_shipped, arena, leaderboard, tournament

QUILLA, YSOLDE = Student("s770011", "Quilla", ("Quilla",)), Student("s770022", "Ysolde")
TEAMS = {"Quilla": [QUILLA], "Quilla and co": [QUILLA, YSOLDE], "Ines": [Student("7703", "Ines")]}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A league, a final and grades."""
    root, register = tmp_path_factory.mktemp("played"), Register()
    add_shipped(root, "random.py")
    for name, students in TEAMS.items():
        (root / "bots" / name).mkdir()
        source = (BOTS / "rank_order.py").read_text()
        (root / "bots" / name / "bot.py").write_text(f"{source}\n# {len(name)}\n")
        owner = str(Owner(students, SERVER))
        register.bots.append(ImportedBot(name, SERVER, [], students, None, owner, None, False))
    write_register(root / "bots", register)
    (root / "arena.toml").write_text(
        'due = "2027-03-01"\n[grading.extensions]\ns770011 = "2027-03-04"'
    )
    tournament(root)
    arena("final", "bots", "--top", "3", "--margin", "20", cwd=root)
    arena("grade", "bots", "--deals", "4", "--against", "random", cwd=root)
    arena("publish", "site", "--anonymous", cwd=root)
    shutil.rmtree(root / "site")
    return root


def scores(root):
    sheet = json.loads(
        arena("leaderboard", "--stage", "grade", "--format", "json", cwd=root).stdout
    )
    return {bot["name"]: bot["score"] for bot in sheet["bots"]}


def test_a_person_is_erased_and_the_others_keep_their_grades(played, tmp_path):
    root = shutil.copytree(played, tmp_path / "event")
    before, ids = scores(root), ["Quilla", "s770011"]
    erasure = erasure_of(ids, {"Quilla": None, "Quilla and co": "Ysolde"}, blotter(ids), "s770022")
    (root / "arena.toml").write_text("")
    places = {name: root / name for name in ("bots", "results")}
    for _ in range(2):
        erase_from_event(load_settings(places, path=root / "arena.toml"), erasure)

    for path in root.rglob("*"):
        content = path.name.encode() + (path.read_bytes() if path.is_file() else b"")
        assert b"quilla" not in content.lower(), path
        assert b"s770011" not in content, path
    before.pop("Quilla")
    before["Ysolde"] = before.pop("Quilla and co")
    assert scores(root) == before
    assert b'"extensions":{"s770022":"2027-03-04"}' in (root / "results/arena.sqlite").read_bytes()
    assert len(list((root / "results" / "sources").iterdir())) == 3
    assert {bot["name"] for bot in leaderboard(root)["bots"]} == {"Ines", "Ysolde", "random"}
    for command in "verify", "history", "publish site --anonymous", "history --stage final":
        arena(*command.split(), cwd=root)


def test_a_longer_name_is_somebody_elses():
    blot = blotter(["Ada", "O'Neil (x)"], spared=["Ada 2", "Bo"])
    assert blot("Ada, Ada 2, Adam, O'Neil (x).") == "(erased), Ada 2, Adam, (erased)."
