"""An author's way through a real server with its worker, in Chromium at a phone's width."""

import re
import shutil
import zlib
from base64 import b64decode
from types import SimpleNamespace
from urllib.parse import urljoin

import pytest
from django.test import Client
from django.utils import timezone

from arena.store.live import open_live
from arena.web.accounts import create_account, find_account
from arena.web.folder import ServerFolder
from arena.web.models import Site, Upload
from tests.support import BOTS, add_shipped, wait_until
from tests.web.clients import (
    PASSWORD,
    configure,
    text_of,
    token_client,
    upload,
    use_folder,
)
from tests.web.running import assert_usable, direct_session, serving

PHONE = {"width": 375, "height": 667}
RIVAL = "Rival Roberta"
FAULTY = b"import sys\nprint('my own words', file=sys.stderr)\nsys.stdin.readline()\n1 / 0\n"


def logged_in(name):
    client = Client()
    client.force_login(find_account(name) or create_account(name))
    return client


@pytest.fixture(scope="module")
def club(empty_folder, tmp_path_factory):
    """A server on which two authors have ratings. This process's Django shares its folder."""
    root = shutil.copytree(empty_folder.root, tmp_path_factory.mktemp("authors") / "club")
    (root / "arena.toml").write_text("deals = 4\njobs = 1\n")
    add_shipped(root, "rank_order.py")
    with serving(root) as server, use_folder(ServerFolder(root)):
        clients = {name: logged_in(name) for name in (RIVAL, "Watcher Wanda")}
        manifest = b'name = "rank_order"\nauthor = "Roberta Realname"\n'
        upload(clients[RIVAL], {"main.py": (BOTS / "random.py").read_bytes(), "bot.toml": manifest})
        upload(clients["Watcher Wanda"], {"wanda.py": (BOTS / "rank_order.py").read_bytes()})
        for client in clients.values():
            wait_until(lambda client=client: 'id="rating"' in text_of(client.get("/my/versions/1")))
        yield SimpleNamespace(server=server, url=server.url, wanda=clients["Watcher Wanda"])


@pytest.fixture(autouse=True)
def open_club(club):
    configure(visibility="public", frozen_at=None)


@pytest.mark.slow
def test_from_joining_to_watching_a_game(club, visit, axe_source, tmp_path):
    from playwright.sync_api import expect

    checked = set()

    def check_page():
        if page.url in checked:
            return
        checked.add(page.url)
        assert_usable(page, axe_source, PHONE["width"])

    def follow(name):
        page.get_by_role("link", name=name, exact=True).first.click()
        page.wait_for_load_state()
        check_page()

    def send(*files):
        follow("My bot")
        page.locator("[type=file]").set_input_files(files)
        page.get_by_role("button", name="Upload").click()

    board = visit(f"{club.url}/", "", viewport=PHONE)
    board.evaluate("window.notReloaded = true")
    board.get_by_role("button", name="Bot").click()  # to sort by name

    page = visit(f"{club.url}/", f"join?code={Site.get().join_code}", viewport=PHONE)
    page.get_by_label("Your name").fill("Zoë")
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)
    page.get_by_text("I work in a team").click()
    page.get_by_label("Start a team").fill("Aces of Spades")
    check_page()
    page.get_by_role("button", name="Join").click()

    follow("the handout")
    with page.expect_download() as download:
        page.get_by_role("link", name="Python", exact=True).click()
    download.value.save_as(starter := tmp_path / download.value.suggested_filename)
    send(starter)
    expect(page.locator("#rating")).to_contain_text("It is rated")
    check_page()

    expect(board.locator("#leaderboard tbody th").first).to_contain_text("Aces of Spades")
    assert board.evaluate("window.notReloaded")
    board.close()

    send({"name": "broken.py", "mimeType": "text/plain", "buffer": FAULTY})
    expect(page.locator("#verdict")).to_contain_text("ZeroDivisionError")
    expect(page.locator("#version")).to_contain_text("Version 1 plays on")
    assert str(club.server.root) not in page.content()
    check_page()

    send(BOTS / "random.py")
    expect(page.locator("#version .status")).to_have_text("Playing")
    follow("Versions")
    follow("Version 1")
    page.get_by_role("button", name="Play this version").click()
    expect(page.locator("#standing")).to_contain_text("Version 1")
    wait_until(lambda: list((club.server.root / "bots").glob("Aces of Spades/starter*")))

    follow("Matches")
    page.get_by_label("Opponent").select_option(label="Version 3")
    page.get_by_role("button", name="Play the match").click()
    expect(page.locator("#outcome")).to_contain_text("Your bot scored")
    page.get_by_role("link", name="Against version 3").first.click()
    expect(page.locator("h1")).to_contain_text("version 3")
    page.go_back()

    follow("Report")
    expect(page.locator("#report")).to_contain_text("This is of version 1")
    follow("Account")
    follow("My bot")
    follow("Games")
    page.get_by_label("Your version").select_option("1")
    page.get_by_label("Opponent").select_option(RIVAL)
    page.get_by_role("button", name="Show these games").click()
    version = Upload.objects.get(team__name=RIVAL).version
    expect(page.locator("#games li").first).to_contain_text(f"your version 1, their {version[:8]}")
    page.locator("#games a").first.click()
    page.get_by_role("button", name="Next move").click()
    expect(page.locator("#position")).to_contain_text("1 /")


