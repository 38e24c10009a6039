"""What the organiser does with one person. worker/test_people.py goes on into the results."""

from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from arena.web.accounts import create_account, find_account
from arena.web.event_settings import change_settings
from arena.web.models import Account, Team
from tests.web.clients import (
    PASSWORD,
    configure,
    extend,
    first_event,
    give_roster,
    saved_rows,
    team_of,
    teams,
    text_of,
    token_client,
    upload,
)


@pytest.fixture
def boss(log_in):
    return log_in("boss", organiser=True)


def act(boss, name, action="", /, **form):
    path = f"/organiser/people/{find_account(name).pk}/{action}".rstrip("/")
    return boss.post(path, form, follow=True)


def logs_in(name):
    return Client().post("/login", {"name": name, "password": PASSWORD}).status_code == 302


def is_in(client, script):
    answers = client.get("/account/"), script.get("/api/v1/leaderboard")
    return [answer.status_code == 200 for answer in answers]


def play(client):
    upload(client)
    team = team_of(client.account)
    Team.objects.filter(pk=team.pk).update(playing=team.uploads.get())


def test_an_extension_and_a_mark_follow_a_new_name_and_new_ids(boss, log_in):
    ada = log_in("ada")
    configure(deadline=timezone.now() + timedelta(1))
    extend("ada", until := timezone.now() + timedelta(3))
    change_settings(first_event().folder, {("grading", "marks", "ada"): 17})
    for old, name, ids in (
        ("ada", "Ada L", ""),
        ("Ada L", "Ada", "71, a@x.test"),
        ("Ada", "Ada", "7"),
    ):
        act(boss, old, name=name, ids=ids)
        assert (teams(), team_of(ada.account).deadline) == ({name: name}, until)
    assert first_event().marking.own == {"7": 17}
    assert logs_in("ada")


def test_a_name_or_an_id_of_somebody_else_is_refused(boss, log_in):
    log_in("ada")
    give_roster(boss, "id,name\n71,Bob\n")
    assert "looks too much like" in text_of(act(boss, "ada", name="\u0412ob"))
    assert "is an id of Bob" in text_of(act(boss, "ada", name="Eve", ids="71"))
    assert teams() == {"ada": "ada", "Bob": "Bob"}


@pytest.mark.parametrize("why", ["ended", "disqualified"])
def test_a_bot_keeps_its_name_where_a_board_or_a_ruling_has_it(boss, log_in, why):
    team = team_of(log_in("ada").account)
    if why == "ended":
        configure(deadline=timezone.now())
    else:
        boss.post(f"/organiser/teams/{team.pk}/ruling", {"reason": "copied"})
    act(boss, "ada", name="Eve")
    assert teams() == {"ada": "Eve"}


def test_a_move_never_takes_a_bot_out_of_an_event_that_has_ended(boss, log_in):
    ada, _ = log_in("ada"), log_in("bob")
    play(ada)
    configure(deadline=timezone.now())
    assert (
        "must keep its place" in act(boss, "ada", "move", team=Team.objects.get(name="bob").pk).text
    )
    act(boss, "bob", "move", team=team_of(ada.account).pk)
    assert teams() == {"ada": "ada bob"}
    act(boss, "bob", "move", team="")
    assert teams() == {"ada": "ada", "bob": "bob"}


def test_a_removal_shuts_every_door_and_can_be_undone(boss, log_in):
    ada = log_in("ada")
    script = token_client(ada.account)
    upload(ada)
    (row,) = saved_rows(give_roster(boss, "id,name\n71,Bob\n"))
    for name in "ada", "Bob":
        act(boss, name, "remove")
    assert (is_in(ada, script), logs_in("ada")) == ([False, False], False)
    assert Client().get(row["link"]).status_code == 404
    act(boss, "ada", "remove", undo="")
    assert (is_in(ada, script), logs_in("ada")) == ([True, True], True)
    assert ada.get("/my/versions/1/source").status_code == 200


