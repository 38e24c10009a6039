"""Several events on one server, without their workers. test_term.py has real ones."""

import re
import shutil
import tomllib
from datetime import UTC, datetime, timedelta

import pytest
from django.test import Client
from django.utils import timezone

from arena.web.events import create_event
from arena.web.models import Account, Event, Upload
from tests.support import ROOT, arena
from tests.web.clients import configure, extend, first_event, text_of, token_client, upload
from tests.web.test_organiser import errors

EVENTS = "/api/v1/events"


@pytest.fixture
def boss(log_in):
    return log_in("boss", organiser=True)


@pytest.fixture
def make(boss):
    script = token_client(boss.account)
    return lambda name="hw2", **more: script.post(
        EVENTS, {"name": name, **more}, "application/json"
    )


def written(folder, name="hw2"):
    return tomllib.loads(folder.event(name).settings_file.read_text())


def fields_of(page):
    """What a browser would send of the page's inputs, as they were shown."""
    inputs = re.findall(
        r'<input type="(?!checkbox)[^"]+" name="([^"]+)"(?: value="([^"]*)")?', page
    )
    chosen = re.findall(r'(?s)<select name="(\w+)".*?value="([^"]*)" selected', page)
    ticked = re.findall(r'type="checkbox" name="(\w+)" value="([^"]*)"[^>]* checked', page)
    areas = re.findall(r'(?s)<textarea name="(\w+)"[^>]*>\n(.*?)</textarea>', page)
    return dict([*inputs, *chosen, *ticked, *areas]) | {"csrfmiddlewaretoken": []}


def test_each_event_has_its_own_uploads_and_the_old_routes_mean_the_first(folder, log_in, make):
    ada = log_in("ada")
    script = token_client(ada.account)
    assert make(settings={"Seats": 3}).status_code == 201
    assert written(folder)["seats"] == Event.objects.get(name="hw2").settings.rules.seats == 3
    listed = script.get(EVENTS).json()["events"]
    assert [(one["name"], one["open"]) for one in listed] == [("main", True), ("hw2", True)]

    sent = upload(script, {"second.py": b"2"}, f"{EVENTS}/hw2/submissions").json()
    upload(script, {"first.py": b"1"}, "/api/v1/submissions")
    found = script.get(f"/api/v1/submissions/{sent['id']}").json()
    assert (found["event"], found["number"], found["position"]) == ("hw2", 1, 1)
    assert ada.get("/events/hw2/my/versions/1/source").getvalue() == b"2"
    assert ada.get("/my/versions/1/source").getvalue() == b"1"
    assert upload(ada, path="/events/hw2/my/upload")["Location"] == "/events/hw2/my/versions/2"
    assert script.get(f"{EVENTS}/hw2/leaderboard").json()["bots"] == []
    assert script.get(f"{EVENTS}/hw3/leaderboard").status_code == 404
    assert script.post(EVENTS, {"name": "mine"}, "application/json").status_code == 403


@pytest.mark.not_quick
def test_no_link_leads_out_of_an_event_unawares(boss, make):
    make()
    upload(boss, path="/events/hw2/my/upload")
    pages = "my/ my/games my/matches my/report my/versions/1 handout/ account/ organiser/"
    for page in [*pages.split(), *(f"organiser/{one}" for one in ("people", "settings", "rounds"))]:
        links = re.findall('(?:href|action)="(/[^"]*)', boss.get(f"/events/hw2/{page}").text)
        assert [link for link in links if not link.startswith(("/events/", "/static/"))] == []
        assert "/events/hw2/my/" in links
    assert boss.get("/events/hw2")["Location"] == "/events/hw2/"
    assert boss.get("/events/hw2/my")["Location"] == "/events/hw2/my/"
    assert boss.get("/organiser/uploads/1").status_code == 404


@pytest.mark.parametrize(
    "settings",
    [
        {"sandbox": "off"},
        {" SANDBOX": "off"},
        {"languages": {"python": {"run": "/bin/sh"}}},
        {"cluster": "tcp://127.0.0.1:1"},
        {"bots": "/"},
        {"results": "../../results"},
        {"roster": "class.csv"},
        {"also": ["x"]},
        {"against": ["../../bots/ada"]},
        {"opponent": "./x.py"},
        {"rules": "../own.py"},
        {"rules": "own.py"},
        {"rules": "games/../own.py"},
        {"rules": ["own.py"]},
        {"rules": "openspiel:efg_game"},
        {"rules": "openspiel:nim(filename=x)"},
        {"seats": 1},
        {"seats": [None]},
        {"seed": "\ud800"},
        {"due": "soon"},
        {"grading": {"scale": 3}},
        {"grading": {"late_days": -1}},
        {"rule": {"no_such": 1}},
        {"typo": 1},
        "seats=3",
    ],
    ids=ascii,
)
def test_settings_that_are_wrong_or_the_owners_make_nothing(folder, make, settings):
    (folder.root / "own.py").write_text("raise SystemExit")
    answer = make(settings=settings)
    assert answer.status_code == 400
    assert str(folder.root) not in answer.json()["error"]
    assert (Event.objects.count(), list(folder.root.glob("events/*"))) == (1, [])


