"""The site of a game other than Palace, in Chromium."""

import html
import json
import re
import shlex
import shutil
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

import pytest

from tests.publish.site.stores import replay_ids
from tests.support import ROOT, SEED, add_python_bot, arena, exported, slow, tournament

expect = pytest.importorskip("playwright.sync_api").expect

HOSTILE = Path(__file__).with_name("hostile_game.py")
HOSTILE_TITLE = r"</title><i>Wild</i> \x07"
PALACE_WORDS = r"(?i)palace|\bcards?\b|\bstall|\brounds?\b|\bstyle\b|rank_order|with changes"
PHONE = {"width": 360, "height": 740}
# Steps through a replay with the arrow key, and notes what the page shows each time.
WATCH = """() => [...document.querySelectorAll("#log li")].map(() => {
  const drawn = [...document.querySelectorAll("#pictures :is(img, pre)")];
  const seen = {
    line: document.querySelector("#line").textContent,
    position: document.querySelector("#position").textContent,
    pictures: drawn.map((picture) => picture.src ?? picture.textContent),
    page: document.body.innerHTML,
  };
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
  return seen;
})"""
# What sticks out of the table, or lies on something else.
MISPLACED = """() => {
  const box = (element) => element.getBoundingClientRect();
  const cloth = box(document.querySelector(".cloth"));
  const parts = [...document.querySelectorAll(".cloth :is(img, pre, .plate, .tag)")];
  const meet = (a, b) =>
    Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top) > 1;
  const isOut = (a) =>
    a.left < cloth.left || a.right > cloth.right || a.top < cloth.top || a.bottom > cloth.bottom;
  const covers = (one) => parts.some((other) => other !== one && meet(box(one), box(other)));
  const bad = parts.filter((one) => box(one).width < 20 || isOut(box(one)) || covers(one));
  return bad.map((one) => one.outerHTML.slice(0, 80));
}"""


