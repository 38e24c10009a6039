"""A graded class, whose marks the organiser and the students read in their browsers."""

import base64
import csv
import io
import json
import re
import shutil
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.utils import timezone

from arena.web.accounts import create_account
from arena.web.event_settings import change_settings
from arena.web.memberships import move_to_team
from arena.web.models import Account, Action, Marksheet, Team, Upload
from arena.web.worker import supervisor
from tests.support import BOTS, arena, arena_process, wait_until
from tests.web.clients import configure, extend, first_event, team_of, text_of
from tests.web.worker.club import account, bot, checked, finished, new_club, settled, upload

pytestmark = pytest.mark.not_quick

SETTINGS = """points = 20
[grading]
late_penalty = 0.1
failed = 0.25
missing = 0
disqualified = 0
"""
# Ada and Abe are a team, Bob is a day late, Cy's bot is broken, and Di handed in nothing.
IDS = {"ada": "101", "abe": "102", "bob": "103", "cyd": "104", "dia": "105"}
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Palace (7)\nPoints Possible,,,,,20\n"
    + "".join(f"Student {name},{id},,{name}-login,A,\n" for name, id in IDS.items())
)


@pytest.fixture(scope="module")
def graded(empty_folder, tmp_path_factory):
    with new_club(empty_folder, tmp_path_factory.mktemp("marks") / "club", SETTINGS) as folder:
        create_account("boss", organiser=True)
        for name, id in IDS.items():
            Account.objects.filter(pk=account(name).pk).update(student_ids=[id])
        move_to_team(account("abe"), team_of(account("ada")))
        with supervisor.supervised():
            checked(upload("ada", (BOTS / "rank_order.py").read_text()))
            checked(upload("cyd", "1 / 0  # </pre><script>alert(1)</script>\n"))
            configure(deadline=timezone.now())
            checked(upload("bob", bot("# bob")))
            settled(folder)
            options = {"deals": 20, "against": ["random"]}
            job = finished(first_event().jobs.create(kind="grade", options=options))
            assert job.status == "done", job.error
            yield folder, f"/organiser/rounds/{job.pk}"


@pytest.fixture
def page(graded):
    """The round's address. The marks are released, and the settings are put back afterwards."""
    folder, page = graded
    before = (folder.root / "arena.toml").read_text()
    client("boss").post(f"{page}/release")
    yield page
    (folder.root / "arena.toml").write_text(before)
    Marksheet.objects.all().delete()


def client(name):
    browser = Client()
    browser.force_login(account(name))
    return browser


def change(*keys, to):
    change_settings(first_event().folder, {keys: to})


def fill(page, sheet=CANVAS, **fields):
    file = SimpleUploadedFile("marks.csv", sheet.encode())
    return client("boss").post(f"{page}/gradebook", {"file": file, **fields})


def cells(text):
    return {row[0].split()[-1]: row[-1] for row in [*csv.reader(io.StringIO(text))][2:]}


def feedback_link(name):
    return re.search(r'href="([^"]+/feedback)"', client(name).get("/my/mark").text)[1]


def agreed_marks(page):
    """The gradebook's, once the round's page and each student's are seen to say the same."""
    marks = cells(base64.b64decode(re.search(r'base64,([^"]+)', fill(page).text)[1]).decode())
    table = client("boss").get(page).text
    for name, mark in marks.items():
        assert re.search(rf"<bdi>{name}</bdi></th>\s*<td>{mark} of 20 points", table), name
        assert f'"mark">{mark} of 20 points' in client(name).get("/my/mark").text, name
    return {name: float(mark) for name, mark in marks.items()}


def test_the_marks_are_those_of_the_command_line(page, graded, tmp_path):
    change("grading", "scale", to=[[0, 0.5], [1, 1]])
    marks = agreed_marks(page)
    assert marks["ada"] == marks["abe"] > marks["bob"]
    assert (marks["cyd"], marks["dia"]) == (5, 0)
    notes = text_of(fill(page))
    assert re.search(r"Failed bots</h3>\s*<ul><li><bdi>row 6", notes)
    assert re.search(r"No graded hand-in</h3>\s*<ul><li><bdi>row 7", notes)
    assert Action.objects.filter(what__startswith="Filled in").count() == 1
    (tmp_path / "marks.csv").write_text(CANVAS)
    filled = arena("gradebook", tmp_path / "marks.csv", cwd=graded[0].root).stdout
    assert {name: float(mark) for name, mark in cells(filled).items()} == marks


