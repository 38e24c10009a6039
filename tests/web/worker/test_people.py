"""People change while a real worker keeps the bots, the results and the boards."""

import pytest
from django.test import Client
from django.utils import timezone

from arena.store.live import open_live
from arena.submissions.register import read_register
from arena.web import teams
from arena.web.accounts import create_account
from arena.web.event_settings import change_settings
from arena.web.marks import Round, open_stage
from arena.web.memberships import move_to_team
from arena.web.models import Account, Action
from arena.web.worker import supervisor
from tests.support import arena, wait_until
from tests.web.clients import configure, extend, first_event, team_of
from tests.web.worker.club import account, bot, checked, finished, leaderboard, new_club, upload

pytestmark = pytest.mark.not_quick
SHIPPED = {"random", "rank_order"}


@pytest.fixture
def folder(empty_folder, tmp_path):
    with new_club(empty_folder, tmp_path / "club") as folder, supervisor.supervised():
        create_account("boss", organiser=True)
        yield folder


def act(name, action="", /, **form):
    boss = Client()
    boss.force_login(account("boss"))
    answer = boss.post(f"/organiser/people/{account(name).pk}/{action}".rstrip("/"), form)
    assert answer.status_code == 302, answer.text


def wait_for_board(*names):
    wait_until(lambda: {one["name"] for one in leaderboard("Ines")["bots"]} == {*names, *SHIPPED})


def scores():
    with open_stage(first_event(), "grade") as stage:
        return {one.team.name: one.mark.grade.score for one in Round(first_event(), stage).marks}


def test_a_bot_follows_its_teams_name_and_leaves_with_its_last_member(folder):
    bots, name = folder.root / "bots", "मीरा O'Neil (R&D) Jr."
    for author in "ada", "bob":
        checked(upload(author, bot(f"# {author}")))
    wait_for_board("ada", "bob")
    teams.name_team(account("ada"), first_event(), name)
    teams.join_team(account("bob"), first_event(), team_of(account("ada")).code)
    wait_for_board(name)
    assert [one.name for one in read_register(bots).bots] == [name]
    assert not {"ada", "bob"} & {path.name for path in bots.iterdir()}
    teams.leave_team(account("bob"), first_event())
    wait_for_board(name, "bob")


def test_erasing_leaves_no_trace_and_everybody_elses_marks(own_cache, folder):
    for name, id in ("Quilla", "s770011"), ("Xanthe", "s770022"), ("Ines", "s770033"):
        Account.objects.filter(pk=account(name).pk).update(student_ids=[id], full_name=f"{name} F")
        checked(upload(name, bot("# marmalade" if name == "Quilla" else f"# {len(name)}")))
    move_to_team(account("bob"), team_of(account("Xanthe")))
    wait_for_board("Quilla", "Xanthe", "Ines")
    teams.name_team(account("Quilla"), first_event(), "Zephyrs")
    wait_for_board("Zephyrs", "Xanthe", "Ines")
    jobs = first_event().jobs
    for job in (
        jobs.create(kind="match", upload=team_of(account("Ines")).playing, opponent="Xanthe"),
        jobs.create(kind="grade", options={"deals": 4, "against": ["random"]}),
    ):
        assert finished(job).status == "done", job.error
    configure(deadline=timezone.now(), frozen_at=timezone.now())
    wait_until(first_event().folder.board(False, first_event().frozen_at).exists)
    extend("s770022", until := timezone.now())
    change_settings(first_event().folder, {("grading", "marks", "s770011"): 3})
    Action.objects.create(who="boss", what="Gave Zephyrs of Quilla more time.")

    act("Quilla", name="Quorra", ids="s770044", full_name="Quilla F")
    assert first_event().marking.own == {"s770044": 3}
    with open_live(folder.root / "results") as results:
        owners = {one.name: one.owner for one in results.in_stage("grade").entrants}
    assert owners["Zephyrs"] == "Quilla F [s770044, Quorra] (server)"

    before = scores()
    for name in "Quorra", "Xanthe":
        act(name, "erase", name=name)
    shared = team_of(account("bob"))
    assert scores() == {"Ines": before["Ines"], shared.name: before["Xanthe"]}
    assert (shared.deadline, shared.uploads.get().account) == (until, None)
    wait_for_board("Ines", shared.name)
    with supervisor.paused(first_event()):
        for path in (*folder.root.rglob("*"), *own_cache.rglob("*")):
            content = path.name.encode() + (path.read_bytes() if path.is_file() else b"")
            for word in "Quilla", "Quorra", "Xanthe", "Zephyrs", "s770011", "s770044", "marmalade":
                assert word.lower().encode() not in content.lower(), (word, path)
        arena("verify", cwd=folder.root)
