"""Asking for matches. test_author.py has one played."""

import pytest
from django.utils import timezone

from arena.web.models import Job, Team, Upload
from arena.web.views import games, versions
from tests.web.clients import text_of, upload


@pytest.fixture
def ada(log_in):
    ada = log_in("ada")
    for _ in range(3):
        upload(ada)
    Upload.objects.filter(number__lt=3).update(status="accepted")
    return ada


def ask(client, version="2", opponent="version:1"):
    return client.post("/my/matches/new", {"version": version, "opponent": opponent})


@pytest.mark.parametrize(
    "form",
    [
        {"version": "3"},
        {"version": ""},
        *({"opponent": bad} for bad in ["version:3", "version:x", "bot:ada", "bot:../ada", "1"]),
    ],
    ids=str,
)
def test_only_accepted_versions_and_listed_bots_can_play(ada, form):
    assert ask(ada, **form).status_code == 400
    assert not Job.objects.exists()


def test_a_team_has_one_match_at_a_time_and_only_so_many_a_day(ada, monkeypatch):
    monkeypatch.setattr(games, "MATCHES_A_DAY", 2)
    assert "Version 2 against <bdi>version 1" in text_of(ada.get(ask(ada).url))
    assert "not over yet" in text_of(ask(ada))
    Job.objects.update(status="failed")
    assert ask(ada).status_code == 302
    Job.objects.update(status="failed")
    assert "2 matches in 24 hours" in text_of(ask(ada))
    Job.objects.update(created=timezone.now() - games.QUOTA_PERIOD)
    assert ask(ada).status_code == 302


def test_a_disqualified_team_gets_no_match(ada):
    Team.objects.get().rule("Copied")
    assert ask(ada).status_code == 403


@pytest.mark.parametrize("value", ["", "0", "-1", "x", "²", "9" * 5000, "%00"], ids=lambda v: v[:4])
def test_a_strange_query_still_gives_a_page(ada, value):
    for page in ("", "games", "matches"):
        query = f"page={value}&version={value}&opponent={value}"
        assert ada.get(f"/my/{page}?{query}").status_code == 200


@pytest.mark.parametrize(
    ("low", "high", "words"),
    [(0.294, 0.435, "The opponent is the stronger"), (0.45, 0.6, "cannot tell the two apart")],
)
def test_a_stored_match_gets_the_verdict_of_its_interval(ada, low, high, words):
    page = ask(ada).url
    result = {"verdict": "undecided", "score": (low + high) / 2, "low": low, "high": high}
    Job.objects.update(status="done", result=result | {"own_fault": "", "games": 198})
    assert words in text_of(ada.get(page))


@pytest.mark.parametrize(("asked", "shown"), [("0", 1), ("-1", 1), ("x", 1), ("2", 2), ("99", 3)])
def test_a_page_out_of_range_gives_the_nearest(ada, monkeypatch, asked, shown):
    monkeypatch.setattr(versions, "LISTED_VERSIONS", 1)
    assert f"Page {shown} of 3" in ada.get(f"/my/?page={asked}").text
