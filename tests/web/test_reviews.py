"""Asking for reviews, and who reads them. worker/test_reviews.py has them played."""

import os
import zlib

import pytest
from django.utils import timezone

from arena.web import uploads
from arena.web.erasing import erase_person
from arena.web.events import create_event
from arena.web.memberships import move_to_team, work_alone
from arena.web.models import Job, Upload
from tests.web.clients import configure, first_event, team_of, text_of, upload

BUTTON = "Why does it lose?"
RESULT = {
    "faults": {"summary": "It faulted.", "first": "<b>stderr</b>"},
    "summary": "It scores 30%.",
    "findings": [{"title": "Laying more", "gain": "+9 points (4 to 14)", "advice": "Lay all."}],
    "notes": [],
}


@pytest.fixture
def ada(log_in):
    ada = log_in("ada")
    for _ in range(3):
        upload(ada)
    Upload.objects.filter(number__lt=3).update(status="accepted")
    return ada


def ask(client, number=1):
    return client.post(f"/my/versions/{number}/review/new")


def read(client, page="1/review"):
    return text_of(client.get(f"/my/versions/{page}"))


def finish(page=b"THE PAGE"):
    Job.objects.last().move_to("done", result=RESULT, page=zlib.compress(page))


def test_only_a_version_that_can_play_has_the_button(ada):
    assert [BUTTON in read(ada, number) for number in (1, 2, 3)] == [True, True, False]
    assert [ask(ada, number).status_code for number in (3, 4)] == [400, 404]
    team_of(ada.account).rule("Copied")
    assert (BUTTON in read(ada, 1), ask(ada).status_code) == (False, 403)
    assert not Job.objects.reviews().exists()


def test_a_team_has_one_at_a_time_and_only_so_many_a_day(ada):
    configure(review_quota=2)
    assert ask(ada).url == ask(ada).url == "/my/versions/1/review"
    assert "version 1 is not over yet" in text_of(ask(ada, 2))
    Job.objects.get().move_to("failed", error="It broke.", is_free=True)
    assert "It broke. It does not count against your quota" in read(ada)
    for _ in range(2):
        assert ask(ada).status_code == 302
        finish()
    assert ask(ada, 2).status_code == 429
    assert "2 reviews in 24 hours. The next is free on" in read(ada)
    Job.objects.update(created=timezone.now() - uploads.QUOTA_PERIOD)
    assert ask(ada).status_code == 302


def test_changing_team_does_not_renew_the_quota(ada, log_in):
    configure(review_quota=1)
    move_to_team(log_in("bob").account, team_of(ada.account))
    ask(ada)
    finish()
    work_alone(ada.account, first_event())
    upload(ada)
    Upload.objects.update(status="accepted")
    assert ask(ada).status_code == 429


def test_the_result_is_for_the_team_alone_and_outlasts_a_failure(ada, log_in):
    bob, eve, boss = log_in("bob"), log_in("eve"), log_in("boss", organiser=True)
    move_to_team(bob.account, team_of(ada.account))
    upload(eve)
    ask(ada)
    finish()
    ask(bob)
    Job.objects.last().move_to("failed", error="It broke.")
    shown = bob.get("/my/versions/1/review").text
    order = [shown.index(one) for one in ("It broke", "&lt;b&gt;stderr", "Laying more")]
    assert order == sorted(order)
    page = bob.get("/my/versions/1/review/page")
    assert page.text == "THE PAGE"
    assert page["Content-Security-Policy"].startswith("sandbox allow-scripts allow-downloads;")
    work_alone(bob.account, first_event())
    for other in bob, eve, boss:
        assert other.get("/my/versions/1/review/page").status_code == 404
        assert "Laying more" not in read(other)


def test_the_organiser_sees_the_queue_and_can_turn_reviews_off(ada, log_in):
    eve, boss = log_in("eve"), log_in("boss", organiser=True)
    upload(eve)
    Upload.objects.update(status="accepted")
    ask(ada, 2)
    finish()
    ask(eve)
    ask(ada)
    assert ("next in the queue" in read(eve), "2nd in the queue" in read(ada)) == (True, True)
    assert "A review of <bdi>eve" in boss.get("/organiser/").text

    form = {"title": "Cup", "visibility": "public", "time_zone": "UTC", "review_quota": 0}
    assert boss.post("/organiser/settings", form).status_code == 302
    assert "The organiser turned reviews off" in read(ada)
    assert (BUTTON in read(ada, 3), ask(ada, 3).status_code) == (False, 403)
    assert "Laying more" in read(ada, "2/review")
    assert "Ask again" not in read(ada, "2/review")
    assert create_event("hw2", {}).review_quota == 0


def test_a_game_with_no_coach_has_no_button(ada, monkeypatch):
    monkeypatch.setattr(type(first_event().settings.rules), "coaches", ())
    assert (BUTTON in read(ada, 1), ask(ada).status_code) == (False, 403)


def test_its_page_counts_as_disk_and_goes_with_the_version(ada):
    team = team_of(ada.account)
    before = uploads.disk_used(team)
    ask(ada)
    assert ada.post("/my/versions/1/delete").status_code == 400
    finish(os.urandom(50_000))
    assert 50_000 < uploads.disk_used(team) - before < 51_000
    assert ada.post("/my/versions/1/delete").status_code == 302
    assert ada.get("/my/versions/1/review/page").status_code == 404
    assert "Laying more" not in read(ada)
    assert ask(ada).status_code == 400


@pytest.mark.parametrize("is_shared", [False, True])
def test_erasing_a_person_erases_their_teams_reviews(own_cache, ada, log_in, is_shared):
    if is_shared:
        move_to_team(log_in("bob").account, team_of(ada.account))
    upload(eve := log_in("eve"))
    Upload.objects.update(status="accepted")
    for client in ada, eve:
        ask(client)
        finish()
    erase_person(ada.account)
    assert Job.objects.get().upload.team.name == "eve"