def test_a_reset_ends_the_password_sessions_and_tokens_at_once(boss, log_in):
    ada = log_in("ada")
    script = token_client(ada.account)
    (row,) = saved_rows(act(boss, "ada", "link"))
    assert (is_in(ada, script), logs_in("ada")) == ([False, False], False)
    assert "A new password" in Client().get(row["link"]).text
    act(boss, "boss", "link")
    assert boss.get("/organiser/people").status_code == 200


def test_there_is_always_an_organiser(boss, log_in):
    ada = log_in("ada")
    create_account("invited", organiser=True)
    assert "last organiser" in act(boss, "boss", "role").text
    for action in "remove", "erase", "merge":
        assert "your own account" in act(boss, "boss", action, name="boss").text
    act(boss, "ada", "role", make="")
    assert act(boss, "boss", "role").status_code == 200
    assert [one.get("/organiser/").status_code for one in (ada, boss)] == [200, 403]


def test_one_who_joined_by_code_is_merged_into_their_row(boss, log_in):
    mira = log_in("mj")
    play(mira)
    configure(deadline=timezone.now() + timedelta(1))
    extend("mj", timezone.now() + timedelta(3))
    (row,) = saved_rows(give_roster(boss, "id,name\n71,Mira\n"))
    assert "cannot be undone" in act(boss, "mj", "merge", into=find_account("Mira").pk).text
    act(boss, "mj", "merge", into=find_account("Mira").pk, confirmed="")
    assert (teams(), find_account("mj"), logs_in("Mira")) == ({"mj": "Mira"}, None, True)
    assert team_of(find_account("Mira")).extended == ["71"]
    assert Client().get(row["link"]).status_code == 404


def test_two_graded_bots_are_not_merged(boss, log_in):
    for name in "ada", "bob":
        play(log_in(name))
    configure(deadline=timezone.now())
    refusal = act(boss, "ada", "merge", into=find_account("bob").pk, confirmed="")
    assert "Each has a bot" in refusal.text
    assert teams() == {"ada": "ada", "bob": "bob"}


def test_erasing_needs_the_name_and_spares_a_namesake(own_cache, boss):
    give_roster(boss, "id,name\n71,Ada\n72,Ada\n")
    assert "not their name" in act(boss, "Ada", "erase", name="Bob").text
    act(boss, "Ada", "erase", name="ada")
    assert Account.objects.count() == 2
    assert "(erased), Ada 2" in boss.get("/organiser/log").text


def test_erasing_spares_a_team_that_has_their_number(own_cache, boss):
    give_roster(boss, "id,name,group\n1,Ada,2\n2,Bob,1\n")
    act(boss, "Ada", "erase", name="Ada")
    assert teams() == {"1": "Bob"}


def test_an_erased_name_does_not_come_back_with_their_group(own_cache, boss):
    give_roster(boss, "id,name,group\n1,Ada,Ada & co\n2,Bob,Ada & co\n3,Cy,Ada & co\n4,Di,Owls\n")
    act(boss, "Ada", "erase", name="Ada")
    groups = [find_account(name).group for name in ("Bob", "Cy", "Di")]
    assert groups == ["Group of Bob", "Group of Bob", "Owls"]


def test_a_merge_lets_no_removed_account_back_in(boss, log_in):
    script = token_client(log_in("eve").account)
    give_roster(boss, "id,name\n71,Mira\n")
    act(boss, "eve", "remove")
    refusal = act(boss, "eve", "merge", into=find_account("Mira").pk, confirmed="")
    assert "eve has been removed" in refusal.text
    assert (script.get("/api/v1/leaderboard").status_code, logs_in("Mira")) == (401, False)


def test_nobody_gets_an_extension_by_a_number_or_a_name_that_is_anothers_id(boss):
    give_roster(boss, "Student,ID,SIS User ID,Section\nAda,501,7001,A\nBob,502,501,A\n")
    configure(deadline=timezone.now())
    ada, bob = (team_of(find_account(name)) for name in ("Ada", "Bob"))
    boss.post(f"/organiser/teams/{ada.pk}/extension", {"extension": "2999-01-01T00:00"})
    assert (ada.extended, bob.extended) == (["7001"], [])
    assert "is taken" in boss.post("/organiser/people", {"names": "7001"}).text
