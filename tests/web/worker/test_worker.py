"""One worker serves all of these tests. Each has teams of its own, and leaves them playing."""

import json
import re
import zlib
from base64 import b64decode
from datetime import timedelta

import pytest
from django.utils import timezone

from arena.cache import cache_folder
from arena.store import open_results
from arena.web import board, uploads
from arena.web.accounts import create_account
from arena.web.models import Event, Job, Team, Upload
from arena.web.worker import supervisor
from tests.support import SEED, arena, wait_until
from tests.web.clients import configure, first_event, team_of
from tests.web.worker.club import (
    DEALS,
    account,
    bot,
    checked,
    finished,
    leaderboard,
    new_club,
    reaches,
    settled,
    stored_games,
    upload,
)

pytestmark = pytest.mark.not_quick  # the fixture would wait for a worker that --quick has stopped


@pytest.fixture(scope="module")
def club(empty_folder, tmp_path_factory):
    with new_club(empty_folder, tmp_path_factory.mktemp("worker") / "club") as folder:
        create_account("organiser", organiser=True)
        with supervisor.supervised():
            checked(upload("alice", bot("# first"), bot__toml='name = "rank_order"'))
            checked(upload("bob", bot("# bob")))
            settled(folder)
            yield folder


@pytest.fixture
def competition(club):
    yield Event.objects
    configure(visibility="public", frozen_at=None)


def view(name=None):
    return board.View(first_event(), name and account(name))


def replay(viewer, game):
    found = viewer.file(f"replays/{game}.js")
    packed = found and json.loads(found[0].decode().rpartition(",")[2].rstrip(");\n"))
    return packed and json.loads(zlib.decompress(b64decode(packed)))


def all_games(viewer, **filters):
    wanted = board.Wanted(**filters)
    pages = viewer.games(1, wanted).paginator.page_range
    return [game for page in pages for game in viewer.games(page, wanted)]


def test_a_bot_has_its_teams_name_and_the_board_is_the_commands(club):
    shown = settled(club)
    assert {"alice", "bob", "random", "rank_order"} <= {one["name"] for one in shown["bots"]}
    assert shown == json.loads(arena("leaderboard", "--format", "json", cwd=club.root).stdout)
    page, kind = view().file("index.html")
    assert kind == "text/html; charset=utf-8"
    assert b'href="bot/alice.html"' in page
    assert b"/static/live.js" in page
    assert view().file("../arena.toml") is None


def test_a_rejection_explains_itself_and_leaves_the_last_version_playing(club):
    before = team_of(account("bob")).playing
    broken = checked(upload("bob", "import helper\n", helper__py="1 / 0\n"))
    assert broken.status == "rejected"
    assert not broken.server_failed
    assert "ZeroDivisionError" in broken.verdict
    assert "helper.py" in broken.verdict
    for path in club.root, cache_folder(), broken.source.name:
        assert str(path) not in broken.verdict + broken.build_log
    assert team_of(account("bob")).playing == before


def test_going_back_to_a_version_reuses_its_games(club):
    first, before = team_of(account("alice")).playing, settled(club)
    second = checked(upload("alice", bot("# second")))
    assert settled(club) != before
    games = stored_games(club)
    uploads.go_back_to(first)
    assert settled(club) == before
    assert stored_games(club) == games

    own, rated = view("alice"), next(one for one in before["bots"] if one["name"] == "alice")
    assert own.rating(first).mu == rated["mu"]
    assert own.rating(second).games == rated["games"]
    assert view("bob").rating(second) is None
    listed = all_games(own, version=second.version)
    assert len({game.id for game in listed}) == rated["games"]
    assert {game.own_version for game in listed} == {second.version}
    assert len(all_games(own, version=first.version, result="win")) == rated["wins"]
    assert len(all_games(own, opponent="random")) == 2 * 2 * DEALS
    for result in board.RESULTS:
        wanted = [game for game in all_games(own) if game.result == result]
        assert all_games(own, result=result, fault="no") == wanted
    assert all_games(own, fault="yes") == []

    old = next(game.id for game in listed if game.opponents[0][0] == "random")
    assert sorted(name for _, name in replay(own, old)["bots"]) == ["alice", "random"]
    assert replay(view("organiser"), old)
    assert replay(view("bob"), old) is None
    assert replay(view(), old) is None


