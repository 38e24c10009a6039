"""A ruling takes a bot out of every count, and undoing it restores them all."""

import json

import pytest

from arena import api
from arena.errors import UsageError
from arena.standings.grades import compute_grades
from tests.support import SEED, arena


def league(course, **flags):
    return api.tournament(course.bots, seed=SEED, deals=1, jobs=1, **flags).to_dict()


def saved(course):
    return json.loads((course.results / "leaderboard.json").read_text())


@pytest.mark.parametrize("seats", [2, 3])
def test_a_barred_bot_leaves_the_league_whatever_it_hands_in(course, seats):
    names = ["ada", "bob", "cheat", "dan"][: seats + 1]
    for name in names:
        course.add(name, comment=name)
    before = league(course, seats=seats)
    course.rule("CHEAT", "disqualified", "copied")
    board = saved(course)
    assert board == api.Results(course.results).leaderboard().to_dict()
    assert board["games"] == board["planned_games"] == seats
    assert (board["bots"][-1]["name"], board["bots"][-1]["status"]) == ("cheat", "disqualified")
    assert course.verify().has_saved_leaderboard
    course.rule("cheat", "reinstated")
    assert saved(course) == before

    course.rule("cheat", "excluded", "late", stage="league")
    course.add("cheat", comment="another version")
    assert league(course, seats=seats)["games"] == seats
    assert course.verify().games == before["games"]  # so it has played nothing more


def test_a_ruling_holds_in_later_stages_and_can_be_lifted_in_one(course):
    course.add("ada")
    course.add("cheat", comment="copy")
    before = course.grade(deals=1)
    course.rule("cheat", "disqualified", "copied <b>ada</b>")
    assert "copied &lt;b&gt;ada" in course.page("cheat")
    assert "1 of 1" in course.page("ada")
    course.add("cheat", "oops(")
    for stage in ("grade", "hw2"):
        grade = course.grade(deals=1, stage=stage)["cheat"]
        assert (grade.status, grade.score, grade.games) == ("disqualified", None, 0)
    with pytest.raises(UsageError, match="barred from this stage"):
        course.grade(regrade=["cheat"])

    course.rule("cheat", "reinstated", stage="grade")
    assert course.grade() == before
    assert course.grade(stage="hw2")["cheat"].status == "disqualified"
    course.rule("cheat", "reinstated")
    with course.stage("hw2") as results:
        assert compute_grades(results)[-1].status == "unfinished"
    assert course.grade(stage="hw2")["cheat"].status == "build_failed"


def test_the_command_records_lists_and_refuses(course):
    with pytest.raises(UsageError, match="holds no results"):
        course.rule("ada", "excluded", "why")
    course.add("ada")
    course.add("bob", comment="b")
    league(course)
    for arguments, message in [
        (("ada", "excluded", " "), "Say why"),
        (("eda", "excluded", "why"), "Did you mean ada"),
        (("ada", "excluded", "why", "hw9"), "Unknown stage"),
        (("ada", "reinstated"), "is not barred"),
    ]:
        with pytest.raises(UsageError, match=message):
            course.rule(*arguments)
    arena("exclude", "ada", "--disqualify", "--reason", "a private matter")
    arena("publish", "site")
    site = b"".join(p.read_bytes() for p in (course.folder / "site").rglob("*") if p.is_file())
    assert b"disqualified" in site
    assert b"a private matter" not in site
    arena("exclude", "ada", "--undo")
    listed = json.loads(arena("exclude", "--format", "json").stdout)["rulings"]
    assert [(r["name"], r["action"], r["reason"]) for r in listed] == [
        ("ada", "disqualified", "a private matter"),
        ("ada", "reinstated", None),
    ]
