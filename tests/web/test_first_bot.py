"""A first bot with only a browser: a real server with its worker, in Chromium."""

import re
import shutil

import pytest
from django.contrib.sessions.models import Session

from arena.web.accounts import create_account, new_link
from arena.web.folder import ServerFolder
from arena.web.models import Draft, Site
from tests.support import add_shipped, wait_until
from tests.web.clients import PASSWORD, use_folder
from tests.web.running import assert_usable, serving

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}, "color_scheme": "dark"}
TURN_OR_END = "#choices button, #after:not([hidden])"


@pytest.fixture(scope="module")
def url(empty_folder, tmp_path_factory):
    root = shutil.copytree(empty_folder.root, tmp_path_factory.mktemp("first") / "club")
    (root / "arena.toml").write_text("deals = 4\njobs = 1\n[rule]\nstall_limit = 9\n")
    add_shipped(root, "rank_order.py")
    with serving(root) as server, use_folder(ServerFolder(root)):
        yield f"{server.url}/"


class Finger:
    def __init__(self, page):
        self.page = page

    def use(self, control):
        control.tap()

    def fill(self, control, text):
        control.fill(text)

    def choose_last(self, control):
        control.select_option(index=control.locator("option").count() - 1)

    def enter_code(self):
        self.page.locator(".cm-line").first.tap()

    def try_out(self):
        self.use(self.page.get_by_role("button", name="Try", exact=True))


class Keyboard(Finger):
    """It reaches everything with Tab, and never moves the focus in any other way."""

    def _reach(self, control):
        control.wait_for()
        for _ in range(80):
            if control.evaluate("one => one.matches(':focus')"):
                return
            self.page.keyboard.press("Escape")  # or in the code, Tab would indent
            self.page.keyboard.press("Tab")
        pytest.fail(f"Tab does not lead to {control}")

    def use(self, control):
        self._reach(control)
        self.page.keyboard.press("Enter")

    def fill(self, control, text):
        self._reach(control)
        self.page.keyboard.type(text)

    def choose_last(self, control):
        self._reach(control)
        self.page.keyboard.press("End")

    def enter_code(self):
        self._reach(self.page.locator(".cm-content"))

    def try_out(self):
        self.page.keyboard.press("Control+Enter")


@pytest.mark.parametrize(
    ("hand", "device"), [(Finger, PHONE), (Keyboard, DESKTOP)], ids=["phone", "keys"]
)
def test_from_the_front_page_to_a_rating(url, visit, axe_source, hand, device):
    page, name = visit(url, "", **device), f"Zoë {hand.__name__}"
    hand, keys, navigations = hand(page), page.keyboard, []

    def link(words):
        return page.get_by_role("link", name=words).first

    def button(words):
        return page.get_by_role("button", name=words, exact=True)

    def check_page():
        page.wait_for_load_state()
        assert_usable(page, axe_source, device["viewport"]["width"])
        navigations.append(page.locator(".top nav a").all_text_contents())

    expect(page.locator("#welcome")).to_have_text("Write a bot that plays Palace")
    check_page()
    hand.use(link("Join with your organiser"))
    for again in "a slip of the finger", PASSWORD:
        for label, text in [
            ("Join code", Site.get().join_code),
            ("Your name", name),
            ("New password", PASSWORD),
            ("The same again", again),
        ]:
            hand.fill(page.get_by_label(label), text)
        with page.expect_navigation():
            hand.use(button("Join"))
        if again != PASSWORD:
            expect(page.get_by_role("alert")).to_be_in_viewport()

    navigations.clear()
    hand.use(link("Play a game"))
    button("Sit down").wait_for()
    check_page()
    hand.use(button("Sit down"))
    hand.use(page.locator("#choices button").first)
    expect(page.locator("#question")).to_contain_text("You may play")
    seen = page.locator("#table, #choices, #log").all_inner_texts()
    page.reload()
    page.wait_for_selector(TURN_OR_END)
    assert page.locator("#table, #choices, #log").all_inner_texts() == seen
    expect(page.locator("#choices button").last).to_be_in_viewport()
    check_page()
    hand.choose_last(page.get_by_label("Speed"))
    while page.wait_for_selector(TURN_OR_END) and page.locator("#after").is_hidden():
        hand.use(page.locator("#choices button").first)
    expect(page.locator("#line")).to_contain_text("Result: 1st")

    hand.use(link("Write your bot"))
    hand.enter_code()
    keys.press("Control+Home")
    keys.type("oops oops\n")
    hand.try_out()
    expect(page.locator(".wrong")).to_have_text("oops oops")
    expect(page.locator(".why")).to_contain_text("SyntaxError")
    expect(page.locator(".why")).to_be_in_viewport()
    check_page()
    hand.use(button("Go to line 1 of main.py"))
    keys.press("Shift+End")
    keys.press("Delete")
    for _ in range(12):  # to the end of choose's docstring
        keys.press("ArrowDown")
    keys.press("End")
    keys.type("\nprint('I hold', turn.hand)")
    hand.try_out()
    expect(page.locator(".printed tbody tr").first).to_have_text(re.compile(r"arrange .*I hold \["))
    expect(page.locator(".wrong")).to_have_count(0)
    check_page()
    hand.use(link("Watch a game"))
    expect(page.locator("h1")).to_have_text("your draft against sparring partner")
    check_page()
    page.go_back()

    hand.use(button("Submit"))
    expect(page.locator("#rating")).to_contain_text("It is rated")
    expect(page.locator("#printed")).to_contain_text("I hold")
    check_page()
    hand.use(link("Leaderboard"))
    marked = """links => links
      .filter((link) => getComputedStyle(link, "::after").content === '"you"')
      .map((link) => link.textContent)"""
    expect(page.locator("#leaderboard")).to_contain_text(name)
    check_page()
    assert page.locator("#leaderboard a").evaluate_all(marked) == [name]
    assert navigations == [navigations[0]] * len(navigations)


