import errno
import io
import os
import re
import zipfile
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone

from arena.web import uploads
from arena.web.models import Team, Upload
from arena.web.views.games import _numbers
from arena.web.worker.bots_folder import update_bots_folder
from tests.web.clients import configure, extend, team_of, text_of, token_client, upload

API = "/api/v1/submissions"


@pytest.fixture
def ada(log_in):
    return log_in("ada")


@pytest.fixture
def script(ada):
    return token_client(ada.account)


def error_of(response):
    assert response.json().keys() == {"error"}
    return response.status_code, response.json()["error"]


def post_named(script, *names):
    """With the names as they are, which Django's own client would tidy."""
    heading = b'--X\r\nContent-Disposition: form-data; name="file"; filename="%s"\r\n\r\npass\r\n'
    body = b"".join(heading % name for name in names) + b"--X--\r\n"
    return script.generic("POST", API, body, "multipart/form-data; boundary=X")


def test_the_api_follows_an_upload_to_its_verdict(script):
    answer = upload(script, path=API)
    assert (answer.status_code, answer.json()) == (202, {"id": 1, "status": "queued"})

    def state(**changes):
        Upload.objects.update(version="abc", verdict="why", **changes)
        found = script.get(f"{API}/1").json()
        return found["id"], found["status"], found["reason"], found["version"]

    assert state() == (1, "queued", None, None)
    assert state(status="rejected") == (1, "rejected", "why", None)
    assert state(status="accepted") == (1, "accepted", None, "abc")


def test_the_page_and_the_api_give_the_place_in_the_queue(ada, script):
    for _ in range(12):
        upload(ada)
    assert "next in the queue" in text_of(ada.get("/my/versions/1"))
    assert "12th in the queue" in text_of(ada.get("/my/versions/12"))
    assert script.get(f"{API}/12").json()["position"] == 12


def test_the_apis_errors_are_json(ada, script):
    assert error_of(ada.get(f"{API}/1"))[0] == 401  # a session is no token
    assert error_of(Client(headers={"Authorization": "Bearer é"}).get(f"{API}/1"))[0] == 401
    for path in (f"{API}/1", f"{API}/{'9' * 30}", f"{API}/x", "/api/v1/nothing"):
        assert error_of(script.get(path))[0] == 404
    assert error_of(script.post("/api/v2/submissions"))[0] == 404
    assert error_of(script.delete(f"{API}/1"))[0] == 400
    assert error_of(script.post(API, {"file": "not a file"}))[0] == 400
    assert error_of(script.post(API, "{}", "application/json"))[0] == 400
    assert error_of(script.generic("POST", API, "x", "multipart/form-data"))[0] == 400


