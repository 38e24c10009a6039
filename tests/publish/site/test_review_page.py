import json
import shlex
from pathlib import Path

import pytest

from benchmarks.review import FLAWED_BOT
from tests.support import SEED, arena

NAME = "<img src=x onerror=alert(1)>"


@pytest.mark.parametrize("flags", [[], ["--rule=jump_in=true", "--rule=play_again=true"]])
def test_each_position_opens_in_the_viewer_as_the_bot_saw_it(tmp_path, visit, flags):
    bot = f"FLAW=highest NAME={shlex.quote(NAME)} {shlex.quote(str(FLAWED_BOT))}"
    flags = "--coach=rank_order", "--deals=40", "--seed", SEED, "--format=json", *flags
    result = json.loads(arena("review", bot, *flags, "--output", tmp_path / "r.html").stdout)
    page = visit(tmp_path, "r.html", viewport={"width": 375, "height": 700})
    assert NAME in page.inner_text("h1")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    for at, example in enumerate(result["findings"][0]["examples"]):
        position = page.locator(".example").nth(at)
        for link, move in (0, "move"), (1, "coach_move"), (1, "coach_move"):
            position.locator("a.game").nth(link).click()
            page.wait_for_url("**&move=*")  # which the viewer writes once it shows the position
            assert page.input_value("#view") == str(example["turn"]["seat"])
            assert page.locator("#stage").bounding_box()["y"] > -1
            page.click("#forward")
            rank = example[move]["rank"]
            label = {11: "J", 12: "Q", 13: "K", 14: "A"}.get(rank, rank)
            assert f"played {label}" in page.inner_text("#line")
        with page.expect_download() as download:
            position.locator("a[download]").click()
        last = Path(download.value.path()).read_text().splitlines()[-1]
        assert json.loads(last) == example["turn"]
