"""A roster that is given again. tests/classroom/test_known_people.py has who is taken for whom."""

import html
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from arena.web.accounts import find_account
from arena.web.events import create_event
from arena.web.memberships import move_to_team, why_settled
from arena.web.models import Account, Invitation, Job, Team
from tests.web.clients import (
    NEW_PASSWORD,
    configure,
    first_event,
    give_roster,
    saved_rows,
    team_of,
    teams,
    text_of,
    upload,
)

FIRST = "id,name,group\n4103,Ines,Herons\n4102,Tomas,Otters\n4101,Mira,Otters\n"
SECOND = FIRST.replace("Mira,Otters", "Mira,Herons") + "4104,Oskar,Herons\n"


@pytest.fixture
def boss(log_in):
    client = log_in("boss", organiser=True)
    give_roster(client, FIRST)
    return client


def apply(boss, page, **more):
    """As the page's own button does."""
    form = {"changes": html.unescape(re.search(r'name="changes" value="([^"]+)', page.text)[1])}
    form |= {"remove": "on"} if 'name="remove" checked' in page.text else {}
    return boss.post("/organiser/people/apply", form | more, follow=True)


def upload_as(name):
    client = Client()
    client.force_login(find_account(name))
    upload(client)
    return client


def test_newcomers_are_placed_at_once_and_moves_wait(boss):
    page = give_roster(boss, SECOND)
    assert [(row["name"], row["team"]) for row in saved_rows(page)] == [("Oskar", "Herons")]
    assert teams() == {"Herons": "Ines Oskar", "Otters": "Mira Tomas"}
    assert re.search(r"Mira.*Moves from .*Otters.* to .*Herons", page.text, re.DOTALL)
    apply(boss, page)
    assert teams() == {"Herons": "Ines Mira Oskar", "Otters": "Tomas"}
    assert "nothing changes" in give_roster(boss, SECOND).text


def test_a_change_can_be_skipped_and_a_stale_one_is_left(boss):
    page = give_roster(boss, SECOND.replace("Tomas,Otters", "Tomas,Herons"))
    Account.objects.filter(name="Tomas").update(group="Owls")
    answer = apply(boss, page, leave=find_account("Mira").pk)
    assert teams()["Otters"] == "Mira Tomas"
    assert "left as they are: Tomas" in answer.text
    assert boss.post("/organiser/people/apply", {"changes": "x"}).status_code == 400


def test_a_teams_name_lets_no_newcomer_in(boss, log_in):
    log_in("eve").post("/account/team", {"team_name": "Owls"})
    upload_as("Ines")
    give_roster(boss, FIRST.replace("Herons", "Voles") + "4105,Pia,Owls\n4106,Rafa,Herons\n")
    assert teams().items() >= {"Owls": "eve", "Owls 2": "Pia", "Herons 2": "Rafa"}.items()


def test_a_newcomer_finds_a_group_that_has_renamed_itself(boss):
    upload_as("Mira").post("/account/team", {"team_name": "Wet Paws", "confirmed": ""})
    give_roster(boss, FIRST + "4105,Pia,Otters\n")
    assert teams()["Wet Paws"] == "Mira Pia Tomas"


def test_a_newcomer_does_not_follow_a_groupmate_into_a_strangers_team(boss, log_in):
    move_to_team(find_account("Ines"), team_of(log_in("eve").account))
    give_roster(boss, FIRST + "4105,Pia,Herons\n")
    assert teams().items() >= {"eve": "Ines eve", "Herons": "Pia"}.items()


def test_a_later_event_has_the_new_groups_and_no_team_that_only_has_their_name(boss, log_in):
    log_in("eve").post("/account/team", {"team_name": "Owls"})
    configure(deadline=timezone.now())
    apply(boss, give_roster(boss, FIRST.replace("Mira,Otters", "Mira,Owls")))
    event = create_event("hw2", {}, like=first_event())
    names = [find_account(name).team_in(event).name for name in ("Mira", "eve", "Tomas")]
    assert names == ["Owls", "Owls 2", "Otters"]


def test_a_group_that_moves_whole_keeps_its_versions(boss):
    mira = upload_as("Mira")
    apply(boss, give_roster(boss, FIRST.replace("Otters", "Seals") + "4105,Pia,Seals\n"))
    assert teams() == {"Herons": "Ines", "Seals": "Mira Pia Tomas"}
    assert mira.get("/my/versions/1/source").status_code == 200


