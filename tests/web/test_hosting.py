"""docs/hosting.md: a real server behind a real Caddy, its organiser on a phone, and its backups."""

import csv
import json
import os
import re
import socket
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import (
    BOTS,
    ROOT,
    add_python_bot,
    add_shipped,
    arena,
    arena_process,
    exported,
    needs,
    wait_until,
)
from tests.web.clients import PASSWORD
from tests.web.running import direct_session, serving

GRADEBOOK = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Palace (77)\r\n"
    "    Points Possible,,,,,20\r\n"
    '"Müller, Zoë",101,s1,zoe,A,\r\n'
    '"Nobody, Ned",102,s2,ned,A,\r\n'
)


def documented(language):
    page = (ROOT / "docs/hosting.md").read_text(encoding="utf-8")
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]


def small_club(root, deals, on_message="pass"):
    """Its bots are weak, so that a few games settle a final."""
    add_shipped(root, "random.py")
    add_python_bot(root, "plain", on_message)
    (root / "arena.toml").write_text(f"deals = {deals}\njobs = 1\n")
    return root


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    """A server with `public`, its address through Caddy, and `trust`, Caddy's root certificate."""
    home = tmp_path_factory.mktemp("hosted")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host = f"localhost:{probe.getsockname()[1]}"
    with serving(small_club(home / "club", 4), "--url", f"https://{host}") as server:
        site = documented("caddyfile").replace("arena.example.org", host)
        site = site.replace("127.0.0.1:8000", server.url.removeprefix("http://"))
        local = "admin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects"
        (home / "Caddyfile").write_text(f"{{\n{local}\ndefault_bind 127.0.0.1\n}}\n{site}")
        server.public = f"https://{host}"
        server.trust = str(home / "caddy/pki/authorities/local/root.crt")
        env = {"PATH": os.environ["PATH"], "HOME": home, "XDG_DATA_HOME": home}

        def is_up():
            assert caddy.poll() is None
            with suppress(OSError):
                return direct_session().get(f"{server.public}/healthz", verify=server.trust).ok

        with subprocess.Popen(["caddy", "run"], cwd=home, env=env) as caddy:
            try:
                wait_until(is_up)
                yield server
            finally:
                caddy.kill()


def submit(server, name, source, status=0):
    token = server.token(name)
    env = {"ARENA_TOKEN": token, "REQUESTS_CA_BUNDLE": server.trust, "no_proxy": "localhost"}
    return arena("submit", source, "--to", server.public, env=env, status=status)


@needs("systemd-analyze")
def test_the_service_file_is_sound(tmp_path):
    unit = tmp_path / "arena.service"
    command = str(Path(sys.executable).with_name("arena"))
    unit.write_text(documented("ini").replace("/opt/arena/bin/arena", command))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "arena.service" not in done.stderr  # an unknown key is only a warning


