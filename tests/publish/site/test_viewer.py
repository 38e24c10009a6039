"""What the replay viewer shows and does, in Chromium. test_viewer_layout.py has how it looks."""

import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from threading import Thread

import pytest

from arena.games.words import ordinal, seat_names
from arena.palace import make_rules
from arena.palace.narration.steps import last_progress, seen_by, told_rounds
from arena.palace.narration.words import asked_text
from arena.palace.settings import POWERS
from tests.publish.site import stores
from tests.publish.site.stores import make_results, publish, replay_ids, stored_games

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.not_quick

EVERY_OFFER = {"jump_in": True, "play_again": True, "powers": {8: "wait", 7: "invert", 9: "skip"}}
VARIANTS = {
    "two": make_rules(setup="choose", top_card="beat", top_card_after_burn=True, stall_limit=9),
    "three": make_rules(seats=3, stall_limit=6, **EVERY_OFFER),
    "five": make_rules(seats=5, castle_order=True, stall_limit=8, hand_size=6),
    "continuous teams": make_rules("teams", seats=6, lose_at=4, stall_limit=4, play_again=True),
}
# Steps through a replay with the arrow key, and notes what the page shows each time.
WATCH = """() => {
  const ranks = (cards) => [...cards].flatMap((card) => {
    const copies = card.parentElement.querySelector(".copies")?.textContent ?? 1;
    return Array(Number(copies)).fill(Number(card.dataset.rank ?? 0));
  });
  const all = (selector) => [...document.querySelectorAll(selector)];
  const rows = (selector) => all(".seat").map((seat) => ranks(seat.querySelectorAll(selector)));
  return all("#log li").map(() => {
    const seen = {
      line: document.querySelector("#line").textContent,
      needs: document.querySelector(".need").textContent.match(/Needs ([^·]*[^· ])/)?.[1] ?? "",
      hands: rows(".hand .card"),
      totals: all(".total b").map((total) => Number(total.textContent)),
      face_up: rows(".castle .card + .card"),
      face_down: rows(".castle .back"),
      pile: ranks(all(".pile .card:not(.gap)")),
      draw: Number(document.querySelector(".draw span > b").textContent),
      seat: document.querySelector(".moving")?.dataset.seat ?? "None",
      offer: document.querySelector(".moving .tag")?.textContent.startsWith("may ") ?? false,
    };
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
    return seen;
  });
}"""


class Shy(stores.Dice):
    """Turns down every other offer, so that there are secrets to keep."""

    def choose(self, state):
        declines = state.round.phase in ("again", "jump") and self.rng.random() < 0.5
        return len(state.legal) - 1 if declines else super().choose(state)


class Published:
    """A site with every game of one deal, and one of them: with a fault, if there is one."""

    def __init__(self, rules, folder):
        names = ["flaky", "ada", "bob", "eve", "ivy"][rules.sides <= 3 :][: rules.sides]
        results = make_results(folder / "results", names, rules, deals=1)
        self.rules, self.site = rules, publish(results, folder / "site", replays=5)
        self.game = max(stored_games(results).values(), key=lambda game: len(game.faults))
        self.told = told_rounds(rules, self.game.record, self.game.id, seat_names(self.game.bots))

    def rounds(self, viewer=None):
        return [list(seen_by(played.steps, viewer)) for played in self.told]

    def address(self, more=""):
        return f"replay.html#game={self.game.id}{more}"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stores, "Dice", Shy)
        return {name: Published(r, tmp_path_factory.mktemp("game")) for name, r in VARIANTS.items()}


