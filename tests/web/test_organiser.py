"""The organiser's pages. test_hosting.py takes the same path in a browser, with a real worker."""

import html
import re
from datetime import UTC, datetime, timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from arena.submissions.register import ImportedBot, Register, write_register
from arena.web.models import Account, Action, Invitation, Job, Site, Team
from arena.web.server import _prepare_database
from arena.web.views.organiser import urlpatterns
from tests.web.clients import (
    PASSWORD,
    configure,
    first_event,
    give_roster,
    saved_rows,
    team_of,
    token_client,
    upload,
)

SETTINGS = {
    "title": "Cup",
    "visibility": "public",
    "time_zone": "UTC",
    "upload_quota": 100,
    "team_size": 4,
}
ROSTER = (
    "Name;Student ID;Email;Group\r\n"
    "Müller, Zoë;0017;zoe@example.org;\r\n"
    "Müller, Zoë;0018;zoe2@example.org;\r\n"
    "O'Neil, Sam;0019;sam@example.org;Red / Blue\r\n"
    "=cmd|x <b>;0020;x@example.org;red / blue\r\n"
    "tactician;0021;t@example.org;\r\n"
)


@pytest.fixture
def boss(log_in):
    return log_in("boss", organiser=True)


def post(client, route, *args, **data):
    return client.post(reverse(route, args=args), data, follow=True)


def errors(response):
    return " ".join(re.findall(r'role="alert">(.*?)</p>', html.unescape(response.text), re.DOTALL))


def logged():
    return list(Action.objects.order_by("pk").values_list("what", flat=True))


@pytest.mark.parametrize("method", ["get", "post"])
def test_no_page_answers_a_visitor_an_author_or_a_token(log_in, method):
    author, script = log_in("ada"), token_client(log_in("boss", organiser=True).account)
    upload(author)
    first_event().jobs.create(kind="grade", options={"stage": "grade"})
    for route in urlpatterns:
        path = reverse(route.name, kwargs=dict.fromkeys(route.pattern.converters, 1))
        assert getattr(author, method)(path).status_code == 403, path
        for visitor in (Client(), script):
            assert getattr(visitor, method)(path)["Location"].startswith("/login"), path
    assert not logged()


def test_every_change_needs_the_form_token(boss):
    forger = Client(enforce_csrf_checks=True)
    forger.force_login(boss.account)
    for route in urlpatterns:
        path = reverse(route.name, kwargs=dict.fromkeys(route.pattern.converters, 1))
        assert forger.post(path, SETTINGS).status_code == 403, path
        assert forger.get(path, SETTINGS).status_code in (200, 404, 405), path
    assert not logged()


def test_a_deadline_is_read_in_the_zone_that_comes_with_it(boss):
    paris = SETTINGS | {"time_zone": "Europe/Paris", "deadline": "2031-07-01T23:59"}
    page = post(boss, "settings", **paris)
    assert first_event().deadline == datetime(2031, 7, 1, 21, 59, tzinfo=UTC)
    assert 'value="2031-07-01T23:59"' in page.text
    assert "Set the deadline: 1 Jul 2031, 23:59 CEST." in logged()
    before = logged()
    post(boss, "settings", **paris)
    assert logged() == before
    post(boss, "settings", **paris | {"deadline": "", "initial-deadline": "2031-07-01 23:59"})
    assert (first_event().deadline, logged()[-1]) == (None, "Removed the deadline.")


@pytest.mark.parametrize(
    "wrong",
    [
        {"time_zone": "Europe/Paris", "deadline": "2031-03-30T02:30"},  # the clocks skip it
        {"deadline": "9999-12-31T23:59"},
        {"time_zone": "Asia/Tokyo", "deadline": "0001-01-01T00:00"},
        {"deadline": "Friday"},
        {"time_zone": "../../etc/passwd"},
        {"time_zone": "EST"},
        {"upload_quota": -1},
        {"team_size": 0},
        {"visibility": "secret"},
    ],
)
@pytest.mark.not_quick
def test_wrong_settings_change_nothing(boss, wrong):
    assert errors(post(boss, "settings", **SETTINGS | wrong))
    assert (first_event().title, logged()) == ("Palace", [])


def test_names_come_back_only_if_they_are_meant(boss):
    post(boss, "settings", **SETTINGS | {"visibility": "anonymous"})
    assert "if names are meant" in errors(post(boss, "settings", **SETTINGS))
    assert first_event().visibility == "anonymous"
    post(boss, "settings", **SETTINGS, real_names="on")
    assert first_event().visibility == "public"


def test_a_roster_closes_the_board_until_real_names_are_chosen(boss):
    post(boss, "people", names="guest")
    assert Client().get("/index.html").status_code == 200
    give_roster(boss, ROSTER)
    assert "Only members see the leaderboard" in Client().get("/").text
    for path in ("/index.html", "/leaderboard.json", "/badges/a.svg"):
        assert Client().get(path)["Location"].startswith("/login")
    assert "members-only" in logged()[1]
    assert "students' names" in errors(post(boss, "settings", **SETTINGS))
    post(boss, "settings", **SETTINGS, real_names="on")
    give_roster(boss, ROSTER + "Student A;0022;a@example.org;\r\n")
    assert Client().get("/index.html").status_code == 200


@pytest.mark.parametrize("source", ["roster", "canvas", "server"])
def test_a_class_that_is_there_at_the_start_closes_the_board(folder, boss, source):
    if source == "roster":
        Account.objects.update(student_ids=["7"])
    else:
        bot = ImportedBot("a", source, [], [], None, f"a [7] ({source})", None, False)
        write_register(folder.root / "bots", Register([bot]))
    _prepare_database("http://testserver")
    assert first_event().visibility == ("public" if source == "server" else "members")