def test_a_servers_commands_work_in_the_folder_of_an_event(folder, make, tmp_path):
    make()
    arena("backup", tmp_path / "copy", cwd=folder.event("hw2").root)
    assert (tmp_path / "copy/events/hw2/arena.toml").exists()


def test_a_name_is_a_safe_and_free_one(make):
    assert make("HW2").json()["name"] == "hw2"
    for name in ("hw2", "main", "", "..", "a/b", ".x", "é", "x" * 41):
        assert make(name).status_code == 400, name


@pytest.mark.not_quick
def test_a_game_file_is_the_owners_and_the_event_keeps_a_copy(folder, make):
    (folder.root / "games").mkdir()
    shutil.copy(ROOT / "examples/games/kuhn.py", folder.root / "games")
    (folder.root / "games/broken.py").write_text("import os; os._exit(1)")
    assert "cannot be played" in make(settings={"rules": "broken.py"}).json()["error"]
    refused = make(settings={"rules": "kuhn.py", "against": "tactician"})
    assert "tactician cannot play" in refused.json()["error"]
    assert make(settings={"rules": "kuhn.py"}).status_code == 201
    (folder.root / "games/kuhn.py").unlink()
    assert make("hw3", like="hw2").status_code == 201
    assert Event.objects.get(name="hw3").settings.rules.file == folder.events / "hw3/kuhn.py"


def test_like_the_last_one_keeps_all_but_its_times_and_seed(folder, boss, log_in, make):
    with folder.event().settings_file.open("a") as file:
        file.write("jobs = 1\nmemory = 100\nport = 1234\n")
    grading = {"late_penalty": 0.1, "scale": [[0.1, 0], [0.7, 1]], "marks": {"ada": 3}}
    settings = {"seats": 3, "rule": {"jump_in": True}, "seed": "x", "due": "2020-01-01"}
    make("hw1", settings=settings | {"grading": grading, "against": "random"})
    form = fields_of(boss.get("/organiser/new-event").text)
    form |= {"name": "hw2", "title": "Second", "move_time": 2, "deadline": "2031-01-01T12:00"}
    assert boss.post("/organiser/new-event?like=hw1", form)["Location"] == "/events/hw2/organiser/"
    assert written(folder) == {
        "bots": "bots",
        "results": "results",
        "jobs": 1,
        "seats": 3,
        "against": ["random"],
        "rule": {"jump_in": True},
        "move_time": 2,
        "due": "2031-01-01 12:00 UTC",
        "grading": {"late_penalty": 0.1, "scale": [[0.1, 0], [0.7, 1]]},
    }
    other = form | {"name": "hw3", "rules": "pressure", "rule": "", "seats": "", "late_penalty": ""}
    boss.post("/organiser/new-event?like=hw1", other)
    third = Event.objects.get(name="hw3")
    assert (third.settings.rules.as_typed(), third.marking.late.penalty) == (("pressure", {}), 0)
    assert "named hw3 already" in errors(boss.post("/organiser/new-event?like=hw1", other))


def test_a_new_events_teams_follow_the_groups_and_then_the_earlier_event(log_in):
    ada, bob, cy, _ = map(log_in, ("ada", "bob", "cy", "dee"))
    for one in (bob, cy):
        one.post("/account/team", {"team_code": ada.account.team_in(first_event()).code})
    Account.objects.filter(name__in=["cy", "dee"]).update(group="Otters")

    def teams(name, like=None, **fields):
        made = create_event(name, {}, like, **fields).teams.order_by("key")
        return {team.name: [one.name for one in team.members.order_by("key")] for team in made}

    assert teams("a", first_event()) == {"ada": ["ada", "bob"], "Otters": ["cy", "dee"]}
    assert teams("b") == {"ada": ["ada"], "bob": ["bob"], "Otters": ["cy", "dee"]}
    assert len(teams("c", first_event(), team_size=1)) == 4


