import json
import shutil

from tests.portable import scenarios
from tests.support import ROOT, add_python_bot, arena


def test_tuning_takes_the_own_default_and_gives_what_it_gives_on_linux(system):
    """With no opening every deal is the same, so the search is soon over."""
    shutil.copy(ROOT / "examples" / "games" / "four_in_a_row.py", system.folder)
    column = "move = int(os.environ.get('COLUMN', 0)) % len(message.get('legal', [0]))"
    add_python_bot(system.folder, "bot", column)
    tune = ["tune", "bots/bot.py", "--set", "COLUMN=0,3", "--against", "bots/bot.py", "--seed", "1"]
    tune += [
        "--rules",
        "four_in_a_row.py",
        "--opening",
        "0",
        "--finish-in",
        "9h",
        "--format",
        "json",
    ]
    lines = [tune, ["config", "--sandbox", "off"], tune]
    refused, _, tuned = system.call(scenarios.commands, lines)
    assert (refused[0], "pass --sandbox off" in refused[2], tuned[0]) == (1, True, 0), tuned
    on_linux = json.loads(arena(*tune, cwd=system.folder).stdout)
    assert json.loads(tuned[1]) | {"variant": None} == on_linux | {"variant": None}
