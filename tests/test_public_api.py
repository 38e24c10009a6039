"""What docs/python-api.md promises. A name here may be added to, but never removed."""

import re
import shutil
import subprocess
import sys

import pytest

import arena.bot
import arena.palace
from tests.support import ROOT, add_shipped, exported, tournament

EXAMPLE = ROOT / "examples" / "monte_carlo.py"
PAGE = (ROOT / "docs" / "python-api.md").read_text(encoding="utf-8")
SNIPPETS = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
MEMBERS = {
    arena.palace.Game: "apply copy legal over phase places rules scores seat view",
    arena.palace.Move: "action count rank",
    arena.bot.Turn: "guess rng rules",
    arena.bot.Memory: "guess observe rules",
}


def test_the_public_names():
    assert arena.palace.__all__ == ["Game", "Move", "Rules", "make_rules"]
    assert arena.bot.__all__ == ["Memory", "Turn", "run"]


@pytest.mark.parametrize("kind", MEMBERS)
def test_the_public_members_are_pinned_and_documented(kind):
    own = sorted(name for name in set(dir(kind)) - set(dir(dict)) if not name.startswith("_"))
    pinned = MEMBERS[kind].split()
    assert own == [name for name in pinned if name not in dir(dict)]
    assert all(hasattr(kind, name) and f".{name}" in PAGE for name in pinned)


def test_only_the_standard_library_is_needed():
    """Without `site` no installed package can be found."""
    subprocess.run([sys.executable, "-S", "-c", "import arena.bot"], cwd=ROOT, check=True)


def test_the_engine_example_runs(capsys):
    exec(next(code for code in SNIPPETS if "arena.bot" not in code), {})
    assert capsys.readouterr().out.startswith("[")


def test_the_documented_bots_play_in_the_sandbox(tmp_path):
    assert len(EXAMPLE.read_text(encoding="utf-8").splitlines()) < 50
    add_shipped(tmp_path, "rank_order.py")
    shutil.copy(EXAMPLE, tmp_path / "bots")
    short = next(code for code in SNIPPETS if "run(choose)" in code)
    (tmp_path / "bots" / "short.py").write_text(short, encoding="utf-8")
    # A large deal and a low stall limit keep the game, and so the search, short.
    brief = "--seats 3 --rule decks=1 --rule hand_size=6 --rule draw_to=6 --rule stall_limit=1"
    tournament(tmp_path, *brief.split(), "--move-time", 10, deals=1)
    games = exported(tmp_path)
    assert [game["faults"] for game in games] == [[], [], []]
    for game in games:
        seat = game["bots"].index("monte_carlo")
        own = [move["action"] for mover, move in game["rounds"][0]["moves"] if mover == seat]
        assert "play" in own
