"""A student's page, in a course whose game is not Palace."""

import re
import shlex
import shutil

from tests.publish.site.conftest import browser, visit  # noqa: F401
from tests.publish.site.test_other_games import HOSTILE, PALACE_WORDS
from tests.support import add_python_bot, arena


def test_a_page_has_replays_and_commands_that_work_beside_the_game(tmp_path, visit):  # noqa: F811
    course, home = tmp_path / "course", tmp_path / "home"
    add_python_bot(course, "crasher", "assert message.get('id', 0) < 5")
    add_python_bot(course, "mute", setup="sys.exit()")
    shutil.copytree(course / "bots", home)
    for folder in course, home:
        shutil.copy(HOSTILE, folder / "wild.py")
    arena("grade", "bots", "--rules", course / "wild.py", "--deals", 4, cwd=course)

    for name, outcome in ("mute", "FAILED: mute"), ("crasher", "AssertionError"):
        page = visit(course / "results/feedback/grade", f"{name}.html")
        assert str(tmp_path) not in page.content()
        for link in page.locator("a[download]").all():
            with page.expect_download() as download:
                link.click()
            download.value.save_as(home / download.value.suggested_filename)
        command = page.locator("pre code").first.inner_text().replace("BOT", f"{name}.py")
        assert outcome in arena(*shlex.split(command)[1:], cwd=home, status=1).stdout

    page.get_by_role("link", name="Lost game 1").click()
    assert page.locator("#pictures img").last.evaluate("(img) => img.decode().then(() => true)")
    page.get_by_role("button", name="Next move").click()
    assert "<img src=x" in page.locator("#line").inner_text()
    assert not re.findall(PALACE_WORDS, page.locator("body").inner_text())