def test_a_freeze_keeps_its_time_until_it_is_lifted(boss):
    assert "has passed" in errors(post(boss, "freeze", moment="2020-01-01T00:00"))
    post(boss, "freeze")
    frozen_at = first_event().frozen_at
    assert frozen_at <= timezone.now()
    post(boss, "freeze")
    assert first_event().frozen_at == frozen_at
    post(boss, "freeze", lift="")
    assert (first_event().frozen_at, len(logged())) == (None, 2)


def test_the_join_code_is_renewed_and_closed(boss):
    old = Site.get().join_code
    page = post(boss, "join-code")
    assert Site.get().join_code in page.text
    assert old not in page.text
    post(boss, "join-code", close="")
    assert Site.get().join_code == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_roster_gives_accounts_teams_and_links(boss, encoding):
    page = give_roster(boss, ROSTER, encoding)
    rows = saved_rows(page)
    assert [(row["name"], row["team"], row["id"]) for row in rows] == [
        ("Zoë Müller", "Zoë Müller", "0017"),
        ("Zoë Müller 2", "Zoë Müller 2", "0018"),
        ("Sam O'Neil", "Red Blue", "0019"),
        ("cmd x b", "Red Blue", "0020"),
        ("tactician 2", "tactician 2", "0021"),
    ]
    assert (rows[0]["email"], rows[3]["full_name"]) == ("zoe@example.org", "'=cmd|x <b>")
    assert page["Cache-Control"] == "no-store"
    assert Team.objects.count() == 5
    team = Team.objects.get(name="Red Blue")
    assert "x <b>" not in boss.get(reverse("manage-team", args=[team.pk])).text
    student = Client()
    student.post(rows[0]["link"], {"password": PASSWORD, "again": PASSWORD})
    assert student.get(reverse("my-bot")).status_code == 200


def test_a_longer_roster_adds_only_the_newcomers(boss):
    give_roster(boss, ROSTER)
    links = set(Invitation.objects.values_list("digest", flat=True))
    assert "has an account already" in give_roster(boss, ROSTER).text
    (late,) = saved_rows(
        give_roster(boss, f"{ROSTER}Late, Lee;0022;lee@example.org;Red / Blue\r\n")
    )
    assert (late["name"], late["team"]) == ("Lee Late", "Red Blue")
    assert links < set(Invitation.objects.values_list("digest", flat=True))


def test_one_bad_name_or_file_invites_nobody(boss):
    assert "“../x” cannot be a name" in errors(post(boss, "people", names="ada\r\n../x"))
    workbook = errors(give_roster(boss, "PK\x03\x04"))
    assert workbook.startswith("class.csv is a workbook")
    assert (Account.objects.count(), logged()) == (1, [])
    assert len(saved_rows(post(boss, "people", names="ada\r\n\r\n bob \r\n"))) == 2


def test_a_reset_link_sets_a_new_password(boss, log_in):
    ada = log_in("ada").account
    (row,) = saved_rows(post(boss, "new-link", ada.pk))
    Client().post(row["link"], {"password": "another long one", "again": "another long one"})
    ada.refresh_from_db()
    assert ada.check_password("another long one")
    assert logged() == ["Made a password reset for ada."]


def test_an_extension_lets_one_team_upload(boss, log_in):
    ada, bob = log_in("ada"), log_in("bob")
    configure(deadline=timezone.now() - timedelta(hours=1))
    early = post(boss, "extend", team_of(ada.account).pk, extension="2020-01-01T00:00")
    assert "after the deadline" in errors(early)
    post(boss, "extend", team_of(ada.account).pk, extension="2999-01-01T00:00")
    upload(ada)
    upload(bob)
    assert [team_of(one.account).uploads.count() for one in (ada, bob)] == [1, 0]


def test_a_disqualification_needs_a_reason_and_can_be_undone(boss, log_in):
    ada = log_in("ada")
    team = team_of(ada.account)
    assert errors(post(boss, "rule", team.pk, reason=" "))
    post(boss, "rule", team.pk, reason="<i>copied</i>\r\nfrom bob")
    assert "&lt;i&gt;copied&lt;/i&gt; from bob" in ada.get(reverse("my-bot")).text
    assert "&lt;i&gt;copied" in boss.get(reverse("log")).text
    post(boss, "rule", team.pk, reinstate="")
    upload(ada)
    assert team.uploads.count() == 1


def test_the_queue_leads_to_each_upload_and_its_source(boss, log_in):
    upload(log_in("ada"))
    page = boss.get(reverse("organiser")).text
    assert "not running" in page
    page = boss.get(re.search(r'href="(/organiser/uploads/\d+)"', page)[1]).text
    source = boss.get(re.search(r'href="([^"]+/source)"', page)[1])
    assert source.getvalue() == b"pass"
    assert source["Content-Disposition"].startswith("attachment")


def test_one_round_of_a_kind_at_a_time(boss):
    def start(finish_in=""):
        return post(boss, "start-final", **{"final-top": 2, "final-finish_in": finish_in})

    assert "such as 90s" in errors(start("soon"))
    start("5m")
    assert "under way" in errors(start())
    job = Job.objects.get()
    assert job.options == {"top": 2, "finish_in": "5m"}
    assert "cancelled" in post(boss, "cancel", job.pk).text
    assert not errors(start())
    assert logged()[:2] == [
        "Started the final for the top 2.",
        "Cancelled the final for the top 2.",
    ]