def test_an_event_is_the_organisers_alone_until_it_opens(boss, log_in, make):
    ada = log_in("ada")
    script = token_client(ada.account)
    make(title="SECRET", opens="2199-01-01 00:00")
    for visitor in (ada, Client()):
        for path in ("", "login", "handout/", "my/"):
            answer = visitor.get(f"/events/hw2/{path}")
            assert (answer.status_code, "SECRET" in answer.text) == (404, False)
        assert "SECRET" not in visitor.get("/events/").text
    assert "hw2" not in script.get(EVENTS).text
    assert upload(script, path=f"{EVENTS}/hw2/submissions").status_code == 404
    invited = boss.post("/events/hw2/organiser/people", {"names": "bob"}).text
    assert (
        "You log in as" in Client().get(re.search(r"http://\S+/invitation/[\w-]+", invited)[0]).text
    )
    assert "Uploads open on" in boss.get("/events/hw2/my/").text
    Event.objects.update(opens=timezone.now())
    assert "SECRET" in ada.get("/events/").text
    Event.objects.update(visibility="members")
    assert "SECRET" not in Client().get("/events/").text


@pytest.mark.parametrize(
    ("policy", "days"),
    [
        ("", 0),
        ("late_days = 2", 2),
        ("late_penalty = 0.25", 3),  # the fourth would earn nothing
        ("late_penalty = 0.3", 3),
        ("late_penalty = 1", 0),
        ("late_penalty = 0.1\nlate_days = 1", 1),
    ],
)
def test_uploads_end_when_late_work_would_earn_nothing(folder, policy, days):
    folder.event().settings_file.write_text(f'due = "2021-01-01 12:00 UTC"\n[grading]\n{policy}')
    last = first_event().marking.late.last_moment()
    assert last == datetime(2021, 1, 1 + days, 12, tzinfo=UTC)


def test_a_late_upload_is_told_its_cost_and_a_closed_event_names_the_open_one(folder, log_in, make):
    ada = log_in("ada")
    script = token_client(ada.account)
    folder.event().settings_file.write_text("[grading]\nlate_penalty = 0.1\nlate_days = 2")
    configure(deadline=timezone.now() - timedelta(hours=30))
    cost = "2 days late, which costs 20% of the points"
    assert cost in ada.get("/my/").text
    upload(ada)
    assert cost in script.get("/api/v1/submissions/1").json()["warnings"][0]
    extend("ada", timezone.now() + timedelta(1))
    assert "late" not in script.get("/api/v1/submissions/1").text

    extend("ada", None)
    configure(deadline=timezone.now() - timedelta(3))
    make()
    refusal = upload(script, path="/api/v1/submissions").json()["error"]
    assert re.match("The last day for late work passed.*/events/hw2/$", refusal)
    assert [one["open"] for one in script.get(EVENTS).json()["events"]] == [False, True]
    assert ada.get("/my/versions/1/source").status_code == 200


def test_a_stale_tab_changes_only_what_was_edited_in_it(folder, boss):
    folder.event().settings_file.write_text('# mine\nDue = "2031-01-01 UTC"\nagainst = "random"\n')
    stale = fields_of(boss.get("/organiser/settings").text)
    boss.post("/organiser/settings", stale)
    assert written(folder, "main") == {"Due": "2031-01-01 UTC", "against": "random"}
    boss.post(
        "/organiser/settings", stale | {"deadline": "2032-01-01T00:00", "scale": "0=0; 70%=100%"}
    )
    boss.post("/organiser/settings", stale | {"title": "Cup", "missing": 0, "failed": 12.5})
    event = first_event()
    assert (event.title, event.deadline.year) == ("Cup", 2032)
    assert event.marking.cases == {"missing": 0, "failed": 0.125}
    assert event.marking.scale == ((0, 0), (0.7, 1))
    assert event.folder.settings_file.read_text().startswith("# mine\nDue = ")
    for scale in ("0.5=0.5", "50=60, 40=70", "50", "50,5=60"):
        assert errors(boss.post("/organiser/settings", stale | {"scale": scale})), scale


def test_a_mistake_in_the_file_is_told_to_the_organiser_alone(folder, boss, log_in):
    configure(deadline=datetime(2021, 1, 1, tzinfo=UTC))
    ada = log_in("ada")
    folder.event().settings_file.write_text("due = SECRET")
    assert "deadline passed" in text_of(upload(ada))
    assert "not valid TOML" in boss.get("/organiser/").text


def test_an_event_can_be_deleted_until_its_first_upload(folder, boss, make):
    make(settings={"seats": 3})
    boss.post("/events/hw2/organiser/delete-event")
    assert (boss.get("/events/hw2/").status_code, len(folder.every_event())) == (404, 1)
    make(settings={"seats": 4})
    assert Event.objects.get(name="hw2").settings.rules.seats == 4
    upload(boss, path="/events/hw2/my/upload")
    for path in ("/events/hw2/", "/"):
        assert "cannot be deleted" in boss.post(f"{path}organiser/delete-event").text
    assert Upload.objects.get().team.event.name == "hw2"
