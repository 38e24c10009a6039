"""From the button to a position in the viewer, on a real server at a phone's width."""

import shutil
from dataclasses import replace

import pytest

from arena.web.accounts import new_link
from arena.web.folder import ServerFolder
from arena.web.models import Job
from arena.web.worker import tasks
from arena.workflows.review import review_bot
from tests.support import BOTS, SEED
from tests.web.clients import PASSWORD, use_folder
from tests.web.running import assert_usable, serving
from tests.web.worker.club import account, checked, upload

PHONE = {"width": 375, "height": 667}
ONE_AT_A_TIME = (BOTS / "rank_order.py").read_text().replace("return most", "return fewest")


@pytest.mark.slow
def test_from_the_button_to_a_position(empty_folder, tmp_path, visit, axe_source, monkeypatch):
    from playwright.sync_api import expect

    def check_page():
        assert_usable(page, axe_source, PHONE["width"])

    def seeded(bot, settings, *rest):
        return review_bot(bot, replace(settings, seed=SEED, deals=100, finish_in=None), *rest)

    root = shutil.copytree(empty_folder.root, tmp_path / "club")
    (root / "arena.toml").write_text("deals = 4\njobs = 1\n")
    with serving(root) as server, use_folder(folder := ServerFolder(root)):
        sent = checked(upload("ada", ONE_AT_A_TIME))
        link = new_link(account("ada")).removeprefix(server.url)
        page = visit(server.url, link, viewport=PHONE)
        page.get_by_label("New password").fill(PASSWORD)
        page.get_by_label("The same again").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Version 1").first.click()
        page.get_by_role("button", name="Why does it lose?").click()
        expect(page.locator("#review")).to_contain_text("Version 1 scores")
        expect(page.locator("#review")).to_contain_text("1 of 10 reviews")

        # The hurried worker plays too few deals, on a random seed, to be sure of a finding.
        monkeypatch.setattr(tasks, "review_bot", seeded)
        settings = tasks.playing_settings(folder.event())
        Job.objects.update(**tasks.review_upload(settings, sent.source, "ada", "One")._asdict())
        expect(page.locator(".findings li").first).to_contain_text("Laying more copies")
        check_page()

        page.get_by_role("link", name="See the positions").click()
        page.wait_for_url("**/review/page")
        assert page.evaluate("origin") == "null"
        with page.expect_download():
            page.get_by_role("link", name="position-1-1.jsonl").click()
        page.locator("a.game").first.click()
        expect(page.locator("#position")).to_contain_text("/")
        before = page.locator("#position").inner_text()
        page.get_by_role("button", name="Next move").click()
        expect(page.locator("#position")).not_to_have_text(before)
        check_page()
