"""The replay viewer from a phone to a projector, in Chromium and in Firefox."""

import shutil
from pathlib import Path

import pytest

from arena.palace import make_rules
from tests.publish.site.firefox import open_firefox
from tests.publish.site.stores import make_results, publish, replay_ids
from tests.support import slow

pytestmark = pytest.mark.not_quick

LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text()
SCREENS = [(375, 667), (412, 915), (667, 375), (768, 1024), (1280, 720), (1920, 1080)]
NAMES = ["cs101_hw3_bartholomew_featherstonehaugh", "W" * 30, "ada", "bob", "eve"]
TABLES = {
    **{seats: make_rules(seats=seats, stall_limit=2) for seats in (2, 3, 4, 5)},
    6: make_rules("teams", seats=6, lose_at=3, stall_limit=2),
}
RANKS = range(2, 16)
HANDS = [
    [10] * 8,  # the most that lie loose, with the widest label
    sorted([*range(3, 11)] * 6)[1:],  # 47 cards: the most ranks in one row
    sorted([*range(3, 12)] * 2),  # one rank more
    sorted([*RANKS] * 4)[:47],
    sorted([*RANKS] * 8)[:100],  # nearly two decks
    [0] * 100,  # hidden
]
# No real game has a huge hand at every seat at once, nor the longest words with it. So they are
# put into a real game's first frames as it loads.
OPEN_CROWDED = """async ([id, hands]) => {
  const read = arena.readGame;
  arena.readGame = (data) => {
    const game = read(data);
    hands.forEach((hand, step) => Object.assign(game.frames[step], {
      hands: game.names.map(() => hand),
      pile: Array(100).fill(10),
      burned: Array(100).fill(10),
      seat: step % game.names.length,
      phase: ["again", "wait", "jump"][step % 3],
      asked: "another 10, at least three alike, or a pass",
      descending: true,
      scores: game.names.map(() => 12),
      places: null,
    }));
    return game;
  };
  location.hash = `game=${id}`;
  while (!document.querySelector(".plate")) await new Promise((later) => setTimeout(later, 20));
}"""
IN_SIGHT = """(ids) => ids.filter((id) => {
  const { top, bottom } = document.getElementById(id).getBoundingClientRect();
  return top >= 0 && bottom <= innerHeight + 1;
})"""


@pytest.fixture(
    scope="module", params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)]
)
def page(request, tmp_path_factory):
    if request.param == "chromium":
        with request.getfixturevalue("browser").new_page(reduced_motion="reduce") as opened:
            yield opened
        return
    pytest.importorskip("websockets")
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("not installed: firefox-esr")
    with open_firefox(program, tmp_path_factory.mktemp("firefox")) as opened:
        yield opened


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """By the number of seats, a site with one short game."""
    made = {}
    for seats, rules in TABLES.items():
        folder = tmp_path_factory.mktemp("table")
        results = make_results(folder / "results", NAMES[: rules.sides], rules, deals=2)
        made[seats] = publish(results, folder / "site", replays=1)
    return made


def open_crowded(page, site, width, height):
    page.goto("about:blank")
    page.set_viewport_size({"width": width, "height": height})
    page.goto(f"{site.as_uri()}/replay.html")
    page.evaluate(OPEN_CROWDED, [min(replay_ids(site)), HANDS])


@pytest.mark.parametrize("seats", [2, slow(3), slow(4), slow(5), 6])
def test_nothing_overlaps_or_is_cut_off(page, sites, seats):
    open_crowded(page, sites[seats], *SCREENS[0])
    in_sight = page.evaluate(IN_SIGHT, ["table", "play", "scrub"])
    faults, steps = [], [*range(len(HANDS)), 9999]
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        found = page.evaluate(LAYOUT_FAULTS, [width, steps])
        faults += [f"{width}x{height}, {fault}" for fault in found]
    assert not faults, "\n".join(faults)
    assert in_sight == ["table", "play", "scrub"]
    assert page.evaluate("() => document.querySelector('.draw .card').offsetWidth") >= 60


def test_a_phone_shows_the_end_of_a_round_whole_and_has_marks_for_a_finger(page, sites):
    open_crowded(page, sites[6], *SCREENS[0])
    page.keyboard.press("End")
    assert page.evaluate("() => document.querySelector('#line').textContent.length") > 250
    assert page.evaluate(IN_SIGHT, ["table", "line"]) == ["table", "line"]
    sizes = """() => [...document.querySelectorAll(".marks .mark")]
      .map((mark) => Math.min(mark.offsetWidth, mark.offsetHeight))"""
    assert min(page.evaluate(sizes)) >= 24


def test_keys_work_on_after_a_choice_or_a_click(page, sites):
    def state():
        return page.evaluate("""() => ["view", "scrub", "play"].map((id) => {
          const control = document.getElementById(id);
          return control.title || control.value;
        })""")

    open_crowded(page, sites[2], 1280, 720)
    page.evaluate("() => document.querySelector('#view').focus()")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowRight")
    assert state() == ["0", "1", "Play"]

    page.evaluate("() => { window.setTimeout = () => 0; }")  # or play would run on by itself
    page.click("#back")
    page.keyboard.press("Space")
    assert state() == ["0", "1", "Pause"]
    page.keyboard.press("Space")
    assert state() == ["0", "1", "Play"]

    page.evaluate("() => document.querySelector('#first').focus()")  # as Tab does
    page.keyboard.press("Space")
    assert state() == ["0", "0", "Play"]
