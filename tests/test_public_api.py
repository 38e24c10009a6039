"""What docs/python-api.md promises. A name here may be added to, but never removed."""

import inspect
import re
import shutil
import subprocess
import sys
from importlib import resources

import pytest

import arena.api
import arena.bot
import arena.palace
from arena.palace.settings import SETTINGS
from tests.support import BOTS, ROOT, add_shipped, exported, tournament

EXAMPLE = ROOT / "examples" / "monte_carlo.py"
PAGE = (ROOT / "docs" / "python-api.md").read_text(encoding="utf-8")
SNIPPETS = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
# A call that fits one of these must go on working. Data is marked by its name alone.
SURFACE = {
    arena.palace: {
        "Game": "(rules=None, seed=0) apply(index) copy() view(seat=None) "
        "history legal over phase places rules scores seat",
        "Move": "action count rank",
        "Rules": " ".join(["from_dict(settings, seats) to_dict() seats sides powers", *SETTINGS]),
        "make_rules": "(preset='standard', seats=None, **settings)",
    },
    arena.bot: {
        "Memory": "() guess(rng) observe(message) rules "
        "action_mask() legal_actions() observation()",
        "Turn": "game_time_left() guess() game_time move_time rng rules "
        "action_mask() legal_actions() observation() "
        "descending direction draw_count events hand legal need phase pile players quiet seat",
        "run": "(choose)",
    },
    arena.api: {
        "ArenaError": "",
        "Check": "to_dict() entry language log ok reason text warnings",
        "Comparison": "to_dict() faults first_faults games high low score text verdict "
        "difference score_b",
        "Comparisons": "to_dict() comparisons opponents",
        "Leaderboard": "to_dict()",
        "Progress": "done finished kind outlook text total unit",
        "Results": "(folder='results', *, rules=None) games(*, bot=None, stage=None) history() "
        "leaderboard(*, baseline=None, head_to_head=False) "
        "decisions(*, bot=None, stage=None) "
        "position(game_id, move, round=0) ask(choose, game_id, move, round=0, **settings)",
        "Review": "to_dict() page() against bot coach coach_score deals findings notes score",
        "Tuning": "to_dict() best candidates faults finished fresh_games games high ignored low "
        "score text variant warnings",
        "UsageError": "",
        "check": "(bot, *, on_progress=None, **settings)",
        "compare": "(bot_a, bot_b, *, against=None, margin=2, max_games=20000, keep=None, "
        "on_progress=None, **settings)",
        "play": "(players, rules=None, seed=0, *, on_progress=None, **settings)",
        "review": "(bot, *, against=None, coach=None, output=None, on_progress=None, **settings)",
        "tournament": "(bots=None, *, on_progress=None, **settings)",
        "tune": "(bot, values, *, against=None, on_progress=None, **settings)",
    },
}


def signature(function):
    """Without `self` or annotations."""
    parameters = inspect.signature(function).parameters.values()
    plain = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return str(inspect.Signature(plain))


@pytest.mark.parametrize("module", SURFACE, ids=lambda module: module.__name__)
def test_the_public_names_are_pinned_and_documented(module):
    assert module.__all__ == list(SURFACE[module])
    for name, pinned in SURFACE[module].items():
        assert re.search(rf"`[\w.]*\b{name}\b", PAGE), name
        thing, members = getattr(module, name), set()
        for member, call in re.findall(r"(?=\S)(\w*)(\(.*?\))?", pinned):
            if call:
                assert signature(getattr(thing, member) if member else thing) == call
            members |= {member} - {""}
        if isinstance(thing, type) and not issubclass(thing, Exception):
            own = {*dir(thing), *getattr(thing, "__annotations__", ())}
            inherited = set(dir(dict)) - members if issubclass(thing, dict) else set()
            assert {each for each in own - inherited if not each.startswith("_")} == members
        assert [each for each in members - {*SETTINGS} if each not in PAGE] == []


def test_type_checkers_are_told_that_it_is_typed():
    assert resources.files("arena").joinpath("py.typed").is_file()


def test_the_api_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    add_shipped(tmp_path, "random.py")
    shutil.copy(BOTS / "rank_order.py", tmp_path / "bots" / "greedy.py")
    exec("\n".join(code for code in SNIPPETS if "api." in code), {})
    shown = capsys.readouterr().out
    assert "greedy won" in shown
    assert "of 20 games" in shown
    assert shown.count("'arrange'") == 4


def test_only_the_standard_library_is_needed():
    """Without `site` no installed package can be found."""
    subprocess.run([sys.executable, "-S", "-c", "import arena.bot"], cwd=ROOT, check=True)


def test_the_engine_example_runs(capsys):
    exec(next(code for code in SNIPPETS if "Game(rules" in code), {})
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


def test_each_game_is_the_callers_own_and_reading_them_loads_no_referee(tmp_path):
    add_shipped(tmp_path, "random.py", "rank_order.py")
    tournament(tmp_path)
    results, lines = arena.api.Results(tmp_path / "results"), exported(tmp_path)

    def spoil(value):
        assert type(value) in (dict, list, str, int, bool)
        if isinstance(value, dict | list):
            for inner in value.values() if isinstance(value, dict) else value:
                spoil(inner)
            value.clear()

    for game, line in zip(results.games(), lines, strict=True):
        assert game == line
        spoil(game)
    code = "import sys; from arena import api; list(api.Results().games()); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert "arena.store" in loaded
    assert not {"numpy", "arena.referee.table", "arena.sandbox"} & set(loaded)
