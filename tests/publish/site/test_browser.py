"""The site in Chromium. `visit` also fails a test on a console error or an outside request."""

import json
import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from arena.games.words import ordinal
from arena.palace import make_rules
from arena.publish.site import pages
from arena.publish.site.bots import slug
from arena.text import printable
from tests.publish.site.stores import (
    COURSE_NAMES,
    HOSTILE_NAMES,
    make_results,
    matches_of,
    publish,
    replay_ids,
    stored_games,
)
from tests.support import slow

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.not_quick

PHONE = {"width": 360, "height": 740}
# Texts that run into the next cell, tables that need scrolling, and words that break in two.
LAYOUT_FAULTS = """() => {
  const faults = [];
  const boxes = (node, start = 0, end = node.length) => {
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, end);
    return [...range.getClientRects()].filter((box) => box.width);
  };
  const texts = (root) => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const found = [];
    while (walker.nextNode()) found.push(walker.currentNode);
    return found.filter((node) => !node.parentElement.closest(".unseen, .axis, #heat"));
  };
  for (const row of document.querySelectorAll("tr")) {
    const cells = [...row.cells].map((cell) => texts(cell).flatMap((node) => boxes(node)));
    const touch = (a, b) =>
      a.left < b.right + 3 && b.left < a.right + 3 && a.top < b.bottom - 4 && b.top < a.bottom - 4;
    const later = (at) => cells.slice(at + 1).flat();
    if (cells.some((own, at) => own.some((a) => later(at).some((b) => touch(a, b)))))
      faults.push(`touching: ${row.innerText}`);
  }
  for (const area of document.querySelectorAll("html, .flush, .flush .scroll"))
    if (area.scrollWidth > area.clientWidth) faults.push(`too wide: ${area.className}`);
  for (const node of [...document.querySelectorAll("bdi")].flatMap(texts))
    for (const { index, 0: word } of node.data.matchAll(/[\\p{L}\\d]+/gu))
      if (boxes(node, index, index + word.length).length > 1) faults.push(`broken: ${word}`);
  return faults;
}"""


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


def test_typing_finds_a_bot_and_back_keeps_the_search_and_the_order(course, visit):
    page = visit(course / "site")
    shown = page.locator("#leaderboard tbody .name:visible, .absent .name:visible")
    for typed, names in [
        ("ZOE ramirez", ["cs101_hw3_bob"]),
        (" ada lovel", ["cs101_hw3_ada_lovelace"]),
        ("broken", ["cs101_hw3_broken"]),
        ("(", []),
    ]:
        page.get_by_label("Find a bot").fill(typed)
        assert shown.all_text_contents() == names
    expect(page.get_by_role("status")).to_have_text("No bot matches")

    page.get_by_label("Find a bot").fill("submission")
    page.get_by_role("button", name="Bot").dblclick()
    shown.first.click()
    expect(page.locator("h1")).to_have_text(COURSE_NAMES[8])
    page.go_back()
    expect(shown).to_have_text(COURSE_NAMES[8:4:-1])
    page.get_by_label("Find a bot").fill("hopper")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("cs101_hw3_grace_hopper")


@pytest.mark.parametrize("width", [375, 1030, 1280])
def test_long_names_and_figures_keep_to_their_places(course, visit, width):
    page = visit(course / "site", viewport={"width": width, "height": 800})
    for address in ("index", f"bot/{COURSE_NAMES[0]}", "about"):
        page.goto(f"{(course / 'site').as_uri()}/{address}.html")
        page.evaluate("""() => document.querySelectorAll("td.n, td.n b").forEach((cell) => {
          if (/^[\\d.]+%$/.test(cell.innerHTML)) cell.textContent = "100.0%";
        })""")
        assert page.evaluate(LAYOUT_FAULTS) == [], address


def test_an_authors_name_is_found_as_a_phone_types_it_and_leaves_the_intervals_room(
    visit, tmp_path
):
    authors = {"ada": "O'Brien", "bob": "D\u2019Arcy", "eve": "W" * 60}
    results = make_results(tmp_path / "results", list(authors), deals=1, author=authors.get)
    site = publish(results, tmp_path / "site", replays=0)
    page = visit(site, viewport={"width": 1280, "height": 800})
    assert page.locator("td.plot").first.bounding_box()["width"] > 250
    for typed, name in [("o\u2019brien", "ada"), ("d'arcy", "bob"), ("darcy", "bob")]:
        page.get_by_label("Find a bot").fill(typed)
        assert page.locator("#leaderboard tbody .name:visible").all_text_contents() == [name]


