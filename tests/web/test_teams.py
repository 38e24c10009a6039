"""What authors do with their own teams."""

from datetime import timedelta

import pytest
from django.utils import timezone

from arena.web.event_settings import change_settings
from arena.web.models import Team
from tests.web.clients import configure, extend, first_event, team_of, teams, text_of, upload


def change(client, **form):
    return client.post("/account/team", form | {"confirmed": ""})


def join(client, other):
    return change(client, team_code=team_of(other.account).code)


@pytest.fixture
def pair(log_in):
    return log_in("ada"), log_in("bob")


def test_naming_a_team_keeps_its_members_and_versions(pair):
    ada, bob = pair
    join(bob, ada)
    upload(ada)
    assert "rating starts afresh" in ada.post("/account/team", {"team_name": "Red"}).text
    assert teams() == {"ada": "ada bob"}
    change(ada, team_name="Red")
    assert teams() == {"Red": "ada bob"}
    assert bob.get("/my/versions/1/source").status_code == 200


def test_a_name_that_has_played_stays_its_teams(pair):
    ada, bob = pair
    change(ada, team_name="Red")
    upload(ada)
    change(ada, team_name="Blue")
    assert "is taken" in text_of(change(bob, team_name="red"))
    for name in "ABC":
        change(ada, team_name=name)
    assert "has had 5 names" in text_of(change(ada, team_name="D"))
    change(ada, team_name="Red")
    assert teams() == {"Red": "ada", "bob": "bob"}


def test_one_who_has_uploaded_can_join_and_come_back(pair):
    ada, bob = pair
    upload(bob, {"bot.py": b"his"})
    asked = bob.post("/account/team", {"team_code": team_of(ada.account).code})
    assert "keeps its 1 version, but leaves the ladder" in asked.text
    join(bob, ada)
    assert teams() == {"ada": "ada bob", "bob": ""}
    assert ada.get("/my/versions/1/source").status_code == 404
    assert "No team has" in text_of(change(ada, team_code=Team.objects.get(name="bob").code))
    change(bob, leave="")
    assert teams() == {"ada": "ada", "bob": "bob"}
    assert bob.get("/my/versions/1/source").getvalue() == b"his"


def test_one_who_leaves_takes_nothing_along(pair):
    ada, bob = pair
    join(bob, ada)
    upload(ada)
    assert "plays on for the others" in ada.post("/account/team", {"leave": ""}).text
    code = team_of(ada.account).code
    change(ada, leave="")
    assert "No team has" in text_of(change(ada, team_code=code))
    assert teams() == {"ada": "bob", "ada 2": "ada"}
    assert ada.get("/my/versions/1/source").status_code == 404


def test_changing_team_gives_no_new_quota(pair):
    ada, bob = pair
    configure(upload_quota=1)
    join(bob, ada)
    upload(bob)
    change(bob, leave="")
    upload(bob)
    assert not team_of(bob.account).uploads.exists()


def test_a_disqualified_team_cannot_change(pair, log_in):
    (ada, bob), eve = pair, log_in("eve")
    join(bob, ada)
    boss = log_in("boss", organiser=True)
    boss.post(f"/organiser/teams/{team_of(ada.account).pk}/ruling", {"reason": "SECRET"})
    for answer in change(bob, leave=""), change(bob, team_name="New"), join(bob, eve):
        assert answer.status_code == 403
    refusal = join(eve, ada)
    assert (refusal.status_code, "SECRET" in refusal.text) == (403, False)


def test_changing_team_moves_no_deadline(pair):
    ada, bob = pair
    configure(deadline=timezone.now() + timedelta(1))
    extend("bob", timezone.now() + timedelta(5))
    assert "another deadline" in text_of(join(bob, ada))
    extend("bob", None)
    configure(deadline=timezone.now() - timedelta(hours=1))
    change_settings(first_event().folder, {("grading", "late_days"): 3})
    assert join(bob, ada).status_code == 403
    assert teams() == {"ada": "ada", "bob": "bob"}