def test_groups_can_swap_names_or_break_up(boss):
    swapped = "id,name,group\n4103,Ines,Otters\n4102,Tomas,Herons\n4101,Mira,Herons\n"
    apply(boss, give_roster(boss, swapped))
    assert teams() == {"Otters": "Ines", "Herons": "Mira Tomas"}
    apply(boss, give_roster(boss, swapped.replace("Mira,Herons", "Mira,")))
    assert teams() == {"Otters": "Ines", "Herons": "Tomas", "Mira": "Mira"}


@pytest.mark.parametrize("why", ["has ended", "is graded"])
def test_a_settled_event_keeps_its_teams(boss, why):
    if why == "has ended":
        configure(deadline=timezone.now())
    else:
        Job.objects.create(event=first_event(), kind="grade", status="done")
    page = give_roster(boss, SECOND)
    assert f"{why}, so its teams stay" in page.text
    apply(boss, page)
    assert teams() == {"Herons": "Ines", "Otters": "Mira Tomas", "Oskar": "Oskar"}
    assert find_account("Mira").group == "Herons"


def test_an_export_of_another_kind_invites_nobody_twice(boss):
    canvas = "Student,ID,SIS User ID,Section\nInes,71,4103,A\nTomas,72,4102,A\nMira,73,4101,A\n"
    apply(boss, give_roster(boss, canvas))
    apply(boss, give_roster(boss, "email,name\ni@x.test,Ines\nt@x.test,Tomas\nm@x.test,Mira\n"))
    assert find_account("Mira").student_ids == ["4101", "73", "m@x.test"]
    assert teams() == {"Herons": "Ines", "Otters": "Mira Tomas"}


def test_a_new_name_and_one_who_has_left_and_comes_back(boss):
    page = give_roster(boss, FIRST.replace("Ines", "Inés Ruiz").replace("4102,Tomas,Otters\n", ""))
    assert re.search("No longer listed: .*Tomas", page.text)
    apply(boss, page)
    assert (find_account("inés ruiz").student_ids, find_account("Ines")) == (["4103"], None)
    assert not find_account("Tomas").is_active
    apply(boss, give_roster(boss, FIRST))
    assert find_account("Tomas").is_active


def test_a_name_that_is_missing_or_looks_the_same_renames_nobody(boss):
    give_roster(boss, FIRST + "4105,O'Neil,\n")
    apply(boss, give_roster(boss, FIRST.replace("Ines", "") + "4105,O\u02bcNeil,\n"))
    assert teams() == {"Herons": "Ines", "Otters": "Mira Tomas", "O'Neil": "O'Neil"}


def test_a_list_of_latecomers_removes_nobody_unasked(boss):
    apply(boss, give_roster(boss, "id,name\n4105,Pia\n"))
    assert not Account.objects.filter(is_active=False).exists()


def test_a_row_in_doubt_is_named_and_changes_nothing(boss):
    page = give_roster(boss, "id,name\n4103,Ines\n4101,Tomas\n")
    assert "1 row in doubt" in page.text
    assert "No longer listed" not in page.text
    assert Account.objects.count() == 4


def test_the_links_can_be_seen_again_until_they_are_used(boss):
    digests = set(Invitation.objects.values_list("digest", flat=True))
    rows = saved_rows(give_roster(boss, FIRST))
    assert set(Invitation.objects.values_list("digest", flat=True)) == digests
    assert Client().post(rows[0]["link"], NEW_PASSWORD).status_code == 302
    left = saved_rows(boss.get("/organiser/people/links"))
    assert {row["link"] for row in left} == {row["link"] for row in rows[1:]}


def test_names_are_kept_as_people_write_them(boss):
    give_roster(boss, "id,first name,last name\n1,मीरा,जोशी\n2,ปิติ,น้ำใส\n3,Jo,Jones\n")
    boss.post("/organiser/people", {"names": "Nuala O'Brien"})
    page = text_of(boss.get("/organiser/people"))
    for name in "मीरा जोशी", "ปิติ น้ำใส", "Jo Jones", "Nuala O'Brien":
        assert page.count(f"<bdi>{name}</bdi>") == 2
    assert team_of(find_account("nuala o\u2019brien")).name == "Nuala O'Brien"