def published(folder, source, *flags, seats=2):
    """With a bot that forfeits on its second move. The game is game.py."""
    (folder / "game.py").write_text(source, encoding="utf-8")
    add_python_bot(folder, "flaky", "move = 99 if message.get('id', 0) % 3 == 2 else 0")
    for number in range(1, seats):
        add_python_bot(folder, f"a_bot_with_quite_a_long_name_{number}", f"move = {number % 2}")
    game = "--rules", folder / "game.py"
    tournament(folder, *game, "--seats", seats, *flags, deals=1)
    arena("publish", "site", *game, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    return published(tmp_path_factory.mktemp("drawn"), HOSTILE.read_text(), seats=6)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    source = f"{HOSTILE.read_text()}\ndel Game.draw_svg\n"
    return published(tmp_path_factory.mktemp("written"), source, "--game-time", 9, seats=3)


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    source = (ROOT / "examples/games/four_in_a_row.py").read_text()
    return published(tmp_path_factory.mktemp("board"), source)


def faulty_game(folder):
    games = exported(folder, "--rules", "game.py")
    return next(g["id"] for g in games if g["faults"] and g["id"] in replay_ids(folder / "site"))


def watching(visit, folder, more="", **options):
    page = visit(folder / "site", f"replay.html#game={faulty_game(folder)}{more}", **options)
    page.locator("#pictures figure").first.wait_for()
    return page


def words_of(page):
    """Also those of labels and tooltips."""
    text = page.read_text("utf-8")
    labels = re.findall(r'(?:title|label|alt)="([^"]*)"', text)
    return html.unescape(" ".join([re.sub(r"<[^>]*>", " ", text), *labels]))


@pytest.mark.parametrize("site", ["drawn", "written"])
@pytest.mark.parametrize("seat", [None, 1])
def test_a_view_has_the_terminals_moves_as_text_and_only_its_own_secrets(
    request, visit, site, seat
):
    folder, flags = request.getfixturevalue(site), [] if seat is None else ["--seat", seat]
    asked = "replay", faulty_game(folder), "--rules", "game.py", "--format", "json", *flags
    steps = json.loads(arena(*asked, cwd=folder).stdout)["rounds"][0]["steps"]
    page = watching(visit, folder)
    seats = len(steps[0]["views"])
    assert page.locator("#pictures figcaption .number").all_inner_texts() == [*"012345"[:seats]]
    page.get_by_label("View").select_option("" if seat is None else str(seat))
    frames = page.evaluate(WATCH)
    assert len(frames) == len(steps)
    for number, (frame, step) in enumerate(zip(frames, steps, strict=True)):
        assert frame["line"].replace("\u200b", "").startswith(step["text"])
        assert frame["position"] == f"{number} / {len(steps) - 1}"
        views = list(filter(None, step["views"]))
        assert set(re.findall(r"secret\dx\d+", frame["page"])) == {v["secret"] for v in views}
        for picture, view in zip(frame["pictures"], views, strict=True):
            assert str(view["points"]) in unquote(picture)
    assert any("onerror=alert(3)> @\u200b1" in frame["line"] for frame in frames)
    assert "Result: 1st" in frames[-1]["line"]
    assert page.locator(".tag", has_text="forfeited").count() == 1
    assert page.locator("#marks .fault").count() == 1
    assert page.locator("main :is(script, image, [onerror], [onload])").count() == 0


def test_svg_is_shown_but_runs_nothing(drawn, visit):
    page = watching(visit, drawn, "&seat=0")
    assert page.locator("#pictures img").evaluate("(img) => img.decode().then(() => true)")


def test_seats_that_see_the_same_share_a_picture(board, visit):
    page = watching(visit, board)
    assert page.locator("#pictures img").count() == 1
    assert page.locator("#players .plate").count() == 2
    assert not re.search(PALACE_WORDS, page.locator("body").inner_text())


@pytest.mark.parametrize("site", ["drawn", "written", "board"])
def test_all_fits_on_the_table(request, visit, site):
    page = watching(visit, request.getfixturevalue(site), "&move=99")
    for width, height in (360, 740), (740, 360), (1920, 1080):
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        assert page.evaluate(MISPLACED) == [], width
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(
    "options",
    [{"color_scheme": "light"}, slow({"color_scheme": "dark", "viewport": PHONE})],
    ids=str,
)
def test_axe_finds_no_violation(drawn, written, visit, axe_source, options):
    pages = [watching(visit, folder, "&move=99", **options) for folder in (drawn, written)]
    for address in "index.html", "about.html", "bot/flaky.html":
        pages.append(visit(written / "site", address, **options))
        assert pages[-1].title().endswith(f"{HOSTILE_TITLE} tournament")
    for page in pages:
        page.evaluate(f"{axe_source}; null")
        report = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
        assert not [(v["id"], v["nodes"][0]["html"]) for v in report["violations"]], page.url


def test_no_page_speaks_of_palace_or_has_the_games_path_or_source(written):
    for page in (written / "site").rglob("*.html"):
        assert not re.findall(PALACE_WORDS, words_of(page)), page
    for file in filter(Path.is_file, (written / "site").rglob("*")):
        assert not re.search(f"{re.escape(str(written))}|fail_if_told_to|\x07", file.read_text())


def test_about_says_whether_there_is_chance_and_which_game_it_was(written, board):
    lucky, fixed = (words_of(folder / "site/about.html") for folder in (written, board))
    assert "has chance in it" in lucky
    assert "no chance in it, so its first 4 moves are made at random" in fixed
    assert "counts only once" in fixed
    assert "luck to fall" not in fixed
    assert sha256((board / "game.py").read_bytes()).hexdigest() in fixed


def test_the_commands_of_about_work_as_typed(board, visit, tmp_path):
    shutil.copytree(board / "bots", tmp_path / "bots")
    shutil.copy(board / "game.py", tmp_path)
    page = visit(board / "site", "about.html")
    again, check = (page.locator(name).inner_text() for name in ("#command", "#hash-command"))
    arena(*shlex.split(again.replace("SEED", shlex.quote(SEED)))[1:], cwd=tmp_path)
    assert exported(tmp_path, "--rules", "game.py") == exported(board, "--rules", "game.py")
    bot = "bots/a_bot_with_quite_a_long_name_1.py"
    checked = arena(*shlex.split(check.replace("YOUR_BOT", bot))[1:], cwd=tmp_path)
    assert "game.py, 2 seats, opening 4" in checked.stderr
    assert re.search(r"Hash: (\w+)", checked.stdout)[1] in page.content()