def test_the_source_comes_back_as_it_went_in_and_only_as_a_download(ada):
    page = b"\xef\xbb\xbf<script>alert(1)</script>\r\n"
    upload(ada, {"Zoë's bot.html": page})
    upload(ada, {"main.py": b"one", "helper.py": b""})
    one, two = (ada.get(f"/my/versions/{number}/source") for number in (1, 2))
    assert one.getvalue() == page
    archive = zipfile.ZipFile(io.BytesIO(two.getvalue()))
    assert {name: archive.read(name) for name in archive.namelist()} == {
        "ada-2/main.py": b"one",
        "ada-2/helper.py": b"",
    }
    for answer in (one, two):
        assert answer["Content-Type"] == "application/octet-stream"
        assert answer["Content-Disposition"].startswith("attachment")
        assert answer["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        (b"../../key", "key"),
        (b"/tmp/bot.py", "bot.py"),
        (b"C:\\\\Users\\\\ada\\\\bot.py", "bot.py"),
        (b"a\0\x1b.py", "a.py"),
        (b"<img src=x>.py", "<img src=x>.py"),
        ("Zoe\u0308.py".encode(), "Zoë.py"),
        (b"caf\xe9.py", None),
        (b"..", None),
        (b"", None),
        (("é" * 200).encode(), None),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_files_name_cannot_lead_out_of_its_folder(folder, ada, script, name, stored):
    assert post_named(script, name).status_code == (202 if stored else 400)
    assert [path.name for path in folder.uploads.glob("*/*")] == ([stored] if stored else [])
    if stored:
        assert ada.get("/my/versions/1/source").getvalue() == b"pass"
        assert b"<img src=x" not in ada.get("/my/").content + ada.get("/my/versions/1").content


def test_several_files_keep_their_folders(ada, script):
    assert post_named(script, b"main.py", b"a/x.py", b"a\\\\b/50%2F.py").status_code == 202
    archive = zipfile.ZipFile(io.BytesIO(ada.get("/my/versions/1/source").getvalue()))
    assert archive.namelist() == ["ada-1/a/b/50%2F.py", "ada-1/a/x.py", "ada-1/main.py"]


@pytest.mark.parametrize(
    ("other", "why"),
    [
        (b"./a/x.py", "Two files are named a/x.py"),
        (b"a", "both a file and a folder"),
        (b"a/../../key", "leads outside"),
        (b"/key", "leads outside"),
    ],
)
def test_files_that_cannot_lie_side_by_side_are_refused(folder, script, other, why):
    assert why in error_of(post_named(script, b"a/x.py", other))[1]
    assert not list(folder.uploads.iterdir())


def test_a_team_makes_room_on_its_disk_by_deleting_a_version(folder, ada, script):
    configure(disk_quota=1)
    big = {"bot.py": bytes(200_000)}
    assert [upload(script, big, API).status_code for _ in range(2)] == [202, 202]
    status, why = error_of(upload(script, big, API))
    assert (status, "Delete old versions" in why) == (413, True)
    assert upload(script, {f"{n}.py": b"" for n in range(30)}, API).status_code == 413

    assert "being checked" in text_of(ada.post("/my/versions/1/delete"))
    Upload.objects.update(status="accepted")
    ada.post("/my/versions/2/play")
    assert "while it plays" in text_of(ada.post("/my/versions/2/delete"))
    (copy := folder.root / "bots/_replaced/ada" / Upload.objects.first().source.parent.name).mkdir(
        parents=True
    )
    ada.post(re.search(r'action="([^"]+/delete)"', ada.get("/my/").text)[1])
    assert (len(list(folder.uploads.iterdir())), copy.exists()) == (1, False)
    assert ada.get("/my/versions/1/source").status_code == 404
    assert ada.post("/my/versions/1/play").status_code == 400
    assert upload(script, big, API).status_code == 202


def test_a_version_that_is_deleted_before_the_worker_replaces_it_leaves_no_copy(folder, ada):
    for number in (1, 2):
        upload(ada, {"bot.py": b"%d" % number})
        Upload.objects.filter(number=number).update(status="accepted", version=f"hash{number}")
        ada.post(f"/my/versions/{number}/play")
        ada.post("/my/versions/1/delete")
        update_bots_folder(folder.root / "bots", [team_of(ada.account)])
    assert [file.read_text() for file in folder.root.rglob("bot.py")] == ["2", "2"]
    assert _numbers(team_of(ada.account), None) == {"hash1": 1, "hash2": 2}  # for its games


def test_an_upload_says_that_it_was_dropped_after_a_logout(ada):
    ada.logout()
    assert "Your upload was not received" in ada.get(upload(ada)["Location"]).text
    assert not Upload.objects.exists()


def test_a_form_that_is_sent_twice_counts_once(ada):
    def send(token, source):
        form = {"csrfmiddlewaretoken": token, "file": SimpleUploadedFile("bot.py", source)}
        return ada.post("/my/upload", form)["Location"][-1]

    ada.get("/my/")
    sent = ("a", b"1"), ("a", b"1"), ("a", b"2"), ("b", b"2"), ("b", b"2")
    assert [send(*one) for one in sent] == ["1", "1", "2", "3", "3"]
    assert Upload.objects.get(number=3).source.read_bytes() == b"2"


def test_too_much_is_refused_and_not_stored(folder, script, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_BYTES", 10)
    assert error_of(upload(script, {"a": b"12345", "b": b"123456"}, API))[0] == 413
    assert error_of(post_named(script, *(b"%d" % n for n in range(5001))))[0] == 413
    assert not list(folder.uploads.iterdir())
    assert upload(script, {"a": b"12345", "b": b"12345"}, API).status_code == 202


def test_the_quota_counts_a_day_and_not_the_servers_failures(ada, script):
    configure(upload_quota=2)
    assert [upload(script, path=API).status_code for _ in range(3)] == [202, 202, 429]
    assert upload(ada).status_code == 429
    assert "2 uploads in 24 hours. The next is free on" in text_of(ada.get("/my/"))
    Upload.objects.filter(number=1).update(server_failed=True)
    Upload.objects.filter(number=2).update(created=timezone.now() - timedelta(hours=24))
    assert [upload(script, path=API).status_code for _ in range(3)] == [202, 202, 429]


def test_the_deadline_ends_uploads_and_going_back_unless_it_is_extended(ada, script):
    upload(ada)
    Upload.objects.update(status="accepted")
    configure(deadline=datetime(2021, 7, 1, 21, 59, tzinfo=UTC), time_zone="Europe/Paris")
    status, message = error_of(upload(script, path=API))
    assert (status, "1 Jul 2021, 23:59 CEST" in message) == (403, True)
    assert ada.post("/my/versions/1/play").status_code == 403
    extend("ada", timezone.now() + timedelta(hours=1))
    assert upload(script, path=API).status_code == 202
    ada.post("/my/versions/1/play")
    assert Team.objects.get().playing.number == 1
    assert ada.post("/my/versions/2/play").status_code == 400  # which is only queued


@pytest.mark.parametrize("path", ["/my/upload", API])
def test_an_upload_that_waited_for_a_thread_is_in_time(ada, script, path):
    configure(deadline=datetime(2021, 7, 1, 21, 59, tzinfo=UTC))
    client = script if path == API else ada
    client.defaults["HTTP_X_ARENA_ARRIVED"] = "2021-07-01T21:58:59+00:00"  # as the listener notes
    upload(client, path=path)
    assert Upload.objects.get().created.year == 2021


def test_a_disqualified_team_is_told_why(ada, script):
    Team.objects.get(name="ada").rule("It was copied.")
    assert error_of(upload(script, path=API)) == (403, "Your bot is disqualified: It was copied.")
    assert "It was copied." in text_of(ada.get("/my/"))


def test_the_files_are_flushed_before_the_upload_is_recorded(folder, ada, monkeypatch):
    flushed, flush = {}, os.fsync

    def watched(descriptor):
        flushed[os.fstat(descriptor).st_ino] = Upload.objects.count()
        flush(descriptor)

    monkeypatch.setattr(os, "fsync", watched)
    upload(ada)
    source = Upload.objects.get().source
    assert flushed == {path.stat().st_ino: 0 for path in (source, source.parent, folder.uploads)}


@pytest.mark.parametrize("full", ["nearly", "for the files", "for the database"])
def test_a_full_disk_is_named_and_costs_nothing(folder, ada, script, monkeypatch, full):
    def no_room(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    if full == "nearly":
        monkeypatch.setattr(uploads.shutil, "disk_usage", lambda _: SimpleNamespace(free=1 << 20))
    elif full == "for the files":
        monkeypatch.setattr(os, "fsync", no_room)
    else:
        monkeypatch.setattr(uploads, "printable", lambda _: "x" * 100_000)  # needs new pages
        connection.cursor().execute("PRAGMA max_page_count = 1")
    status, message = error_of(upload(script, path=API))
    assert (status, "disk is full" in message) == (507, True)
    assert "disk is full" in text_of(upload(ada))
    assert not Upload.objects.exists()
    assert not list(folder.uploads.iterdir())


def test_a_failure_shows_nothing_of_its_cause(ada, script, monkeypatch):
    monkeypatch.setattr(uploads, "receive", lambda *_: {}["a secret"])
    ada.raise_request_exception = script.raise_request_exception = False
    assert error_of(upload(script, path=API))[0] == 500
    page = text_of(upload(ada))
    assert "not your fault" in page
    assert "a secret" not in page


def test_an_unchanged_page_is_not_sent_again(ada):
    upload(ada)
    ada.get("/my/versions/1")
    known = {"If-None-Match": ada.get("/my/versions/1")["ETag"]}
    assert ada.get("/my/versions/1", headers=known).status_code == 304
    Upload.objects.update(status="rejected", verdict="<b>why</b>", build_log="<i>log</i>")
    changed = ada.get("/my/versions/1", headers=known).content
    assert b"&lt;b&gt;why" in changed
    assert b"&lt;i&gt;log" in changed
