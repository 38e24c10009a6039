"""The order of checks, and which upload plays after them."""

from contextlib import closing

from arena.web.models import Upload
from arena.web.uploads import go_back_to
from arena.web.worker import checks
from arena.web.worker.checks import record_verdict
from arena.web.worker.queue import queue_position, waiting_uploads
from arena.web.worker.status import Status
from arena.web.worker.tasks import Verdict
from tests.support import wait_until
from tests.web.clients import first_event, team_of
from tests.web.worker.club import account, bot, upload


def test_teams_take_turns(folder):
    first, second, third = (upload("eager", f"# {number}") for number in range(3))
    other = upload("other", "# other")
    assert waiting_uploads(first_event()) == [first, other, second, third]

    Upload.objects.filter(pk=first.pk).update(status="checking")
    latecomer = upload("latecomer", "# late")
    record_verdict(first, Verdict(True, "OK"))
    first.refresh_from_db()
    positions = [queue_position(one) for one in (first, other, latecomer, second, third)]
    assert positions == [None, 1, 2, 3, 4]


def test_an_older_upload_that_finishes_last_does_not_play(folder):
    oldest, older, newer, broken = (upload("team", f"# {number}") for number in range(4))
    record_verdict(broken, Verdict(False, "FAILED"))
    assert team_of(account("team")).playing is None
    record_verdict(oldest, Verdict(True, "OK"))
    assert team_of(account("team")).playing == oldest
    record_verdict(newer, Verdict(True, "OK"))
    record_verdict(older, Verdict(True, "OK"))
    assert team_of(account("team")).playing == newer


def test_slow_checks_make_way_for_a_quick_one(folder, monkeypatch):
    (folder.root / "arena.toml").write_text("jobs = 1\nmove_time = 3600")
    monkeypatch.setattr(checks, "SLOW_CHECK_SECONDS", 0.1)
    asleep = bot(on_message='time.sleep(3000 * (message["type"] == "turn"))')
    slow, quick = [upload(f"slow{n}", asleep) for n in range(3)], upload("quick", bot())
    with closing(checks.Checker(folder.event(), Status(folder.root))) as checker:
        wait_until(lambda: checker.step() or quick.refresh_from_db() or quick.checked)
    assert quick.status == "accepted"
    assert waiting_uploads(first_event()) == slow[2:]
    assert "takes long to check" in waiting_uploads(first_event())[0].verdict


def test_a_check_that_always_crashes_ends_and_uses_no_quota(folder, monkeypatch):
    monkeypatch.setattr(checks, "check_upload", abs)  # which cannot take those arguments
    monkeypatch.setattr(checks, "_LONGEST_WAIT", 0)
    monkeypatch.setattr(checks, "MOST_CRASHES", 2)
    sent = upload("alice", "pass")
    with closing(checks.Checker(folder.event(), Status(folder.root))) as checker:
        wait_until(lambda: checker.step() or sent.refresh_from_db() or sent.status == "rejected")
    assert (sent.attempts, sent.server_failed, "crashes" in sent.verdict) == (2, True, True)


def test_going_back_is_not_undone_by_an_earlier_uploads_check(folder):
    good, waiting = upload("team", "# good"), upload("team", "# waiting")
    record_verdict(good, Verdict(True, "OK"))
    go_back_to(good)
    record_verdict(waiting, Verdict(True, "OK"))
    assert team_of(account("team")).playing == good
    record_verdict(later := upload("team", "# later"), Verdict(True, "OK"))
    assert team_of(account("team")).playing == later