def test_a_draft_is_never_lost(url, visit):
    account = create_account("Careful Carl")
    page = visit(url, new_link(account).removeprefix(url))
    for label in "New password", "The same again":
        page.get_by_label(label).fill(PASSWORD)
    page.get_by_role("button").click()
    page.get_by_role("link", name="Editor").click()

    def write(tab, words):
        tab.locator(".cm-line").first.click()
        tab.keyboard.press("Control+Home")
        tab.keyboard.type(f"#{words} ")

    def stored():
        drafts = Draft.objects.filter(account=account).order_by("pk")
        return [draft.files[0][1].partition(' """')[0] for draft in drafts]

    def holds(*texts):
        wait_until(lambda: page.wait_for_timeout(50) or stored() == list(texts))
        expect(page.locator("#saved")).to_have_text("Saved")

    # A reload, before anything could be sent
    page.route("**/editor/save", lambda route: route.abort())
    write(page, "a")
    page.reload()
    expect(page.locator(".cm-line").first).to_contain_text("#a")
    expect(page.locator("#unsaved")).to_contain_text("kept in this browser")
    page.unroute("**/editor/save")
    holds("#a")

    # An answer that is lost, although the save arrived
    page.route("**/editor/save", lambda route: route.fetch() and route.abort(), times=1)
    write(page, "b")
    expect(page.locator("#saved")).to_have_text("Not saved")
    write(page, "c")
    holds("#c #b #a")

    Session.objects.all().delete()
    write(page, "d")
    page.locator("#unsaved").get_by_role("link", name="Log in").click()
    page.get_by_label("Name").fill(account.name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    holds("#d #c #b #a")

    other = page.context.new_page()
    other.goto(page.url)
    write(other, "other")
    holds("#other #d #c #b #a")
    write(page, "e")
    holds("#other #d #c #b #a", "#e #d #c #b #a")
    expect(page.locator("#notices")).to_contain_text("Both are kept")

    # Changes to one draft are found while another is open.
    page.route("**/editor/save", lambda route: route.abort())
    write(page, "f")
    page.goto(f"{url}handout/")
    other.reload()
    expect(other.locator("#notices")).to_contain_text("They are saved now")
    assert stored() == ["#other #d #c #b #a", "#f #e #d #c #b #a"]
    assert other.evaluate("localStorage.length") == 0
    visit.problems[:] = [one for one in visit.problems if "Failed to load" not in str(one)]
