import json

from tests.portable import scenarios
from tests.support import add_python_bot, arena


def test_a_review_takes_the_own_default_and_gives_what_it_gives_on_linux(system):
    add_python_bot(system.folder, "bot", "move = 0")
    review = ["review", "bots/bot.py", "--coach", "tactician", "--deals", "4", "--seed", "1"]
    review += ["--output", "review.html", "--format", "json"]
    lines = [review, ["config", "--sandbox", "off"], review]
    refused, _, reviewed = system.call(scenarios.commands, lines)
    assert (refused[0], "pass --sandbox off" in refused[2], reviewed[0]) == (1, True, 0), reviewed
    assert "tactician" in (system.folder / "review.html").read_text("utf-8")
    there, on_linux = json.loads(reviewed[1]), json.loads(arena(*review, cwd=system.folder).stdout)
    for key in ("score", "coach_score", "deals", "stages", "faults"):
        assert there[key] == on_linux[key], key
