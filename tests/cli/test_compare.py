import json
import shlex
import shutil

import pytest

from arena import api
from arena.workflows.variants import read_bot
from tests.support import BOTS, SEED, add_python_bot, arena, arena_process, exported

STRONG = BOTS / "rank_order.py"
FEW_MOVES = "--rule=stall_limit=4"


@pytest.fixture
def weak(tmp_path):
    return add_python_bot(tmp_path, "weak")


def compare(a, b, *flags, run=arena):
    return json.loads(run("compare", a, b, "--seed", SEED, "--format", "json", *flags).stdout)


def test_two_versions_with_one_file_name_give_one_result_with_any_jobs(tmp_path, weak):
    new = shutil.copy(STRONG, tmp_path / weak.name)
    result = compare(new, weak, "--jobs", 1)
    assert result["verdict"] == "a"
    assert 0.5 < result["low"] < result["score"] < result["high"] <= 1
    assert 100 <= result["games"] <= 300
    mirrored = compare(weak, new, "--jobs", 3, run=arena_process)
    assert (mirrored["verdict"], mirrored["games"]) == ("b", result["games"])
    assert mirrored["score"] == pytest.approx(1 - result["score"])


def test_a_bot_equals_itself(weak):
    result = compare(weak, weak, "--margin", "10%", FEW_MOVES)
    assert (result["verdict"], result["score"]) == ("equal", 0.5)


@pytest.mark.parametrize(("flags", "games"), [(["--seats", 3], 18), (["--rules", "teams"], 20)])
def test_it_is_undecided_when_the_games_run_out(weak, flags, games):
    result = compare(weak, weak, "--max-games", 21, FEW_MOVES, *flags)
    assert (result["verdict"], result["games"], result["score"]) == ("undecided", games, 0.5)


def test_winning_every_game_settles_it_even_if_the_games_run_out(tmp_path, weak):
    wrong = add_python_bot(tmp_path, "wrong", "move = -1")
    result = compare(weak, wrong, "--max-games", 60)
    assert (result["verdict"], result["games"]) == ("a", 60)


def test_it_explains_itself_and_stores_nothing(tmp_path, weak):
    wrong = add_python_bot(tmp_path, "wrong", "move = -1")
    done = arena("compare", "bots/wrong.py", "bots/weak.py", cwd=tmp_path)
    assert done.stdout.startswith(
        "B (bots/weak.py) is stronger than A (bots/wrong.py).\nA scored 0.0%"
    )
    assert "bots/wrong.py faulted 100 times" in done.stderr
    assert sorted(tmp_path.rglob("*")) == [weak.parent, weak, wrong]


def test_a_bot_that_cannot_start_is_named_with_the_reason(tmp_path, weak):
    broken = add_python_bot(tmp_path, "broken", setup="import no_such_module")
    done = arena("compare", weak, broken, status=1)
    assert "broken.py cannot play (startup_failed)" in done.stderr
    assert "no_such_module" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.py"], "no file or folder missing.py"),
        (["X=1 missing.py --fast"], "no file or folder missing.py"),
        (["random 'fast"], "No closing quotation"),
        ([STRONG, "--margin", "nan"], "above 0 and under 50"),
        ([STRONG, "--margin", "0"], "above 0 and under 50"),
        ([STRONG, "--max-games", "9", "--seats", "5"], "One deal takes 10 games"),
    ],
)
def test_wrong_usage(arguments, message):
    assert message in arena("compare", STRONG, *arguments, status=2).stderr


# It plays its worst with --last, and crashes on a hand of more than $MOST cards.
TUNABLE = """
if message["type"] == "turn":
    assert len(message["hand"]) <= int(os.environ.get("MOST", 99)), "too many\\x1b[2J"
    move = len(message["legal"]) - 1 if "--last" in sys.argv else 0
"""
VARIANTS = "MOST=20 'bots/tune it.py'", "'bots/tune it.py' --last", "random"
FLAGS = "--seed", SEED, "--max-games", 130, "--margin", 0.5, "--jobs", 1


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept")
    add_python_bot(folder, "tune it", TUNABLE)
    done = arena("compare", *VARIANTS, *FLAGS, "--keep", "results", "--format=json", cwd=folder)
    return folder, json.loads(done.stdout)["comparisons"], done.stderr


