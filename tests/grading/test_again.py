"""Grades and pages are worked out again only where they change, and are as a first run's."""

import json
import shutil
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import jinja2
import pytest

from arena.feedback.grade_pages import _Pages
from arena.standings import grades
from arena.store import access, summary
from arena.workflows.assignment import leave_feedback
from arena.workflows.progress import Reporter
from tests.grading.course import Course
from tests.publish.site.stores import files_of
from tests.support import arena

CRASH = "assert message.get('id', 0) < 5"
ALL = {"crasher", "loser", "plain", "unbuilt"}


@pytest.fixture
def graded(course):
    course.add("crasher", CRASH)
    course.add("loser", "move = len(message.get('legal', 'x')) - 1")
    course.add("plain")
    course.add("unbuilt", "oops(")
    course.grade(deals=2)
    return course


@contextmanager
def making(course, pages, read=()):
    """The block must draw just these pages, and read the games of just those bots."""

    def spy(owner, name):
        return mock.patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))

    with (
        spy(jinja2.Template, "render") as drawn,
        spy(_Pages, "_play") as played,
        spy(grades, "_grade") as scored,
    ):
        yield
    assert {call.args[1]["bot"].name for call in drawn.call_args_list} == set(pages)
    for calls in played.call_args_list, scored.call_args_list:
        assert {call.args[1].name for call in calls} == set(read)

    # Nothing is remembered of results in another place.
    copy = Course(course.folder / "copy")
    shutil.copytree(course.results, copy.results, ignore=shutil.ignore_patterns("feedback"))
    with copy.stage() as stage:
        leave_feedback(stage, Reporter())
    assert files_of(course.results / "feedback") == files_of(copy.results / "feedback")
    shutil.rmtree(copy.folder)


def test_follows_hand_ins_deals_and_rulings(graded):
    with making(graded, []):
        graded.grade()
    with making(graded, ["unbuilt"], ["unbuilt"]):
        graded.rule("unbuilt", "excluded", "late")
    with making(graded, ALL, ["plain"]):  # each page says how many bots have a rank
        graded.rule("plain", "excluded", "copied")
    with making(graded, {*ALL, "late"}, ["late"]):
        graded.add("late", CRASH, comment="late")
        graded.grade()
    with making(graded, ["late"], ["late"]):
        graded.add("late", CRASH, comment="changed")
        graded.grade(["late"])
    with making(graded, ["crasher", "loser", "late"], ["crasher", "loser", "late"]):
        graded.grade(deals=3)


def test_follows_marks_and_pseudonyms(graded):
    Path("book.csv").write_text("Name,HW1\nplain,\nloser,\n")
    settings = 'bots = "bots"\ncolumn = "HW1"\npoints = 20\n[grading]\n'
    for pages, grading in [
        (ALL - {"unbuilt"}, ""),
        (ALL - {"unbuilt"}, "scale = [[0, 0.5], [1, 1]]"),
        (["plain"], "scale = [[0, 0.5], [1, 1]]\nmarks = {plain = 17.5}"),
    ]:
        with making(graded, pages):
            Path("arena.toml").write_text(settings + grading)
            arena("gradebook", "book.csv")
    with making(graded, ALL):
        graded.grade(anonymous=True)
    with making(graded, ["loser"]):
        key = graded.results / "pseudonyms.json"
        key.write_text(json.dumps(json.loads(key.read_text()) | {"loser": "Renamed"}))
        graded.grade()


def test_writes_a_deleted_page_again_and_spares_an_edited_one(graded):
    path = graded.results / "feedback/grade/crasher.html"
    with making(graded, ["crasher"]):
        path.unlink()
        graded.grade()
    for text in "", "Well done":
        path.write_text(text)
        graded.grade()
        assert f"{path} is not arena's" in graded.said
        assert path.read_text() == text


def test_verify_does_not_go_by_what_is_remembered(graded):
    with mock.patch.object(grades, "_grade", wraps=grades._grade) as scored:
        graded.verify()
    assert scored.call_count == len(ALL)


def test_a_large_store_is_checked_again_only_if_it_was_touched(graded, monkeypatch):
    monkeypatch.setattr(summary, "FEWEST_BATCHES", 1)
    graded.grade()
    with mock.patch.object(access, "check_pages") as check:
        graded.grade()
        assert not check.called
        (graded.results / "arena.sqlite").touch()
        graded.grade()
        assert check.call_count == 1