@needs("caddy")
@pytest.mark.slow
def test_a_competition_from_the_first_link_to_the_gradebook(hosted, visit, tmp_path):
    """One test, since each part needs the earlier ones and a server takes seconds to start."""
    from playwright.sync_api import expect

    link = hosted.organiser_link.removeprefix(f"{hosted.public}/")
    phone = {"viewport": {"width": 375, "height": 667}, "ignore_https_errors": True}
    page = visit(f"{hosted.public}/", link, **phone)

    def press(name, role="button"):
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, page.url
        page.get_by_role(role, name=name, exact=True).first.click()
        page.wait_for_load_state()

    def save(name):
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        return Path(download.value.path())

    def rows(path):
        return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))

    def board():
        url = f"{hosted.public}/leaderboard.json"
        answer = direct_session().get(url, verify=hosted.trust)
        return (
            {bot["name"] for bot in answer.json()["bots"] if bot["games"]} if answer.ok else set()
        )

    page.get_by_label("Your name").fill("teacher")
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)
    press("Make my account")
    assert all(cookie["secure"] for cookie in page.context.cookies())

    press("Organiser", "link")
    press("Settings", "link")
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    page.get_by_label("Deadline").fill("2999-01-01T09:00")
    press("Save")
    expect(page.get_by_text("1 Jan 2999, 09:00 JST")).to_be_visible()

    (gradebook := tmp_path / "Palace grades.csv").write_bytes(GRADEBOOK.encode())
    press("People", "link")
    page.get_by_label("A roster").set_input_files(gradebook)
    press("Make invitations")
    invited = rows(save("Save them as CSV"))
    assert [row["name"] for row in invited] == ["Zoë Müller", "Ned Nobody"]
    assert invited[0]["link"].startswith(f"{hosted.public}/invitation/")

    press("Settings", "link")
    expect(page.get_by_label("Who sees the leaderboard")).to_have_value("members")
    page.get_by_label("Who sees the leaderboard").select_option("public")
    page.get_by_label("Show real names").check()
    press("Save")

    press("Queue", "link")
    assert "Accepted" in submit(hosted, "Zoë Müller", BOTS / "tactician.py").stdout
    (broken := tmp_path / "broken.py").write_text("import no_such_module\n")
    assert "no_such_module" in submit(hosted, "Zoë Müller", broken, status=1).stdout
    expect(page.locator(".status.rejected")).to_be_visible()  # with no reload
    wait_until(lambda: "Zoë Müller" in board())

    press("Rounds", "link")
    page.get_by_label("Deals", exact=True).fill("6")
    press("Start grading")
    page.get_by_label("Your gradebook").set_input_files(gradebook)  # which waits for the grades
    (score,) = rows(save("All scores as CSV"))
    assert (score["name"], score["games"]) == ("Zoë Müller", "12")
    assert "Zoë Müller.html".encode() in save("Feedback pages").read_bytes()
    press("Fill it in")
    expect(page.get_by_text("Ned Nobody").or_(page.get_by_text("Nobody, Ned"))).to_be_visible()
    marks = {row["ID"]: row["Palace (77)"] for row in rows(save("Save Palace grades-filled.csv"))}
    assert float(marks["101"]) == pytest.approx(20 * float(score["score"]), abs=0.01)

    press("Rounds", "link")
    page.get_by_label("Places to settle").fill("1")
    press("Start the final")
    expect(page.get_by_role("heading", name="Settled after")).to_be_visible()
    expect(page.locator("tbody th").first).to_have_text("Zoë Müller")

    press("People", "link")
    press("Zoë Müller", "link")
    page.get_by_label("Reason").fill("copied a shipped bot")
    press("Disqualify")
    wait_until(lambda: board() == {"plain", "random"})
    press("Reinstate")
    wait_until(lambda: "Zoë Müller" in board())
    press("Log", "link")
    expect(page.get_by_text("Disqualified Zoë Müller: copied a shipped bot")).to_be_visible()
    press("Queue", "link")
    arena("verify", "--rerun", "bots", cwd=hosted.root)


@pytest.mark.slow
def test_a_backup_taken_under_load_restores_every_upload_and_game(tmp_path):
    unhurried = "time.sleep(0.001)"  # so that games are always under way, at little cost
    source, acknowledged = add_python_bot(tmp_path, "own", unhurried).read_bytes(), []
    club = small_club(tmp_path / "club", 100_000, unhurried)

    def send():
        files = {"file": ("bot.py", source + b"# %d\n" % len(acknowledged))}
        acknowledged.append(ada.post(f"{server.url}/api/v1/submissions", files=files).json()["id"])

    def status(upload):
        return ada.get(f"{server.url}/api/v1/submissions/{upload}").json()["status"]

    def games():
        answer = ada.get(f"{server.url}/api/v1/leaderboard")
        return answer.json()["games"] if answer.ok else 0

    with serving(club) as server, ThreadPoolExecutor() as threads:
        ada = server.api("ada")
        played = wait_until(games)
        send()
        backup = threads.submit(arena_process, "backup", cwd=server.root)
        send()
        archive = server.root / backup.result().stdout.strip()
    assert archive.stat().st_mode & 0o077 == 0

    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path / "restored", filter="tar")
    (restored,) = (tmp_path / "restored").iterdir()
    kept = exported(restored)
    assert len(kept) >= played
    assert set(map(json.dumps, kept)) <= set(map(json.dumps, exported(server.root)))
    assert (restored / "server").stat().st_mode & 0o077 == 0
    with serving(restored) as server:
        wait_until(lambda: status(acknowledged[0]) == "accepted")  # with the token of before
        wait_until(lambda: games() > len(kept))
    arena("verify", cwd=restored)


def test_a_backup_overwrites_nothing_and_leaves_nothing_half_made(folder):
    from arena.errors import ArenaError
    from arena.web.backup import back_up

    for target, message in [
        (folder.root, "already there"),
        (folder.root / "no/such", "no folder"),
        (folder.uploads / "copy", "inside what is to be copied"),
    ]:
        with pytest.raises(ArenaError, match=message):
            back_up(folder, target)
    back_up(folder, folder.root.with_name("copy"))
    assert folder.root.with_name("copy").joinpath("server", folder.database.name).is_file()
    (folder.root / "results").mkdir()
    (folder.root / "results/arena.sqlite").write_bytes(b"damaged" * 1000)
    with pytest.raises(ArenaError, match="damaged"):
        back_up(folder, folder.root.with_name("second.zip"))
    assert sorted(path.name for path in folder.root.parent.iterdir()) == ["club", "copy"]
