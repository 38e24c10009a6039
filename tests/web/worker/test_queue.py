"""The order of checks, and which upload plays after them. No worker runs here."""

from arena.web.models import Upload
from arena.web.worker.checks import record_verdict
from arena.web.worker.queue import queue_position, waiting_uploads
from arena.web.worker.tasks import Verdict
from tests.web.worker.club import account, upload


def test_teams_take_turns(folder):
    first, second, third = (upload("eager", f"# {number}") for number in range(3))
    other = upload("other", "# other")
    assert waiting_uploads() == [first, other, second, third]

    Upload.objects.filter(pk=first.pk).update(status="checking")
    latecomer = upload("latecomer", "# late")
    record_verdict(first, Verdict(True, "OK"))
    first.refresh_from_db()
    positions = [queue_position(one) for one in (first, other, latecomer, second, third)]
    assert positions == [None, 1, 2, 3, 4]


def test_an_older_upload_that_finishes_last_does_not_play(folder):
    oldest, older, newer, broken = (upload("team", f"# {number}") for number in range(4))
    record_verdict(broken, Verdict(False, "FAILED"))
    assert account("team").team.playing is None
    record_verdict(oldest, Verdict(True, "OK"))
    assert account("team").team.playing == oldest
    record_verdict(newer, Verdict(True, "OK"))
    record_verdict(older, Verdict(True, "OK"))
    assert account("team").team.playing == newer
