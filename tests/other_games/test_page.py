"""docs/other-games.md is true: its game and its commands work as they stand."""

import re
import shlex

from tests.support import ROOT, arena, exported, leaderboard

PAGE = (ROOT / "docs" / "other-games.md").read_text(encoding="utf-8")


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_from_an_empty_file_to_a_site(here):
    (here / "nim.py").write_text(block("python"))
    folder = here
    for line in block("sh").splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "cd":
            folder /= words[0]
        else:
            arena(*words, cwd=folder)
    assert "Whoever takes the last one wins." in (folder / "site/about.html").read_text()

    main, move = folder / "bots/mine/main.py", re.search(r"`choose` return `(.*?)`", PAGE)[1]
    main.write_text(re.sub(r"(?m)^    return .*", f"    return {move}", main.read_text()))
    arena("tournament", cwd=folder)
    best = leaderboard(folder)["bots"][0]
    assert (best["name"], best["rank_high"]) == ("mine", 1)
    assert exported(folder)[0]["rules"] == {"most": 30}