def test_grading_again_on_the_command_line_keeps_a_rejected_hand_in(page, graded, tmp_path):
    marks, copy = agreed_marks(page), tmp_path / "copy"
    arena("backup", copy, cwd=graded[0].root)
    graded = json.loads(arena("grade", "bots", "--format", "json", cwd=copy).stdout)["bots"]
    assert {bot["name"] for bot in graded} == {"ada", "bob", "cyd"}  # and no shipped bot
    (tmp_path / "marks.csv").write_text(CANVAS)
    filled = arena("gradebook", tmp_path / "marks.csv", cwd=copy).stdout
    assert {name: float(mark) for name, mark in cells(filled).items()} == marks


def test_an_extension_a_scale_and_a_mark_by_hand_show_everywhere_at_once(page):
    change("grading", "scale", to=[[0, 1], [1, 1]])
    assert agreed_marks(page)["bob"] == 18
    assert "1 day late" in client("bob").get(feedback_link("bob")).text
    extend("bob", timezone.now() + timedelta(hours=1))
    extend("dia", timezone.now() + timedelta(hours=1))
    change("grading", "marks", to={"abe": 7.5, "dia-login": 3})  # which only the gradebook knows
    assert "dia-login" in client("boss").get(page).text
    assert agreed_marks(page) == {"ada": 20, "abe": 7.5, "bob": 20, "cyd": 5, "dia": 3}
    assert (
        "late" not in client("bob").get(feedback_link("bob")).text.partition('id="mark"')[2][:600]
    )
    for path in "/my/mark", feedback_link("ada"):
        assert "7.50" not in client("ada").get(path).text


def test_the_organiser_sets_a_mark_on_the_rounds_page_and_takes_it_back(page):
    def set_mark(mark):
        return client("boss").post(f"{page}/mark", {"student": account("abe").pk, "mark": mark})

    before = agreed_marks(page)
    change("grading", "marks", to={"abe": 1})
    for typed, points in ("17,5", 17.5), ("0", 0), ("", before["abe"]):
        set_mark(typed)
        assert agreed_marks(page) == before | {"abe": points}
    for typed in "-1", "50%", "=1+1":
        assert "must be a number of points" in set_mark(typed).text


def test_a_student_reads_only_their_own_and_only_while_it_is_released(page):
    link = feedback_link("ada")
    answer = client("bob").get(link)
    assert "<bdi>bob</bdi></h1>" in answer.text
    assert answer["Content-Security-Policy"].startswith("sandbox allow-scripts allow-downloads;")
    broken = client("cyd").get(link).text
    assert "ZeroDivisionError" in broken
    assert "<script>alert" not in broken
    assert [client(name).get(link).status_code for name in ("dia", "boss")] == [404, 404]
    assert Client().get(link).status_code == 302
    assert client("ada").post(f"{page}/release", {"withdraw": ""}).status_code == 403
    client("boss").post(f"{page}/release", {"withdraw": ""})
    assert client("ada").get(link).status_code == 404
    assert "has not released" in client("ada").get("/my/mark").text
    assert "Release the marks" in client("boss").get(page).text


def test_a_ruling_reaches_the_marks_the_feedback_and_the_podium(page, graded):
    def ruled(**form):
        client("boss").post(f"/organiser/teams/{team_of(account('ada')).pk}/ruling", form)

    final = finished(first_event().jobs.create(kind="final", options={"top": 2}))
    assert [one["name"] for one in final.result["ranking"]] == ["ada", "bob"]
    before, saved = agreed_marks(page), graded[0].root / "results/feedback/grade/ada.html"
    ruled(reason="copied it")
    assert agreed_marks(page) == before | {"ada": 0, "abe": 0}
    assert "Your bot is disqualified." in client("abe").get("/events/").text
    assert "copied it" in client("abe").get(feedback_link("abe")).text
    archive = zipfile.ZipFile(io.BytesIO(client("boss").get(f"{page}/feedback").content))
    assert b"copied it" in archive.read("grade/ada.html")
    wait_until(lambda: not first_event().jobs.rulings())
    assert "copied it" in saved.read_text()
    podium = client("boss").get(f"/organiser/rounds/{final.pk}").text
    assert re.findall(r'"row"><bdi>(\w+)', podium) == ["bob"]
    ruled(reinstate="")
    wait_until(lambda: not first_event().jobs.rulings())
    assert agreed_marks(page) == before