def test_the_report_names_no_path_and_its_transcript_brings_the_fault_back(club, tmp_path):
    # It passes the check, whose games are all in one process, and fails at a start from seat 1.
    crash = (
        'assert not (message["type"] == "start" and (seen := seen + 1) == 1 and message["seat"])'
    )
    source = bot("seen = 0", crash)
    assert checked(upload("carol", source)).status == "accepted"
    settled(club)
    (cause, *_) = view("carol").report(Team.objects.get(name="carol").playing).causes
    report = cause.explanation
    assert "AssertionError" in report
    assert str(club.root) not in report
    assert str(cache_folder()) not in report
    path = f"transcripts/{cause.game}.jsonl"
    assert view("bob").file(path) is None
    assert view().file(path) is None
    (tmp_path / "sent.jsonl").write_bytes(view("carol").file(path)[0])
    (tmp_path / "bot.py").write_text(source)
    again = arena("check", "bot.py", "--transcript", "sent.jsonl", cwd=tmp_path, status=1)
    assert "AssertionError" in again.stdout
    assert any(game.fault for game in all_games(view("carol")))


def test_a_match_is_private_and_unrated(club):
    settled(club)
    games, own = stored_games(club), team_of(account("bob")).playing
    job = finished(first_event().jobs.create(kind="match", upload=own, opponent="rank_order"))
    played = view("bob").match_games(job)
    assert view("bob").match_opponent(job) == "rank_order"
    assert len(played) == job.result["games"] > 0
    points = sum({"win": 1, "tie": 0.5, "loss": 0}[game.result] for game in played)
    assert points / len(played) == pytest.approx(job.result["score"], abs=1e-4)
    names = sorted(name for _, name in replay(view("bob"), played[0].id)["bots"])
    assert names == ["rank_order", "version 1"]
    assert replay(view("alice"), played[0].id) is None
    assert view("alice").match_games(job) == []
    assert stored_games(club) == games

    gone = finished(first_event().jobs.create(kind="match", upload=own, opponent="nobody"))
    assert "left the ladder" in gone.error


def test_a_frozen_board_stays_as_it_was_even_if_it_is_made_anonymous(club, competition):
    before, frozen, own_games = settled(club), view()._board, len(all_games(view("bob")))
    competition.update(frozen_at=timezone.now() - timedelta(seconds=1))
    late = checked(upload("dave", bot("# dave")))
    assert settled(club) == leaderboard("organiser") != before
    assert leaderboard() == leaderboard("dave") == before
    assert view()._board.last_batch == frozen.last_batch != view("organiser")._board.last_batch
    assert view("dave").rating(late) is None
    assert len(all_games(view("bob"))) == own_games
    exported = arena("export", "--bot", "dave", cwd=club.root).stdout.splitlines()
    hidden = json.loads(exported[0])["id"]
    assert replay(view("dave"), hidden) is None
    assert replay(view("organiser"), hidden)
    assert not (club.root / "results" / "pseudonyms.json").exists()

    competition.update(visibility="anonymous")
    frozen = leaderboard()
    assert sorted(one["mu"] for one in frozen["bots"]) == sorted(b["mu"] for b in before["bots"])
    pseudonym = view("bob").own_bot.name
    competition.update(frozen_at=None)
    wait_until(lambda: len(leaderboard()["bots"]) > len(frozen["bots"]))
    assert view("bob").own_bot.name == pseudonym != "bob"

    own = view("bob")
    versions = [one.version for one in Upload.objects.exclude(team__name="bob")]
    secrets = re.compile("|".join(["alice", "dave", "rank_order", SEED, *versions]))
    for path in own._board.files:
        assert not secrets.search(path + own.file(path)[0].decode()), path
    games = all_games(own)
    assert not secrets.search(
        repr([games, list(own.opponents()), own.report(Team.objects.get(name="bob").playing)])
    )
    assert not secrets.search(repr([replay(own, game.id) for game in games[:: 2 * DEALS]]))
    assert "alice" in own.opponents().values()
    assert b"alice" in view("organiser").leaderboard()