def test_an_unknown_pair_does_not_keep_the_last_heading(club, visit):
    page = visit(club / "site", "match.html#ada/bob")
    expect(page.locator("h1")).to_have_text("ada against bob")
    page.evaluate("location.hash = 'ada/nobody'")
    expect(page.get_by_role("alert")).to_contain_text("no such pair")
    assert "bob" not in page.locator("h1").text_content() + page.title()


def test_a_phones_heat_map_tells_the_bots_apart_and_says_what_is_hidden(course, visit):
    page = visit(course / "site", "head-to-head.html", viewport={"width": 375, "height": 800})
    for side in ("thead", "tbody"):
        labels = page.locator(f"#heat {side} bdi:last-child").all_text_contents()
        assert len({label[:7] for label in labels}) == len(COURSE_NAMES)
    assert page.locator("#heat .name").first.bounding_box()["width"] < 120
    expect(page.locator("#beyond")).to_have_text(re.compile(r"^Scroll for \d columns →$"))
    page.locator(".scroll").evaluate("area => area.scrollTo(9999, 0)")
    expect(page.locator("#beyond")).to_have_text(re.compile(r"^Scroll for \d columns ←$"))


def test_a_large_field_loads_the_same_opponents_on_demand(club, visit, tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "LISTED_OPPONENTS", 2)
    cells = """rows => rows.map((row) => [
      row.textContent.replace(/\\s/g, ""),
      [...row.querySelectorAll("a")].map((link) => link.href.split("/site/")[1]),
      row.querySelector(".interval").className,
      row.querySelector(".interval").style.cssText.replace(/\\s/g, ""),
      row.querySelector(".interval").ariaLabel,
    ])"""
    whole = visit(club / "site", "bot/bob.html").locator("#opponents tbody tr").evaluate_all(cells)
    page = visit(publish(club / "results", tmp_path / "site", replays=0), "bot/bob.html")
    page.get_by_role("button", name="Show all 3 opponents").click()
    expect(page.locator("#opponents h2")).to_have_text("By opponent")
    assert page.locator("#opponents tbody tr").evaluate_all(cells) == whole


def test_a_pair_is_shown_from_either_side_with_its_usual_result_first(club, visit):
    best, *_, worst, _ = (bot["name"] for bot in ranking(club))
    games = [g for g in stored_games(club / "results").values() if {*g.bots} == {best, worst}]
    wins = sum(game.places[game.bots.index(best)] < max(game.places) for game in games)
    page = visit(club / "site")
    for address, square in [(f"{best}/{worst}", ".w"), (f"{worst}/{best}", ".l")]:
        page.goto(f"{(club / 'site').as_uri()}/match.html#{address}")
        expect(page.locator("h1")).to_have_text(address.replace("/", " against "))
        assert page.locator(f".deals {square}").count() == wins
        assert f"{best} won {wins}" in page.locator("#tally").text_content()
        assert page.locator("#replays strong").first.text_content() == f"{best} won"


def test_a_pair_that_fails_to_load_is_not_called_missing(club, visit, tmp_path):
    site = shutil.copytree(club / "site", tmp_path / "site")
    (site / "matches/ada.js").write_text("")
    expect(visit(site, "match.html#ada/bob").get_by_role("alert")).to_contain_text("not be loaded")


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
    "options",
    [{"color_scheme": "light"}, slow({"color_scheme": "dark", "viewport": PHONE})],
    ids=str,
)
def test_axe_finds_no_violation(course, visit, axe_source, options):
    page = visit(course / "site", **options)
    ready = {
        "index.html": "thead button",
        "head-to-head.html": "#heat",
        "match.html#careless/flaky": ".deals a",
        "bot/flaky.html": ".faults",
        f"bot/{COURSE_NAMES[0]}.html": "#history mark",
        "about.html": "#command",
        f"replay.html#game={a_long_replay(course).id}&move=9": ".seat",
    }
    for address, selector in ready.items():
        page.goto(f"{(course / 'site').as_uri()}/{address}")
        page.locator(selector).first.wait_for()
        page.evaluate(f"{axe_source}; null")
        report = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
        assert report["passes"]
        found = [(v["id"], [node["html"] for node in v["nodes"][:3]]) for v in report["violations"]]
        assert not found, address