def test_a_later_upload_or_a_new_name_leaves_the_mark_as_it_was_graded(page):
    before = agreed_marks(page)
    team = team_of(account("ada"))
    late = Upload.objects.create(
        team=team,
        account=account("ada"),
        number=2,
        size=0,
        status="accepted",
        path=team.playing.path,
        version=team.playing.version,
    )
    Team.objects.filter(pk=team.pk).update(playing=late)
    assert agreed_marks(page) == before
    assert "Version 2 has not been graded" in client("abe").get("/my/mark").text
    assert "has not graded" in text_of(fill(page))
    Team.objects.filter(pk=team.pk).update(playing=team.playing, name="aces", key="aces")
    assert agreed_marks(page) == before
    Team.objects.filter(pk=team.pk).update(name="ada", key="ada")
    late.delete()


def test_the_scores_are_those_of_the_teams_members_as_they_are_now(page):
    def owners():
        rows = csv.DictReader(io.StringIO(client("boss").get(f"{page}/grades").text))
        return {row["name"]: re.findall(r"(\w+) \[", row["owner"]) for row in rows}

    ada, bob = (team_of(account(name)) for name in ("ada", "bob"))
    assert owners() == {"ada": ["ada", "abe"], "bob": ["bob"], "cyd": ["cyd"]}
    with transaction.atomic():  # so that the worker sees none of it
        move_to_team(account("abe"), bob)
        assert owners() == {"ada": ["ada"], "bob": ["abe", "bob"], "cyd": ["cyd"]}
        move_to_team(account("cyd"), ada)
        assert owners() == {"ada": ["ada", "cyd"], "bob": ["abe", "bob"], "cyd": []}
        transaction.set_rollback(True)


@pytest.mark.parametrize(
    ("sheet", "fields", "advice"),
    [
        (CANVAS.replace(",20", ",10"), {}, "under Settings"),
        (CANVAS, {"points": 10}, "under Settings"),
        ("Name,Login,One (1),Two (2)\nAda,101,,\n", {"column": "o"}, "the field Column"),
        ("Name,Login\nZed,999\n", {}, "under People"),
    ],
)
def test_a_refused_gradebook_names_a_page_and_no_flag(page, sheet, fields, advice):
    error = re.search(r'role="alert">([^<]+)', fill(page, sheet, **fields).text)[1]
    assert advice in error
    assert "--" not in error


def test_a_round_keeps_its_baselines_when_those_of_the_event_change(page):
    change("against", to=["rank_order"])
    job = finished(first_event().jobs.create(kind="grade"))
    assert job.status == "done", job.error
    assert "Scores against random" in client("boss").get(page).text


def test_an_upload_that_has_become_too_late_gives_way_to_the_one_before(page, graded, tmp_path):
    def grade_again():
        settled(graded[0])
        assert finished(first_event().jobs.create(kind="grade")).status == "done"
        return agreed_marks(page)

    before, first = agreed_marks(page), team_of(account("ada")).playing
    extend("ada", timezone.now() + timedelta(hours=1))
    second = checked(upload("ada", bot("# worse")))
    grade_again()
    assert f"version {second.number}</a>, handed in" in client("abe").get("/my/mark").text
    extend("ada", None)
    change("grading", "late_days", to=0)
    assert agreed_marks(page)["ada"] == 0
    assert "Version 1 has not been graded" in client("abe").get("/my/mark").text
    arena("backup", copy := tmp_path / "copy", cwd=graded[0].root)
    marks = grade_again()
    assert marks["ada"] == before["ada"]

    (sheet := tmp_path / "marks.csv").write_text(CANVAS)
    assert (
        "not been graded yet for: ada."
        in arena_process("gradebook", sheet, cwd=copy, status=2).stderr
    )
    arena_process("grade", "bots", cwd=copy)
    for folder in copy, graded[0].root:
        filled = arena_process("gradebook", sheet, cwd=folder).stdout
        assert {name: float(mark) for name, mark in cells(filled).items()} == marks
    Team.objects.filter(pk=first.team_id).update(playing=first)


def test_a_server_with_no_uploads_has_nothing_to_grade(empty_folder, tmp_path):
    root = shutil.copytree(empty_folder.root, tmp_path / "club")
    shutil.copy(BOTS / "random.py", root / "bots")
    assert "No team has a bot yet" in arena("grade", "bots", cwd=root, status=2).stderr
