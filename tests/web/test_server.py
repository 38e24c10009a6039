"""`arena serve`, `arena invite` and `arena token`, against a real server."""

import json
import re
import resource
import shutil
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from arena.web.folder import ServerFolder
from arena.web.listener import MAX_BODY
from arena.web.models import Upload
from tests.support import ARENA, add_shipped, arena, arena_process
from tests.web.clients import NEW_PASSWORD
from tests.web.conftest import use_folder
from tests.web.running import direct_session, serving

PUBLIC = "https://arena.test"


@pytest.fixture(scope="module")
def server(empty_folder, tmp_path_factory):
    """With a single bot, so that its ladder has nothing to play."""
    root = shutil.copytree(empty_folder.root, tmp_path_factory.mktemp("served") / "club")
    add_shipped(root, "rank_order.py")
    with serving(root, command=ARENA) as server:
        yield server


@pytest.fixture(scope="module")
def ada(server):
    return server.api("ada")


def form_token(page):
    return {"csrfmiddlewaretoken": re.search(r'middlewaretoken" value="(\w+)', page.text)[1]}


def test_it_listens_on_loopback_and_answers_to_no_other_name(server):
    assert server.organiser_link.startswith("http://127.0.0.1:")
    strange = direct_session().get(f"{server.url}/login", headers={"Host": "rebound.test"})
    assert (strange.status_code, "--url" in strange.text) == (400, True)


def test_a_second_server_is_refused_in_the_folder_or_on_the_port(server, tmp_path):
    port = urlsplit(server.url).port
    assert "already running" in arena("serve", server.root, "--port", port, status=1).stderr
    assert f"Port {port} is in use" in arena("serve", tmp_path, "--port", port, status=1).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("settings", "flags", "reason"),
    [
        ('sandbox = "off"', [], "does not start without the sandbox"),
        ("port = 70000", [], "port must be a whole number"),
        ("", ["--url", "arena.test"], "--url must be"),
        ("", ["--url", "https://arena.test/club"], "with no path"),
        ('proxy = "localhost"', ["--url", PUBLIC], "--proxy must be an IP address"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(tmp_path, settings, flags, reason):
    (tmp_path / "arena.toml").write_text(settings)
    assert reason in arena("serve", *flags, cwd=tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["arena.toml"]


def test_invite_makes_all_of_its_accounts_or_none(server):
    assert "cannot be a name" in server.command("invite", "bob", "a/b", status=2).stderr
    assert "no account named 'bob'" in server.command("token", "bob", status=2).stderr
    lines = server.command("invite", "bob", "Zoë Li").stdout.splitlines()
    assert [line.rpartition(" ")[0].strip() for line in lines] == ["bob", "Zoë Li"]

    link, browser = lines[1].split()[-1], direct_session()
    assert browser.post(link, NEW_PASSWORD | form_token(browser.get(link))).url.endswith("/my/")
    assert "--reset" in server.command("invite", "zoë li", status=2).stderr
    assert "A new password" in browser.get(server.invite("zoë li", "--reset")).text


def test_invite_and_token_need_a_servers_folder(tmp_path):
    assert "not a server's folder" in arena("invite", "ada", cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_it_does_not_start_where_no_sandbox_works(tmp_path):
    without = {"ARENA_SANDBOX_BACKEND": "bubblewrap", "PATH": str(tmp_path)}
    error = arena("serve", "--port", 0, cwd=tmp_path, env=without, status=1).stderr
    assert "does not start without the sandbox" in error
    assert "--sandbox off" not in error
    assert not list(tmp_path.iterdir())


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / "server").mkdir()
    (tmp_path / "server" / "accounts.sqlite3").write_text("something else" * 100)
    for command in (["token", "ada"], ["serve", "--port", 0]):
        assert "restore a backup" in arena_process(*command, cwd=tmp_path, status=1).stderr


RAW_UPLOAD = "POST /api/v1/submissions HTTP/1.1\r\nHost: 127.0.0.1\r\n"


@pytest.mark.parametrize("expect", ["", "Expect: 100-continue\r\n"])
def test_an_oversized_upload_is_refused_from_its_headers_alone(server, expect):
    head = f"{RAW_UPLOAD}Content-Length: {10**12}\r\n{expect}\r\n"
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), 120) as connection:
        connection.sendall(head.encode())
        answer = connection.makefile("rb").read()
    assert answer.startswith(b"HTTP/1.1 413")
    assert "at most 64 MiB" in json.loads(answer.partition(b"\r\n\r\n")[2])["error"]


def test_a_client_that_sends_it_all_before_reading_still_gets_the_refusal(server):
    head = f"{RAW_UPLOAD}Content-Length: {MAX_BODY}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), 120) as connection:
        connection.sendall(head.encode() + bytes(MAX_BODY))
        assert connection.makefile("rb").read().startswith(b"HTTP/1.1 413")


def test_a_sender_cannot_say_when_its_upload_arrived(server):
    forger = server.api("forger")
    url, headers = f"{server.url}/api/v1/submissions", {"X-Arena-Arrived": "2001-01-01T00:00Z"}
    forger.post(url, files={"file": ("bot.py", b"pass")}, headers=headers).raise_for_status()
    with use_folder(ServerFolder(server.root)):
        assert Upload.objects.get(team__name="forger").created.year > 2001


def test_an_upload_that_the_disk_cannot_take_is_refused_and_the_next_is_not(server, ada):
    def send():
        return ada.post(
            f"{server.url}/api/v1/submissions", files={"file": ("a.pdf", bytes(8 << 20))}
        )

    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4 << 20, usual[1]))
    refused = send()
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
    assert (refused.status_code, "disk is full" in refused.json()["error"]) == (507, True)
    assert send().status_code == 202