def choose_view(page, seat):
    page.get_by_role("combobox", name="View").select_option("" if seat is None else str(seat))


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_step_shows_what_that_view_has(published, variant, visit):
    one = published[variant]
    page = visit(one.site, one.address())
    for viewer in (None, 1):
        choose_view(page, viewer)
        page.get_by_role("button", name="Go to the deal").click()
        rounds = one.rounds(viewer)
        numbers = [str(number) for played in rounds for number in range(len(played))]
        assert page.locator("#log small").all_text_contents() == numbers  # as in `arena replay`
        steps = [step for played in rounds for step in played]
        for step, seen in zip(steps, page.evaluate(WATCH), strict=True):
            scene = step.scene
            assert seen.pop("line").startswith(step.line)
            assert seen == {
                "needs": asked_text(scene),
                "hands": [list(hand if any(hand) else hand[:8]) for hand in scene.hands],
                "totals": list(map(len, scene.hands)),
                "face_up": list(map(list, scene.face_up)),
                "face_down": list(map(list, scene.face_down)),
                "pile": list(scene.pile[-5:]),
                "draw": scene.draw_count,
                "seat": str(scene.seat),
                "offer": scene.phase in ("again", "jump") and viewer in (None, scene.seat),
            }
        tags = page.locator(".seat .tag").all_text_contents()
        assert [tag[:3] for tag in tags] == [ordinal(place) for place in one.game.places]


def test_a_fault_is_marked_and_told_where_it_happened(published, visit):
    five = published["five"]
    (steps,) = five.rounds()
    move = next(number for number, step in enumerate(steps) if "forfeited" in step.line)
    page = visit(five.site, five.address())
    page.get_by_role("button", name="A fault by flaky").click()
    expect(page.locator("#position")).to_have_text(f"{move} / {len(steps) - 1}")
    expect(page.locator("#line")).to_contain_text("flaky did not answer in time (timeout)")
    page.keyboard.press("End")
    assert "timeout" not in page.locator("#line").text_content()


def test_rounds_stalls_points_and_partners(published, visit):
    teams = published["continuous teams"]
    page = visit(teams.site, teams.address("&seat=2"))
    expect(page.locator(".seat .team")).to_have_text(["team A", "team B", "team C"] * 2)
    assert page.locator("#log h2").all_text_contents() == ["Round 1", "Round 2"]
    first, second = teams.rounds(2)
    for keys, steps, move in [
        ("m", first, last_progress(first)),
        ("m", second, 0),
        ("m", second, last_progress(second)),
        ("Shift+M", second, 0),
        ("ArrowLeft", first, len(first) - 1),
    ]:
        page.keyboard.press(keys)
        assert page.locator("#position").text_content() == f"{move} / {len(steps) - 1}"
    expect(page.locator("#line")).to_contain_text("without progress. Round 1: team A got 3 for")
    expect(page.locator("#line")).to_contain_text(teams.told[0].points)
    expect(page.locator(".points")).to_have_text([f"Points {n}" for n in teams.told[0].scores])
    expect(page.locator(".help")).to_contain_text("Each round scores 0 for the first out")


def test_addresses_give_no_secret_away(published, visit):
    teams = published["continuous teams"]
    everything, seen = teams.rounds(), teams.rounds(2)
    assert len(seen[0]) < len(everything[0])
    page = visit(teams.site, teams.address("&round=2&move=1&seat=2"))
    expect(page).to_have_url(re.compile("&round=2&move=1&seat=2$"))
    assert page.locator("#log a").evaluate_all("links => links.map((link) => link.hash)") == [
        f"#game={teams.game.id}&round={number}&move={move}&seat=2"
        for number, steps in enumerate(seen, start=1)
        for move in range(len(steps))
    ]
    last = len(seen[0]) - 1
    for more, position in [
        ("&round=1&move=999", f"{last} / {last}"),
        ("&round=x", f"0 / {last}"),
        ("&move=2", f"2 / {last}"),
    ]:
        page.goto(f"{teams.site.as_uri()}/{teams.address(more)}&seat=2")
        expect(page.locator("#position")).to_have_text(position)


def test_each_power_has_its_sign_and_is_explained(visit, tmp_path):
    rules = make_rules(powers=dict(enumerate(POWERS, start=2)), stall_limit=5)
    site = publish(make_results(tmp_path / "results", "ab", rules, deals=1), tmp_path / "site")
    page = visit(site, f"replay.html#game={min(replay_ids(site))}")
    expect(page.locator(".seat")).to_have_count(2)
    sizes = page.evaluate("""() => [...Array(14).keys()].map((index) => {
      const card = document.querySelector(".need").appendChild(arena.faceUp(index + 2));
      return [card.offsetWidth, card.querySelector("use")?.getBBox().width ?? 0];
    })""")
    assert all(card > 30 and sign > 0 for card, sign in sizes)
    legend = " ".join(page.locator(".help").text_content().split())
    assert all(f"{rank} {POWERS[power]}." in legend for rank, power in rules.powers)


