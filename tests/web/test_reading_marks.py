"""The organiser releases the marks of a later event, and a student reads them on a phone."""

import shutil

import pytest

from arena.web.events import create_event
from arena.web.folder import ServerFolder
from tests.support import add_shipped, wait_until
from tests.web.clients import PASSWORD, use_folder
from tests.web.running import assert_usable, serving
from tests.web.worker.club import bot

PHONE = {"width": 375, "height": 667}
# It passes the check, whose games are all in one process, and fails at a start from seat 1.
CRASH = 'assert not (message["type"] == "start" and (seen := seen + 1) == 1 and message["seat"])'


@pytest.mark.slow
def test_from_the_release_to_watching_a_lost_game(empty_folder, tmp_path, visit, axe_source):
    from playwright.sync_api import expect

    def join(name, *flags):
        link = server.invite(name, *flags).removeprefix(f"{server.url}/")
        page = visit(f"{server.url}/", link, viewport=PHONE)
        page.get_by_label("New password").fill(PASSWORD)
        page.get_by_label("The same again").fill(PASSWORD)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        return page

    def check(page):
        assert_usable(page, axe_source, PHONE["width"])

    root = shutil.copytree(empty_folder.root, tmp_path / "club")
    (root / "arena.toml").write_text("deals = 4\njobs = 1\n")
    add_shipped(root, "rank_order.py")
    (tmp_path / "bot.py").write_text(bot("seen = 0; print('<b>hi', file=sys.stderr)", CRASH))
    with use_folder(ServerFolder(root)):
        event = create_event("hw2", {("points",): 20, ("deals",): 4})
        for path in event.folder.root.glob("bots/[ct]*"):  # which are slow
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    with serving(root) as server:
        ada, boss = join("ada"), join("boss", "--organiser")
        server.invite("bob")
        ada.goto(f"{server.url}/events/hw2/my/")
        ada.locator("[type=file]").first.set_input_files(tmp_path / "bot.py")
        ada.get_by_role("button", name="Upload").click()
        expect(ada.locator("#faults")).to_contain_text("AssertionError")
        expect(ada.locator("#printed")).to_contain_text("<b>hi")
        check(ada)
        with ada.expect_download() as download:
            ada.get_by_role("link", name="the lines that your bot was sent").click()
        assert download.value.path().read_text().startswith('{"type":"hello"')

        boss.goto(f"{server.url}/events/hw2/organiser/rounds")
        boss.get_by_label("Deals", exact=True).fill("10")
        boss.get_by_role("button", name="Start grading").click()
        boss.get_by_role("button", name="Release the marks").click()
        expect(boss.get_by_role("button", name="Withdraw the marks")).to_be_visible()
        check(boss)
        mark = boss.locator("#marks td").first.inner_text()

        ada.get_by_role("link", name="Mark", exact=True).click()
        expect(ada.locator(".mark")).to_have_text(mark)
        check(ada)
        ada.get_by_role("link", name="Read the feedback").click()
        expect(ada.locator("#mark")).to_contain_text(mark)
        assert ada.evaluate("origin") == "null"
        with ada.expect_download():
            ada.get_by_role("link", name="fault-1.jsonl").click()
        ada.get_by_role("link", name="Lost game 1").click()
        wait_until(lambda: "rank_order" in ada.locator("h1").inner_text())
        ada.keyboard.press("End")