def test_a_large_roster_takes_few_queries(boss):
    def roster(shift):
        rows = (f"{9000 + n},Student {n},Group {(n + shift) // 3}\n" for n in range(600))
        return "id,name,group\n" + "".join(rows)

    with CaptureQueriesContext(connection) as queries:
        give_roster(boss, roster(0))
        apply(boss, give_roster(boss, roster(1)))
    assert len(queries) < 200
    assert Team.objects.get(name="Group 1").members.count() == 3
    assert team_of(find_account("Student 2")).name == "Group 1"


def test_a_round_before_the_deadline_settles_no_teams_until_its_marks_are_out(folder):
    configure(deadline=timezone.now() + timedelta(1))
    first_event().jobs.create(kind="grade", status="done")
    assert why_settled(first_event()) == ""
    first_event().marksheets.create(stage="grade", released=True)
    assert why_settled(first_event()) == "is graded"


def test_groups_make_no_teams_where_everybody_works_alone(boss):
    event = create_event("exam", {}, team_size=1)
    apply(boss, give_roster(boss, FIRST.replace("Otters", "Seals") + "5,Pia,Owls\n6,Rafa,Owls\n"))
    assert [team.members.count() for team in event.teams.all()] == [1] * 6


@pytest.mark.parametrize("is_removed", [True, False])
def test_a_newcomer_does_not_inherit_the_team_of_those_who_have_left(boss, is_removed):
    upload_as("Ines")
    Account.objects.filter(name="Ines").update(is_active=not is_removed)
    give_roster(boss, FIRST.replace("4103,Ines", "4105,Pia"))
    assert teams().items() >= {"Herons": "Ines", "Herons 2": "Pia"}.items()


def test_a_list_of_latecomers_puts_them_with_their_groups(boss):
    give_roster(boss, "id,name,group\n4105,Pia,Herons\n")
    assert teams()["Herons"] == "Ines Pia"


def test_teams_of_nearly_one_name_stay_apart_in_a_later_event(boss, log_in):
    for name, team in ("ada", "Owls"), ("eve", "Owls."):
        log_in(name).post("/account/team", {"team_name": team})
    event = create_event("hw2", {}, like=first_event())
    assert [find_account(name).team_in(event).name for name in ("ada", "eve")] == ["Owls", "Owls."]


def test_a_list_of_addresses_finds_the_logins(boss):
    give_roster(boss, "Name,Username\nPia Ng,png2\n")
    apply(boss, give_roster(boss, "png2@x.test\nnew@x.test\n"))
    assert find_account("Pia Ng").student_ids == ["png2", "png2@x.test"]
    assert (find_account("png2"), bool(find_account("new"))) == (None, True)


def test_a_suffix_stays_last_and_another_apostrophe_is_no_change(boss):
    row = FIRST + '4105,"O\u2019Neil, Jr., Sam",\n'
    assert saved_rows(give_roster(boss, row))[0]["name"] == "Sam O\u2019Neil Jr."
    assert "nothing changes" in give_roster(boss, row.replace("\u2019", "'")).text


def test_moodles_groups_make_a_team_of_those_who_have_just_one(log_in):
    def participants(**groups):
        rows = (f'{name},Doe,{name}@example.org,"{group}"\n' for name, group in groups.items())
        return "First name,Last name,Email address,Groups\n" + "".join(rows)

    boss = log_in("boss", organiser=True)
    page = give_roster(boss, participants(Al="Owls", Bo="Owls", Cy="Lab A, Owls", Di="No groups"))
    assert teams() == {"Owls": "Al Doe Bo Doe", "Cy Doe": "Cy Doe", "Di Doe": "Di Doe"}
    assert re.search(r"1 student with no clear team.*Cy Doe.*Lab A, Owls", page.text, re.DOTALL)
    page = give_roster(boss, participants(Al="Lab A, Owls", Bo="", Cy="Owls", Di=""))
    apply(boss, page)
    assert teams() == {"Owls": "Al Doe Cy Doe", "Bo Doe": "Bo Doe", "Di Doe": "Di Doe"}


def test_a_moodle_group_that_is_larger_than_a_team_makes_none(log_in):
    boss = log_in("boss", organiser=True)
    rows = [f"{name},Doe,{name}@example.org,Lab A\n" for name in ("Al", "Bo", "Cy", "Di")]
    rows += ['Ed,Doe,ed@example.org,"Owls, Lab A"\n']
    page = give_roster(boss, "First name,Last name,Email address,Groups\n" + "".join(rows))
    assert "5 students with no clear team" in page.text
    assert sorted(teams().values()) == ["Al Doe", "Bo Doe", "Cy Doe", "Di Doe", "Ed Doe"]