def test_uploads_that_come_together_get_a_number_each(server, ada):
    def send(_):
        client, url = direct_session(), f"{server.url}/api/v1/submissions"
        client.headers = ada.headers
        queued = client.post(url, files={"file": ("notes.pdf", b"no bot")}).json()
        return client.get(f"{url}/{queued['id']}").json()["number"]

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(send, range(8)))) == 8


@pytest.mark.slow
def test_the_first_start_and_restarts_behind_a_proxy(tmp_path):
    root = tmp_path / "a new club"
    with serving(root) as first:
        assert (root / "arena.toml").is_file()
        assert (root / "bots" / "tactician.py").is_file()
        assert stat.S_IMODE((root / "server").stat().st_mode) == 0o700
    assert first.process.returncode == 0
    shutil.rmtree(root / "bots")
    add_shipped(root, "rank_order.py")
    arena_process("invite", "ada", cwd=root)
    token = arena_process("token", "ada", cwd=root).stdout.strip()

    with serving(root, "--url", "HTTPS://Arena.test:443/") as second:
        browser = direct_session()
        browser.headers.update(
            {"Host": "arena.test", "X-Forwarded-Proto": "https", "Origin": PUBLIC}
        )
        assert browser.get(first.organiser_link.replace(first.url, second.url)).status_code == 404
        assert second.organiser_link.startswith(f"{PUBLIC}/invitation/")
        link = second.organiser_link.replace(PUBLIC, second.url)
        page = browser.get(link)
        assert "max-age" in page.headers["Strict-Transport-Security"]
        form = {"name": "boss"} | NEW_PASSWORD | form_token(page)
        cookies = {cookie.name: cookie.value for cookie in page.cookies}  # sent on HTTPS only
        done = browser.post(link, form, cookies=cookies, allow_redirects=False)
        assert done.status_code == 302
        assert {cookie.secure for cookie in done.cookies} == {True}

    with serving(root) as third:
        assert third.organiser_link is None
        assert not (root / "bots" / "tactician.py").exists()
        headers = {"Authorization": f"Bearer {token}"}
        answer = direct_session().get(f"{third.url}/api/v1/submissions/1", headers=headers)
        assert answer.status_code == 404