def crawl(client):
    """The text of all that links lead to, with the first few replays of each page."""
    waiting, pages = ["/", "/my/", "/leaderboard.json", "/matches/index.js"], {}
    while waiting:
        if (path := waiting.pop()) in pages:
            continue
        pages[path] = text = unpacked(text_of(client.get(path)))
        waiting += [f"/replays/{game}.js" for game in re.findall(r"#game=([\w-]+)", text)[:4]]
        for link in re.findall(r'(?:href|src)="([^"#]*)', text):
            link = urljoin(path, link)
            if link.startswith("/") and not re.match("/(static|assets|starters|handout)/", link):
                waiting.append(link)
    return pages


def unpacked(text):
    """The site's data comes as compressed JSON inside scripts."""
    packed = re.fullmatch(r'arena.deliver\(".*","(.*)"\);\n', text)
    return zlib.decompress(b64decode(packed[1])).decode() if packed else text


def test_an_anonymous_site_names_no_rival_anywhere(club):
    script = token_client(find_account("Watcher Wanda"))
    club.wanda.post("/my/matches/new", {"version": 1, "opponent": f"bot:{RIVAL}"})
    wait_until(lambda: "%" in text_of(club.wanda.get("/my/matches")).partition("<ol")[2])
    with open_live(club.server.root / "results") as results:
        seed = results.config.seed
    version = Upload.objects.get(team__name=RIVAL).version[:8]

    def mentions(pattern):
        pages = crawl(club.wanda) | {"api": text_of(script.get("/api/v1/leaderboard"))}
        return {path for path, text in pages.items() if re.search(pattern, text, re.IGNORECASE)}

    named = mentions(f"roberta|{version}")
    assert {"/", "/my/games", "/my/matches", "api"} <= named
    assert any(path.startswith("/replays/match") for path in named)
    assert not mentions(re.escape(seed))

    configure(visibility="anonymous")
    assert not mentions(f"roberta|{version}")  # at once
    wait_until(lambda: "Others see your bot as" in text_of(club.wanda.get("/my/")))
    assert not mentions(f"roberta|{version}")
    guess = club.wanda.post("/my/matches/new", {"version": 1, "opponent": f"bot:{RIVAL}"})
    assert guess.status_code == 400
    assert not text_of(club.wanda.get("/my/games", {"opponent": RIVAL})).count("#game=")


def test_a_frozen_board_keeps_later_games_from_all_but_the_organiser(club):
    boss, late = (
        token_client(create_account(n, organiser=n == "boss")) for n in ("boss", "Latecomer")
    )
    configure(frozen_at=timezone.now())
    wait_until(lambda: list(ServerFolder(club.server.root).private.glob("board/frozen*")))
    before = late.get("/api/v1/leaderboard").json()
    upload(late, {"late.py": (BOTS / "random.py").read_bytes()}, "/api/v1/submissions")

    def late_games():
        bots = boss.get("/api/v1/leaderboard").json()["bots"]
        return sum(bot["games"] for bot in bots if bot["name"] == "Latecomer")

    wait_until(late_games)
    assert late.get("/api/v1/leaderboard").json() == before
    assert not [path for path, text in crawl(club.wanda).items() if "Latecomer" in text]
    assert "The board is frozen" in text_of(Client().get("/"))
    author = logged_in("Latecomer")
    assert "when the freeze ends" in text_of(author.get("/my/versions/1"))
    assert "0 games" in text_of(author.get("/my/games"))
    asked = [
        author.post("/my/matches/new", {"version": 1, "opponent": f"bot:{name}"}).status_code
        for name in (RIVAL, "rank_order")
    ]
    assert asked == [400, 302]


def test_a_bot_has_its_accounts_name_and_the_server_is_healthy(club):
    board = token_client(find_account(RIVAL)).get("/api/v1/leaderboard").json()
    assert {RIVAL, "rank_order"} <= {bot["name"] for bot in board["bots"]}
    assert direct_session().get(f"{club.url}/healthz").status_code == 200
    assert Client().get("/healthz").status_code == 503  # this process has no worker
