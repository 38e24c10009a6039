"""Reviews as the worker plays them."""

import re
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from arena.errors import UsageError
from arena.web.models import Job
from arena.web.reviews import ask_for_review, counted_reviews
from arena.web.worker import checks, supervisor, tasks
from arena.web.worker.checks import record_verdict
from arena.web.worker.status import Status
from tests.support import BOTS, SEED, wait_until
from tests.web.worker.club import bot, finished, new_club, reaches, upload, worker_process

pytestmark = pytest.mark.not_quick
ASLEEP = bot(on_message='time.sleep(3000 * (message["type"] == "turn"))')


@pytest.fixture
def folder(empty_folder, tmp_path):
    with new_club(empty_folder, tmp_path / "club", "move_time = 3600") as folder:
        yield folder


def asked(name, source):
    """With no check, which some of these bots would fail."""
    record_verdict(sent := upload(name, source), tasks.Verdict(True, "OK"))
    ask_for_review(sent)
    return Job.objects.last()


def step_until(checker, subject, *statuses):
    wait_until(lambda: checker.step() or subject.refresh_from_db() or subject.status in statuses)


@pytest.fixture
def checker(folder):
    with closing(checks.Checker(folder.event(), Status(folder.root))) as checker:
        yield checker


@pytest.fixture
def review(folder, monkeypatch, tmp_path):
    """Reviews a source in this process, with that of a stand-in for the strongest coach."""
    shipped = tasks.shipped_bots() | {"champion": tmp_path / "champion.py"}
    monkeypatch.setattr(tasks, "shipped_bots", lambda: shipped)
    monkeypatch.setattr(tasks, "REVIEW_DEALS", 4)

    def review(source, coach="1 / 0"):
        shipped["champion"].write_text(coach)
        settings, sent = tasks.playing_settings(folder.event()), upload("ada", source)
        result, page = tasks.review_upload(settings, sent.source, "ada", "Version 1")
        return result, zlib.decompress(page).decode()

    return review


def test_a_review_outlives_its_worker_and_takes_the_place_of_the_last(folder):
    first = asked("ada", bot())
    with supervisor.supervised():
        reaches(first, "running")
        worker_process().kill()
        assert finished(first).status == "done", first.error
        assert first.result["summary"].startswith("Version 1 scores")
        assert b"<h1" in zlib.decompress(first.page)
        ask_for_review(first.upload)
        assert finished(Job.objects.last()).page
    first.refresh_from_db()
    assert (first.page, first.result) == (None, None)


def test_reviews_go_in_turn_and_keep_no_check_waiting(checker, monkeypatch):
    jobs = [asked(name, ASLEEP) for name in ("cy", "ada", "bob")]
    step_until(checker, jobs[0], "running")
    with ThreadPoolExecutor() as web:  # the checker notices only another connection's writes
        sent = web.submit(upload, "newcomer", bot()).result()
    step_until(checker, sent, "accepted")
    assert [job.status for job in Job.objects.reviews()] == ["running", "queued", "queued"]

    with monkeypatch.context() as patch:
        patch.setitem(checks.LONGEST_SECONDS, "review", 0)
        step_until(checker, jobs[0], "failed")
    assert [job.status for job in Job.objects.reviews()] == ["failed", "running", "queued"]
    assert "took too long" in jobs[0].error
    assert counted_reviews(jobs[0].upload.team).count() == 1


def test_one_that_the_server_fails_uses_no_quota(checker):
    job = asked("ada", bot())
    job.upload.source.unlink()
    job.upload.source.parent.rmdir()
    step_until(checker, job, "failed")
    assert job.error == "The server failed to play this review. Ask for it again later."
    assert not counted_reviews(job.upload.team).exists()


@pytest.mark.parametrize(
    ("stronger", "coach"),
    [
        (bot(), "champion"),
        ("1 / 0", "tactician"),
        (bot(on_message='assert message["type"] != "turn"'), "tactician"),
    ],
    ids=["plays", "does not start", "faults"],
)
def test_where_the_first_coach_finds_nothing_a_stronger_tries_if_it_can(review, stronger, coach):
    result, page = review((BOTS / "tactician.py").read_text(), stronger)
    assert f"The coach, {coach}, scores" in result["summary"]
    assert not re.search("--(deals|finish-in|coach)", f"{result} {page}")


def test_a_fault_is_told_without_the_servers_paths_or_commands(review, folder):
    paths = f"print(__file__, {str(folder.uploads)!r}, file=sys.stderr)"
    crash = f'if message["type"] == "turn": {paths}; import no_such_module'
    result, page = review(bot(on_message=crash), coach=bot())
    assert "Your bot faulted in" in result["faults"]["summary"]
    for text in result["faults"]["first"], page:
        assert "no_such_module" in text
        assert not re.search(f"{folder.root}|arena doctor|{SEED}", text)


def test_a_bot_that_no_longer_starts_is_told_so(review):
    with pytest.raises(UsageError, match="Your bot cannot be started now"):
        review("1 / 0")
