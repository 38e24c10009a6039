"""A real server whose game is not Palace."""

import re
import shutil
import tarfile
from contextlib import contextmanager

import pytest
from django.test import Client
from django.utils import timezone

from arena.store.live import open_live
from arena.web.accounts import create_account, new_link
from arena.web.folder import ServerFolder
from arena.web.models import Action, Site, Team, Upload
from arena.web.worker.league import PATIENCE
from tests.publish.site.test_other_games import HOSTILE, HOSTILE_TITLE, PALACE_WORDS
from tests.support import arena, arena_process, wait_until
from tests.web.clients import (
    NEW_PASSWORD,
    PASSWORD,
    first_event,
    text_of,
    use_folder,
)
from tests.web.running import direct_session, serving
from tests.web.worker import club

SECRET = "ONLY FOR THE ORGANISER"
CHANGED = "is no longer the game that its event began with"


def new_folder(tmp_path, rules="games/wild.py"):
    (tmp_path / "club/games").mkdir(parents=True)
    shutil.copy(HOSTILE, tmp_path / "club/games/wild.py")
    (tmp_path / "club/arena.toml").write_text(f'rules = "{rules}"\ndeals = 4\njobs = 1\n')
    return tmp_path / "club"


@contextmanager
def running(root):
    """This process's Django shares its folder."""
    with serving(root) as server, use_folder(ServerFolder(root)):
        yield server


def reader(server, account):
    """Gets the server's pages, as that account."""
    session, link = direct_session(), new_link(account)
    token = re.search(r'middlewaretoken" value="(\w+)', session.get(link).text)[1]
    assert session.post(link, NEW_PASSWORD | {"csrfmiddlewaretoken": token}).history
    return lambda path: session.get(server.url + path)


def first_replay(get):
    game = wait_until(lambda: re.search(r"#game=([\w-]+)", get("/my/games").text))[1]
    return f"/replays/{game}.js"


def test_a_broken_game_stops_the_server_from_starting(tmp_path):
    root = new_folder(tmp_path)
    (root / "games/wild.py").write_text("class Game:\n    1 / 0\n")
    done = arena_process("serve", root, "--port", 0, status=1)
    assert "wild.py, line 2: ZeroDivisionError" in done.stderr
    assert not (root / "server").exists()


def test_a_game_that_fails_later_blames_nobody_and_tells_only_the_organiser(tmp_path):
    root = new_folder(tmp_path)
    with running(root) as server:
        good = club.checked(club.upload("ada", club.bot()))
        ada = reader(server, club.account("ada"))
        boss = reader(server, create_account("boss", organiser=True))
        replay = first_replay(ada)
        club.settled(ServerFolder(root))

        (root / "games/fail-move_text").touch()
        answers = [ada(replay), ada(replay)]
        assert [answer.status_code for answer in answers] == [500, 500]
        assert SECRET in boss("/organiser/log").text
        assert Action.objects.count() == 1

        (root / "games/fail-move_text").rename(root / "games/fail-apply")
        waiting = club.upload("ada", club.bot("pass"))
        wait_until(lambda: "The game itself failed" in ada("/my/versions/2").text)
        wait_until(lambda: SECRET in boss("/organiser/").text)
        match = club.finished(
            first_event().jobs.create(kind="match", upload=good, opponent="random")
        )
        assert match.status == "failed"

        (tmp_path / "late.py").write_text(club.bot())
        (tmp_path / "late.py").rename(root / "bots/late.py")
        wait_until(lambda: "The ladder is halted" in boss("/organiser/").text)
        asked = timezone.now() - PATIENCE  # so that it does not wait for that check
        grading = club.finished(first_event().jobs.create(kind="grade", created=asked))
        assert (grading.status, grading.attempts, SECRET in grading.error) == ("failed", 1, True)

        waiting.refresh_from_db()
        assert (waiting.status, waiting.attempts) == ("queued", 1)
        paths = "/", "/my/", "/my/versions/2", "/my/report", f"/my/matches/{match.pk}"
        for answer in [*answers, *map(ada, paths)]:
            assert not re.search(f"{SECRET}|{re.escape(str(root))}|Palace", answer.text)
        with open_live(root / "results") as results:
            assert not any(any(tally.faulted) for tally in results.tallies())

    (root / "games/fail-apply").unlink()
    with running(root):
        assert club.checked(waiting).status == "accepted"
        assert len(club.settled(ServerFolder(root))["bots"]) == 3


