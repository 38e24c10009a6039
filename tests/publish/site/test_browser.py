"""The site in Chromium. `visit` also fails a test on a console error or an outside request."""

import json
import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from arena.narration import ordinal
from arena.palace import make_rules
from arena.publish.site.bots import slug
from arena.text import printable
from tests.publish.site.stores import (
    HOSTILE_NAMES,
    make_results,
    matches_of,
    publish,
    replay_ids,
    stored_games,
)

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow

PHONE = {"width": 360, "height": 740}


def ranking(club):
    return json.loads((club / "site/leaderboard.json").read_text())["bots"]


def names_shown(page):
    return page.locator("#leaderboard tbody .name").all_text_contents()


def a_long_replay(club):
    games = stored_games(club / "results")
    return next(games[id] for id in sorted(replay_ids(club / "site")) if not games[id].faults)


def test_the_leaderboard_reads_without_javascript(club, visit):
    page = visit(club / "site", java_script_enabled=False)
    *rated, broken = ranking(club)
    assert names_shown(page) == [bot["name"] for bot in rated]
    assert page.locator("button").count() == 0
    assert f"{broken['name']} build_failed" in page.locator(".absent").text_content()
    assert any(bot["rank_low"] < bot["rank_high"] for bot in rated)
    for bot, row in zip(rated, page.locator("#leaderboard tbody tr").all(), strict=True):
        text = row.inner_text()
        assert all(f"{bot[key] / bot['games']:.1%}" in text for key in ("wins", "stalls", "faults"))
        assert (bot["author"] or "") in text
        assert ("level with" in text) == (bot["rank_low"] < bot["rank_high"])
        expect(
            row.get_by_role("img", name=f"{bot['low']:.1f} to {bot['high']:.1f}")
        ).to_be_visible()


def test_sorting_by_mouse_and_keyboard(club, visit):
    page = visit(club / "site")
    page.get_by_role("button", name="Bot").click()
    assert names_shown(page) == ["ada", "bob", "careless", "flaky"]
    page.keyboard.press("Enter")
    assert names_shown(page) == ["flaky", "careless", "bob", "ada"]
    expect(page.locator("[aria-sort=descending]")).to_have_text("Bot")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert names_shown(page) == ["flaky", "bob", "ada", "careless"]  # team 9, team 10, Zoë, nobody
    page.get_by_role("button", name="Faults").click()
    assert names_shown(page)[0] == "flaky"
    page.get_by_role("button", name="Rating").click()
    assert names_shown(page) == [bot["name"] for bot in ranking(club)[:-1]]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(params=["file", "sub-path"])
