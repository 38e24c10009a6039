"""A server's folder as the release f72010d left it, with what its users knew. Never remake it."""

import json
import re
import sqlite3
import tarfile
import tomllib
from contextlib import closing
from pathlib import Path

from tests.support import arena, wait_until
from tests.web.clients import NEW_PASSWORD, PASSWORD
from tests.web.running import direct_session, serving

SAMPLE = Path(__file__).with_name("released")
KNOWN = json.loads((SAMPLE / "known.json").read_text(encoding="utf-8"))


def send(url, form):
    session = direct_session()
    token = re.search(r'middlewaretoken" value="(\w+)', session.get(url).text)[1]
    assert session.post(url, form | {"csrfmiddlewaretoken": token}).history
    return session


def test_it_becomes_the_first_event_with_nothing_lost(tmp_path):
    with tarfile.open(SAMPLE / "club.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    root = tmp_path / "club"
    with closing(sqlite3.connect(root / "server/accounts.sqlite3")) as database, database:
        database.execute("UPDATE web_invitation SET expires = '2999-01-01 00:00:00'")
        database.execute("UPDATE django_session SET expire_date = '2999-01-01 00:00:00'")

    with serving(root) as server:
        url, ada, script = server.url, direct_session(), direct_session()
        ada.cookies["sessionid"] = KNOWN["session"]
        script.headers["Authorization"] = f"Bearer {KNOWN['token']}"
        assert server.organiser_link is None
        (event,) = script.get(f"{url}/api/v1/events").json()["events"]
        assert (event["title"], event["open"]) == ("First term", True)  # by its extension
        sent = [script.get(f"{url}/api/v1/submissions/{id}").json() for id in (1, 2, 3)]
        assert [one["status"] for one in sent] == ["accepted", "accepted", "rejected"]
        assert script.get(f"{url}/api/v1/leaderboard").json()["games"] == KNOWN["games"]
        assert "Only members see the leaderboard" in direct_session().get(url).text

        page = ada.get(f"{url}/my/").text
        for text in (
            "Otters",
            'versions/1">Version 1</a></dd>',
            "1 Jan 2199, 12:00 CET",
            "of 7 up",
        ):
            assert text in page
        assert ada.get(f"{url}/my/versions/2/source").content.endswith(b"# second\n")
        assert ada.get(f"{url}/replays/{KNOWN['game']}.js").ok
        game = re.search(r"#game=([\w-]+)", ada.get(f"{url}/my/matches/1").text)[1]
        assert ada.get(f"{url}/replays/{game}.js").ok
        assert "Otters" in send(url + KNOWN["link"], NEW_PASSWORD).get(f"{url}/my/").text

        def log_in(name):
            return send(f"{url}/login", {"name": name, "password": PASSWORD})

        assert "disqualified: Copied." in log_in("eve").get(f"{url}/my/").text
        assert "disqualified: Not enrolled." in log_in("cy").get(f"{url}/my/").text
        boss = log_in("boss")
        assert boss.get(f"{url}/organiser/rounds/2/grades").text == KNOWN["grades"]
        assert "Scores against random" in boss.get(f"{url}/organiser/rounds/2").text
        assert "Gave Otters until" in boss.get(f"{url}/organiser/log").text

        later = script.post(f"{url}/api/v1/submissions", files={"file": ("bot.py", "1 / 0")}).json()
        wait_until(lambda: script.get(f"{url}/api/v1/submissions/{later['id']}").json()["reason"])

    text = (root / "arena.toml").read_text(encoding="utf-8")
    assert text.startswith("# The first term.\n")
    written, until = tomllib.loads(text), "2199-01-01 12:00 Europe/Paris"
    assert written["due"] == "2026-07-01 23:59 Europe/Paris"
    assert written["grading"] == {"extensions": {"ada": until, "bob": until}}
    arena("verify", cwd=root)