def test_variants_and_several_opponents(kept):
    _, (idle, random), _ = kept
    assert (idle["opponent"], idle["verdict"], idle["score"]) == (VARIANTS[1], "a", 1)
    assert (random["opponent"], random["faults"]["b"]) == ("random", 0)
    assert 0 < random["faults"]["a"] < random["games"] / 2


def test_the_first_fault_is_shown_with_a_command_that_repeats_it(kept, monkeypatch):
    folder, (_, stored), stderr = kept
    monkeypatch.chdir(folder)
    unstored = api.compare(VARIANTS[0], "random", seed=SEED, max_games=130, margin=0.5, jobs=1)
    assert (unstored.score, unstored.faults) == (stored["score"], stored["faults"])
    assert "AssertionError: too many\\x1b[2J" in stderr
    assert stored["first_faults"][0]["reproduce"] in stderr
    assert unstored.first_faults[0]["reproduce"] in str(unstored)
    for (fault,) in (stored["first_faults"], unstored.first_faults):
        assert "too many" in arena(*shlex.split(fault["reproduce"])[1:], status=1).stdout


def test_the_kept_games_are_those_that_counted(kept):
    folder, comparisons, _ = kept
    games = exported(folder)
    for result, opponent in zip(comparisons, ["tune it --last", "random"], strict=True):
        own = [game for game in games if sorted(game["bots"]) == ["MOST=20 tune it", opponent]]
        places = [dict(zip(game["bots"], game["places"], strict=True)) for game in own]
        points = sum(1 + one[opponent] - one["MOST=20 tune it"] for one in places) / 2
        assert len(own) == result["games"]
        assert points / len(own) == pytest.approx(result["score"], abs=1e-3)
    assert f"Verified {len(games)} games" in arena("verify", cwd=folder).stdout
    arena("publish", "site", cwd=folder)
    assert "tune it --last" in (folder / "site" / "index.html").read_text(encoding="utf-8")


def test_comparing_again_adds_only_new_games_and_copies_get_names(tmp_path, weak):
    for games in (6, 12):
        api.compare(weak, weak, seats=3, max_games=games, keep=tmp_path / "results", jobs=1)
    ids = [game["id"] for game in exported(tmp_path)]
    assert len(ids) == len(set(ids)) == 12
    assert len(api.Results(tmp_path / "results").leaderboard().to_dict()["bots"]) == 4
    arena("verify", cwd=tmp_path)


def test_a_tournament_and_a_comparison_never_share_a_folder(kept, tmp_path):
    with pytest.raises(api.UsageError, match="holds the games of `arena compare`"):
        api.tournament(kept[0] / "bots", results=kept[0] / "results")
    sample = shutil.copytree(BOTS.parent / "tests/store/format_1/results", tmp_path / "results")
    with pytest.raises(api.UsageError, match="holds a tournament"):
        api.compare("random", "random", keep=sample)
    with pytest.raises(api.UsageError, match="inside the bot"):
        api.compare(kept[0] / "bots", "random", keep=kept[0] / "bots" / "games")


def test_how_a_variant_is_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variant = read_bot(r"A=1 B='x y' random C=2 #3 dir\file ''")
    assert variant.variables == (("A", "1"), ("B", "x y"))
    assert variant.arguments == ("C=2", "#3", r"dir\file", "")
    (tmp_path / "random 2.py").write_text("pass")
    assert (read_bot("random 2.py").name, read_bot("random 2.py").arguments) == ("random 2", ())


def test_arguments_reach_a_bot_that_a_shell_starts(tmp_path):
    add_python_bot(tmp_path, "main", setup="assert sys.argv[1:] == ['a b', '$HOME']")
    (tmp_path / "bots" / "bot.toml").write_text('run = "cd . && python3 main.py"')
    assert api.check(f"'{tmp_path / 'bots'}' 'a b' $HOME").ok