def club_site(request, club):
    if request.param == "file":
        yield club / "site"
        return
    handler = partial(QuietHandler, directory=club.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{club.name}/site/"
        server.shutdown()


def test_from_the_heat_map_to_a_replays_stored_result(club, club_site, visit):
    page = visit(club_site)
    loaded = []
    page.on("request", lambda sent: loaded.extend(re.findall("replays/(.*).js", sent.url)))
    page.get_by_role("link", name="Head to head", exact=True).click()
    page.locator("a[href='match.html#bob/careless']").click()
    expect(page.locator("h1")).to_have_text("bob against careless")
    expect(page.locator(".deals a")).to_have_count(24)
    page.locator("#replays a").first.click()
    expect(page.locator(".seat")).to_have_count(2)

    (game_id,) = loaded  # on demand, and no other
    game = stored_games(club / "results")[game_id]
    assert sorted(game.bots) == ["bob", "careless"]
    moves = len(game.rounds[0].moves)
    page.get_by_role("button", name="Next move").click()
    expect(page.locator("#position")).to_have_text(f"1 / {moves}")
    page.get_by_role("button", name="Go to the end").click()
    expect(page.locator(".seat .who")).to_have_text(game.bots)
    expect(page.locator(".seat .tag")).to_have_text([ordinal(place) for place in game.places])

    page.locator("h1").get_by_role("link", name="bob").click()
    expect(page.locator("#badge")).to_have_js_property("naturalHeight", 20)


def test_the_heat_map_by_keyboard(club, visit):
    first, second, third, *_ = (bot["name"] for bot in ranking(club))
    page = visit(club / "site", "head-to-head.html")
    for key in ("Tab", "Enter", "Tab"):  # by the link that skips to the content
        page.keyboard.press(key)
    expect(page.locator("#readout")).to_have_text(re.compile(f"{first} scores .* against {second}"))
    page.keyboard.press("ArrowDown")  # over the diagonal
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(f"{third} against {second}")


def test_sixty_bots_fit_the_heat_map_and_can_be_read_close_up(visit, tmp_path):
    names = [f"entrant_{number}" for number in range(60)]
    rules = make_rules(stall_limit=1)  # for very short games
    results = make_results(tmp_path / "results", names, rules, deals=1)
    site = publish(results, tmp_path / "site", replays=0)
    page = visit(site, "head-to-head.html", viewport={"width": 1280, "height": 800})
    cells, area = page.locator("#heat td a"), page.locator(".scroll")
    assert cells.count() == 60 * 59
    assert area.evaluate("area => area.scrollWidth <= area.clientWidth")
    assert cells.last.bounding_box()["width"] >= 12

    page.get_by_label("Show the numbers").check()
    cells.last.hover()
    assert cells.last.bounding_box()["width"] >= 24
    for pointed in page.locator(".pointed").all():  # the names have scrolled along
        expect(pointed).to_be_in_viewport()
    expect(page.locator(".pointed")).to_have_count(2)


@pytest.mark.parametrize(
    "address", ["replay.html#game=0-0-0", "replay.html#game=../x", "match.html#ada/constructor"]
)
def test_a_stale_link_is_explained(club, visit, address):
    expect(visit(club / "site", address).get_by_role("alert")).to_contain_text("This site has no")
    visit.problems[:] = [text for text in visit.problems if "FILE_NOT_FOUND" not in str(text)]


def test_hostile_names_stay_text_and_fit_a_phone(hostile_site, visit):
    page = visit(hostile_site, viewport=PHONE)
    assert page.title() == "Leaderboard · </title><i>cup"
    assert sorted(names_shown(page)) == sorted(map(printable, HOSTILE_NAMES))

    def check(address, heading):
        page.goto(f"{hostile_site.as_uri()}/{address}")
        expect(page.locator("h1")).to_contain_text(heading)
        assert page.locator("bdi :not(wbr), [onerror], script:not([src])").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], address

    for name in ("index", "head-to-head", "about", "replay"):
        check(f"{name}.html", "")
    pairs = list(zip(HOSTILE_NAMES[::2], HOSTILE_NAMES[::-2], strict=True))[:3]
    for name, other in [*pairs, ("__proto__", HOSTILE_NAMES[1]), (HOSTILE_NAMES[11], "Ada")]:
        check(f"bot/{slug(other)}.html", printable(other))
        check(f"match.html#{slug(name)}/{slug(other)}", f"{name} against {printable(other)}")
    for name in (HOSTILE_NAMES[1], HOSTILE_NAMES[11], "W" * 100):
        matches = matches_of(hostile_site).items()
        game_id = next(replays[0][0] for pair, (_, replays) in matches if name in pair and replays)
        check(f"replay.html#game={game_id}&move=9999", name)
        expect(page.locator("#line")).to_contain_text(name)


@pytest.mark.parametrize(
    "options", [{"color_scheme": "light"}, {"color_scheme": "dark", "viewport": PHONE}], ids=str
)
def test_axe_finds_no_violation(club, visit, axe_source, options):
    page = visit(club / "site", **options)
    ready = {
        "index.html": "thead button",
        "head-to-head.html": "#heat",
        "match.html#ada/flaky": ".deals a",
        "bot/flaky.html": ".faults",
        "about.html": "#command",
        f"replay.html#game={a_long_replay(club).id}&move=9": ".seat",
    }
    for address, selector in ready.items():
        page.goto(f"{(club / 'site').as_uri()}/{address}")
        page.locator(selector).first.wait_for()
        page.evaluate(f"{axe_source}; null")
        report = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
        assert report["passes"]
        found = [(v["id"], [node["html"] for node in v["nodes"][:3]]) for v in report["violations"]]
        assert not found, address
