"""Drafts, Try and Submit, as the editor's script asks for them. test_first_bot.py has a browser."""

import html
import json
import re
from contextlib import closing

import pytest
from django.test import Client
from django.utils import timezone

from arena.submissions import read_submission
from arena.templates import MAIN_FILES
from arena.web import drafts, identities, uploads
from arena.web.draft_files import MOST_BYTES
from arena.web.erasing import erase_person
from arena.web.memberships import move_to_team
from arena.web.models import Draft, Job, Upload
from arena.web.worker import checks
from arena.web.worker.status import Status
from arena.web.worker.trying import place_of_error
from tests.builds.test_templates import EACH_TEMPLATE
from tests.support import wait_until
from tests.web.clients import configure, first_event, team_of, text_of, upload
from tests.web.worker.club import bot

AS_SCRIPT = {"Accept": "application/json"}


@pytest.fixture
def ada(log_in):
    return log_in("ada")


def opened(client, query=""):
    page = client.get(f"/editor/{query}").text
    return json.loads(html.unescape(re.search(r'data-opened="([^"]+)"', page)[1]))


def save(client, files, stamp="a", after=(), version=None):
    sent = {"files": list(files.items()), "stamp": stamp, "after": after, "title": "T"}
    body = sent | {"version": version}
    return client.post("/editor/save", body, content_type="application/json", headers=AS_SCRIPT)


def act(client, what, stamp="a"):
    return client.post(f"/editor/{what}", {"stamp": stamp}, headers=AS_SCRIPT)


def texts():
    return [draft.files[0][1] for draft in Draft.objects.order_by("pk")]


@pytest.fixture
def tried(folder):
    """Saves the files and tries them. Returns the finished job."""

    def tried(client, files):
        save(client, files, stamp := str(Job.objects.count()))
        assert act(client, "try", stamp).status_code == 200
        job = Job.objects.last()
        with closing(checks.Checker(folder.event(), Status(folder.root))) as checker:
            wait_until(lambda: checker.step() or job.refresh_from_db() or job.finished, 200)
        return job

    return tried


def test_it_opens_on_the_latest_work(ada):
    assert opened(ada)["files"][0][0] == "main.py"
    assert not Draft.objects.exists()
    upload(ada, {"notes.txt": b"x", "mine.py": b"pass\r\n", "weights": b"\xff"})
    checks.record_verdict(Upload.objects.get(), checks.Verdict(True, "OK"))
    assert opened(ada)["files"] == [["mine.py", "pass\n"], ["notes.txt", "x"], ["weights", None]]
    save(ada, {"a.py": "</script>"})
    assert opened(ada)["files"] == [["a.py", "</script>"]]
    assert opened(ada, "?starter=python")["id"] is opened(ada, "?version=1")["id"] is None


@pytest.mark.parametrize("query", ["starter=club", "version=2", "version=²", f"version={'9' * 30}"])
def test_nothing_else_can_be_opened(ada, log_in, query):
    eve = log_in("eve")
    for client in ada, eve, eve:
        upload(client)
    assert ada.get(f"/editor/?{query}").status_code == 404


def test_a_save_never_replaces_text_that_it_has_not_seen(ada):
    first = save(ada, {"a": "one"}).json()
    assert save(ada, {"a": "two"}, "b", ["a"]).json() == first
    assert save(ada, {"a": "three"}, "c", ["a", "b"]).json() == first  # b's answer was lost
    for _ in range(2):
        assert save(ada, {"a": "another tab's"}, "d", ["a"]).json() != first
    assert texts() == ["three", "another tab's"]
    assert act(ada, "submit", "b").status_code == 409