@pytest.mark.slow
def test_an_edited_game_is_refused_and_a_backup_has_the_real_one(tmp_path):
    root = new_folder(tmp_path)
    with running(root) as server:
        ada = reader(server, club.account("ada"))
        boss = reader(server, create_account("boss", organiser=True))
        arena("backup", tmp_path / "copy.tar", cwd=root)
        assert CHANGED not in boss("/organiser/").text

        (root / "games/wild.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
        assert CHANGED in boss("/organiser/").text
        assert CHANGED in arena("backup", tmp_path / "useless", cwd=root, status=2).stderr
        sent = club.checked(club.upload("ada", club.bot()))
        assert ada(first_replay(ada)).status_code == 200
        assert ada("/my/game").content == HOSTILE.read_bytes()
        match = club.finished(
            first_event().jobs.create(kind="match", upload=sent, opponent="random")
        )
        assert match.status == "done"

        spy = club.checked(club.upload("eve", club.bot(f"open({str(root / 'games/wild.py')!r})")))
        assert (spy.status, "PermissionError" in spy.verdict) == ("rejected", True)
        crashing = club.bot(on_message="assert message.get('id') != 2")
        crasher = club.checked(club.upload("eve", crashing))
        Upload.objects.filter(pk=crasher.pk).update(status="accepted")  # as if it had passed
        Team.objects.filter(name="eve").update(playing=crasher)
        eve = reader(server, club.account("eve"))
        transcript = wait_until(lambda: re.search(r'/transcripts/[^"]+', eve("/my/report").text))[0]
        assert '"view":{"secret"' in eve(transcript).text
        assert ada(transcript).status_code == 404
        assert CHANGED in club.finished(first_event().jobs.create(kind="final")).error
    assert CHANGED in arena_process("serve", root, "--port", 0, status=2).stderr
    assert not (tmp_path / "ran").exists()

    (root / "games/wild.py").write_text(f"{HOSTILE.read_text()}# mended\n")
    (root / "results").rename(tmp_path / "old results")
    with running(root) as server:
        ada = reader(server, club.account("ada"))
        wait_until(lambda: ada(first_replay(ada)).ok)
        assert ada(f"/my/matches/{match.pk}").ok

    with tarfile.open(tmp_path / "copy.tar") as archive:
        archive.extractall(tmp_path, filter="data")
    with running(tmp_path / "copy") as server:
        assert reader(server, club.account("ada"))("/my/game").content == HOSTILE.read_bytes()


def test_only_members_get_the_games_file(log_in, folder):
    shutil.copy(HOSTILE, folder.root / "wild.py")
    (folder.root / "arena.toml").write_text('rules = "wild.py"')
    assert 'href="/my/game"' in text_of(log_in("ada").get("/handout/"))
    assert log_in("eve").get("/my/game")["Content-Disposition"].endswith('filename="wild.py"')
    for path in "/my/game", "/handout/wild.py", "/wild.py", "/static/wild.py":
        assert Client().get(path).status_code in (302, 404)


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["games/wild.py", "openspiel:tic_tac_toe"])
def test_from_joining_to_the_final(tmp_path, visit, rules):
    from playwright.sync_api import expect

    def follow(name):
        page.get_by_role("link", name=name, exact=True).first.click()
        page.wait_for_load_state()
        assert not re.findall(PALACE_WORDS, page.locator("body").inner_text()), page.url

    def watch():
        page.get_by_role("button", name="Next move").click()
        expect(page.locator("#position")).to_contain_text("1 /")
        picture = page.locator("#pictures :is(img, pre)").first
        assert picture.evaluate("async (it) => (await it.decode?.(), it.offsetWidth)") > 100

    root = new_folder(tmp_path, rules)
    title = HOSTILE_TITLE if rules.endswith(".py") else "Tic Tac Toe"
    with running(root) as server:
        assert [path.name for path in (root / "bots").glob("[a-z]*")] == ["random.py"]
        page = visit(f"{server.url}/", f"join?code={Site.get().join_code}")
        expect(page.locator(".brand")).to_have_text(title)
        expect(page.locator(".lede")).to_contain_text(f"plays {title},")
        page.get_by_label("Your name").fill("ada")
        page.get_by_label("New password").fill(PASSWORD)
        page.get_by_label("The same again").fill(PASSWORD)
        page.get_by_role("button", name="Join").click()
        follow("the handout")
        with page.expect_download() as download:
            page.get_by_role("link", name="Python", exact=True).click()
        download.value.save_as(tmp_path / "starter.zip")
        follow("My bot")
        page.locator("[type=file]").set_input_files(tmp_path / "starter.zip")
        page.get_by_role("button", name="Upload").click()
        expect(page.locator("#rating")).to_contain_text("It is rated")
        follow("Games")
        page.locator("#games a").first.click()
        watch()
        follow("My bot")
        follow("Matches")
        page.get_by_label("Opponent").select_option(label="random")
        page.get_by_role("button", name="Play the match").click()
        page.get_by_role("link", name="Against random").first.click()
        watch()

        page.goto(new_link(create_account("boss", organiser=True)))
        page.get_by_label("New password").fill(PASSWORD)
        page.get_by_label("The same again").fill(PASSWORD)
        page.locator("main button").click()
        page.goto(f"{server.url}/organiser/rounds")
        assert not re.findall("rank_order|Palace", page.locator("body").inner_text())
        page.get_by_label("Deals").fill("4")
        page.get_by_role("button", name="Start grading").click()
        expect(page.locator("#round")).to_contain_text("Scores against random")
        with page.expect_download():
            page.get_by_role("link", name="Feedback pages").click()
        page.goto(f"{server.url}/organiser/rounds")
        page.locator("[name=final-finish_in]").fill("5s")
        page.get_by_role("button", name="Start the final").click()
        expect(page.locator("#round h2")).to_contain_text("ettled after")