def test_a_replay_by_keyboard_and_a_link_to_a_move(published, visit):
    two = published["two"]
    moves = len(two.game.rounds[0].moves)
    page = visit(two.site, two.address("&move=7"), reduced_motion="no-preference")
    position = page.locator("#position")
    expect(position).to_have_text(f"7 / {moves}")
    for key, move in [
        ("ArrowRight", 8), ("Shift+ArrowRight", 18), ("ArrowLeft", 17), ("End", moves),
        ("ArrowRight", moves), ("Home", 0), ("ArrowLeft", 0),
    ]:  # fmt: skip
        page.keyboard.press(key)
        assert position.text_content() == f"{move} / {moves}"
        assert page.evaluate("location.hash").endswith(f"&move={move}"), "ready for a reload"

    page.get_by_label("Speed").select_option(label="Fast")
    page.keyboard.press("Space")
    expect(position).not_to_have_text(re.compile("^[01] "))

    page.get_by_role("slider").fill("20")
    expect(page.locator("#play")).to_have_accessible_name("Play")
    page.keyboard.press("v")
    expect(page).to_have_url(re.compile(f"#game={two.game.id}&move=20&seat=0$"))
    table = page.locator("#table").inner_text()
    page.reload()
    expect(page.locator("#view")).to_have_value("0")
    assert page.locator("#table").inner_text() == table
    page.locator("#log a").nth(3).click()
    expect(position).to_have_text(f"3 / {moves}")
    page.keyboard.press("f")
    expect(page.locator(":fullscreen #table")).to_be_visible()


@pytest.fixture
def unreliable_host(published):
    """Its address, and a queue of statuses: a request for a replay waits for the next of them."""
    statuses = Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            status = statuses.get() if self.path.startswith("/replays/") else None
            if status:
                self.send_error(status)
            else:
                super().do_GET()

        def log_message(self, *_):
            pass

    handler = partial(Handler, directory=published["two"].site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", statuses
        server.shutdown()


def test_loading_a_failed_request_and_a_missing_replay(published, unreliable_host, visit):
    host, statuses = unreliable_host
    page = visit(host, "replay.html")
    loading, alert = page.get_by_role("status"), page.get_by_role("alert")

    def answer(status):
        expect(loading).to_contain_text("Loading")
        expect(alert).to_have_count(0)
        statuses.put(status)
        expect(loading).to_have_count(0)

    page.evaluate("location.hash = 'game=0-0-0'")
    answer(404)
    expect(alert).to_contain_text("This site has no replay of that game")
    page.evaluate(f"location.hash = 'game={published['two'].game.id}&move=3'")
    answer(503)
    expect(alert).to_contain_text("could not be loaded")
    page.get_by_role("button", name="Try again").click()
    answer(None)
    expect(page.locator("#position")).to_contain_text("3 / ")
    visit.problems[:] = [text for text in visit.problems if "Failed to load" not in str(text)]


@pytest.mark.parametrize(("variant", "scheme"), [("five", "light"), ("continuous teams", "dark")])
def test_axe_finds_no_violation_with_marks_and_rounds(
    published, visit, axe_source, variant, scheme
):
    one = published[variant]
    page = visit(one.site, one.address("&move=9999"), color_scheme=scheme)
    page.locator(".marks button").first.wait_for()
    page.evaluate(f"{axe_source}; null")
    report = page.evaluate("""() => {
      for (const move of document.querySelectorAll("#log li + li:not([data-marks])")) {
        if (!move.querySelector("[aria-current]")) move.remove();  // alike, and slow to check
      }
      return axe.run({ preload: false, resultTypes: ["violations"] });
    }""")
    assert report["passes"]
    assert not [(v["id"], [node["html"] for node in v["nodes"][:3]]) for v in report["violations"]]