def test_a_teammate_can_neither_see_nor_change_a_draft(ada, log_in):
    bob = log_in("bob")
    move_to_team(bob.account, team_of(ada.account))
    upload(ada)
    own = save(ada, {"a": "ada's"}, version=1).json()["id"]
    assert opened(bob, f"?draft={own}")["id"] is None
    save(bob, {"a": "bob's"}, "b", ["a"])
    assert bob.post(f"/editor/drafts/{own}/delete").status_code == 404
    assert act(bob, "submit", "a").status_code == 409
    assert act(bob, "submit", "b").url == "/my/versions/2"
    assert texts() == ["ada's", "bob's"]
    assert "latest version, which <bdi>bob</bdi> made" in text_of(ada.get("/editor/"))
    assert "does not follow" not in text_of(bob.get("/editor/"))


def test_drafts_follow_a_merge_and_go_with_an_erasure(own_cache, ada, log_in):
    save(twin := log_in("twin"), {"a": "mine"})
    identities.merge(twin.account, ada.account)
    assert opened(ada)["files"] == [["a", "mine"]]
    act(ada, "try")
    erase_person(ada.account)
    assert Draft.objects.count() == Job.objects.count() == 0


@pytest.mark.not_quick
def test_an_erasure_leaves_nothing_of_theirs_in_the_cache(own_cache, ada, log_in, tried):
    def cached():
        paths = list(own_cache.rglob("*"))
        return b"".join(bytes(p) + (p.read_bytes() if p.is_file() else b"") for p in paths).lower()

    upload(log_in("eve"), {"bot.py": bot("# chutney").encode()})
    upload(ada, {"marmalade.py": b"marmalade ("})
    tried(ada, {"bot.py": bot("marmalade = 1"), "marmalade.py": ""})
    tried(ada, dict(opened(ada, "?starter=python")["files"]) | {"b/bot.py": bot("# marmalade")})
    with closing(checks.Checker(first_event().folder, Status(own_cache))) as checker:
        wait_until(lambda: checker.step() or not Upload.objects.filter(checked=None))
    opened(ada, "?version=1")
    assert b"marmalade" in cached()
    erase_person(ada.account)
    assert b"marmalade" not in cached()
    (build,) = own_cache.glob("builds/*/bot/bot.py")  # which need not be made again
    assert "chutney" in build.read_text()


def test_submit_keeps_the_files_that_the_editor_cannot_show(ada):
    large = b"#" * MOST_BYTES
    upload(ada, {"bot.py": b"old", "net.bin": b"\0\1", "table.py": large})
    files = dict(opened(ada, "?version=1")["files"]) | {"bot.py": "new"}
    save(ada, files, version=1)
    assert act(ada, "submit").url == "/my/versions/2"
    sent = read_submission(Upload.objects.get(number=2).source).read_files()
    assert sent == {"bot.py": b"new", "net.bin": b"\0\1", "table.py": large}

    Upload.objects.update(status="rejected")
    uploads.delete_files(Upload.objects.get(number=2))
    assert "in a version that has been deleted" in act(ada, "submit").json()["error"]


def test_submit_keeps_to_the_rules_of_an_upload_and_saving_goes_on(ada):
    configure(deadline=timezone.now() - uploads.QUOTA_PERIOD)
    assert save(ada, {"a": ""}).status_code == 200
    assert "deadline passed" in act(ada, "submit").json()["error"]


def test_what_cannot_be_kept_is_refused_by_name(ada, monkeypatch):
    for size in MOST_BYTES + 1, 10 * MOST_BYTES:
        assert "512 KiB" in save(ada, {"a": "x" * size}).json()["error"]
    assert save(ada, {}).status_code == save(ada, {"a": 1}).status_code == 400
    save(ada, {"../out.py": ""})
    for what in "try", "submit":
        assert "leads outside" in act(ada, what).json()["error"]
    monkeypatch.setattr(drafts, "MOST_DRAFTS", 1)
    assert "Delete one" in save(ada, {"a": ""}, "b").json()["error"]
    assert save(Client(), {"a": ""}).status_code == 401