def test_disqualifying_takes_a_bot_off_the_board_until_it_is_undone(club):
    before = settled(club)
    Team.objects.get(name="bob").rule("copied code")
    (bob,) = [one for one in settled(club)["bots"] if one["name"] == "bob"]
    assert (bob["status"], bob["reason"]) == ("disqualified", None)
    assert "copied code" in arena("exclude", cwd=club.root).stdout
    assert "bob" not in view("alice").opponents()
    Team.objects.get(name="bob").rule(None)
    assert settled(club) == before


def test_a_final_and_a_grading_round_leave_an_ordinary_results_folder(club, tmp_path):
    settled(club)
    final = first_event().jobs.create(kind="final", options={"top": 1})
    grade = first_event().jobs.create(kind="grade", options={"deals": 2, "against": ["random"]})
    refused = first_event().jobs.create(kind="grade", options={"stage": "league"})
    assert finished(final).result["settled"], final.error
    assert not {"rank_order", "random"} & {one["name"] for one in final.result["ranking"]}
    teams = set(Team.objects.exclude(playing=None).values_list("name", flat=True))
    assert {(one["name"], one["games"]) for one in finished(grade).result["bots"]} == {
        (name, 4) for name in teams
    }
    assert "is for a league" in finished(refused).error
    wait_until(lambda: b"The final" in view("organiser").file("index.html")[0])
    # A late hand-in would meet these deals.
    graded = arena("export", "--stage", "grade", "--bot", "bob", cwd=club.root).stdout
    assert replay(view("bob"), json.loads(graded.splitlines()[0])["id"]) is None

    arena("verify", "--rerun", "bots", "--bot", "alice", cwd=club.root)
    arena("publish", tmp_path / "site", "--real-names", "--replays", 1, cwd=club.root)
    history = json.loads(arena("history", "--format", "json", cwd=club.root).stdout)
    assert len(history["runs"]) <= 3  # one, unless this machine is very slow


@pytest.mark.slow
def test_only_the_latest_round_takes_a_newer_upload(club):
    def version_in(stage, **options):
        options |= {"stage": stage, "deals": 1, "against": ["random"]}
        job = finished(first_event().jobs.create(kind="grade", options=options))
        return next(one["version"] for one in job.result["bots"] if one["name"] == "bob")

    def newer(comment):
        assert checked(upload("bob", bot(comment))).status == "accepted"
        settled(club)
        with open_results(club.event().settings().results) as results:
            return next(one.version for one in results.entrants if one.name == "bob")

    version_in("one")
    second = newer("# second")
    assert version_in("one") == second
    third = newer("# third")
    assert (version_in("two"), version_in("one")) == (third, second)
    assert version_in("one", regrade=True) == third


def test_a_long_job_holds_up_no_check_or_ruling_and_can_be_cancelled(club):
    job = first_event().jobs.create(kind="grade", options={"stage": "long", "deals": 10**8})
    wait_until(lambda: any("Playing:" in doing for doing in supervisor.health(first_event()).doing))
    assert checked(upload("erin", bot("# erin"))).status == "accepted"
    Team.objects.get(name="bob").rule("copied code")
    wait_until(lambda: "bob" not in view("organiser").opponents())
    assert reaches(job, "running").attempts == 1
    Job.objects.filter(pk=job.pk).update(status="cancelled")
    Team.objects.get(name="bob").rule(None)
    assert "erin" in {one["name"] for one in settled(club)["bots"] if one["games"]}