def test_tries_have_a_quota_of_their_own_and_make_no_version(ada):
    configure(try_quota=2, upload_quota=1)
    save(ada, {"a.py": ""})
    act(ada, "try")
    assert "not over yet" in act(ada, "try").json()["error"]
    for wanted in 200, 429:
        Job.objects.update(status="done", result={})
        assert act(ada, "try").status_code == wanted
    assert not Upload.objects.exists()
    assert act(ada, "submit").status_code == 302
    Job.objects.update(created=timezone.now() - uploads.QUOTA_PERIOD)
    act(ada, "try")
    assert Job.objects.count() == 1
    configure(try_quota=0)
    assert "turned Try off" in act(ada, "try").json()["error"]


@pytest.mark.not_quick
def test_a_try_shows_the_line_the_prints_and_the_game_of_a_fault(ada, log_in, tried):
    files = dict(opened(ada)["files"])
    slip = "    print('<b>', turn.phase)\n    1 / (turn.phase != 'play')\n    if turn.phase =="
    files["main.py"] = files["main.py"].replace("    if turn.phase ==", slip)
    job = tried(ada, files)
    assert job.result["place"] == ["main.py", 14]
    assert job.result["why"].endswith("ZeroDivisionError: division by zero")
    (arranged, said), (fault, last_words) = job.result["printed"]
    assert (arranged[:7], said, fault) == ("arrange", "<b> arrange", "(fault)")
    assert last_words.startswith("<b> play")
    assert "<td>&lt;b&gt; arrange" in ada.get(f"/editor/tries/{job.pk}").text
    replay = f"/replays/try{job.pk}.js"
    assert ada.get(replay).text.startswith(f'arena.deliver("{replay[1:]}"')
    assert Client().get(replay).status_code == log_in("eve").get(replay).status_code == 404


@pytest.mark.not_quick
def test_tries_run_side_by_side_and_each_finds_its_own(folder, log_in):
    (folder.root / "arena.toml").write_text("jobs = 2\n")
    for name in "ada", "bob", "eve", "ivy", "joe":
        save(client := log_in(name), {"bot.py": bot(f"print('{name}', file=sys.stderr)")})
        act(client, "try")
    at_once = set()
    with closing(checks.Checker(folder.event(), status := Status(folder.root))) as checker:
        while Job.objects.filter(finished=None).exists():
            checker.step()
            at_once.add(len(status.doing))
    assert {0, 2} <= at_once
    for job in Job.objects.all():
        assert job.result["printed"] == [["(startup)", job.account.name]]


@pytest.mark.not_quick
def test_a_try_reads_nothing_of_the_servers_and_tells_no_path(folder, ada, tried):
    folder.key.write_text("a canary")
    result = tried(ada, {"bot.py": bot(f"print(open({str(folder.key)!r}).read())")}).result
    assert not result["ok"]
    assert folder.key.read_text() not in str(result)
    assert str(folder.root) not in str(result)


@pytest.mark.not_quick
@pytest.mark.parametrize("language", EACH_TEMPLATE)
def test_every_starter_works_and_a_slip_is_found_at_its_line(ada, tried, language):
    files, main = dict(opened(ada, f"?starter={language}")["files"]), MAIN_FILES[language]
    assert next(iter(files)) == main
    assert tried(ada, files).result["ok"]
    lines = files[main].splitlines()
    result = tried(ada, files | {main: "\n".join([*lines, ") slip (", ""])}).result
    assert result["place"] == [main, len(lines) + 1], result["verdict"]
    assert result["why"]


@pytest.mark.parametrize(
    ("said", "place"),
    [
        (
            'File "main.py", line 3\nFile "a/b.py", line 9\nFile "protocol.py", line 1',
            ("a/b.py", 9),
        ),
        ("domain.py:4: no\nmain.py:5: error\nmain.py:6: error", ("main.py", 5)),
        ("it took too long", None),
    ],
)
def test_the_place_is_the_authors_innermost_call_or_first_error(said, place):
    assert place_of_error(said, ["main.py", "a/b.py", "protocol.py"]) == place
