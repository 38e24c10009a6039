"""`arena compare A B --against C`"""

import json
import shlex

import pytest

from arena import api
from tests.support import ROOT, SEED, add_python_bot, arena, exported

FEW_MOVES = "--rule=stall_limit=4"
DICE = """
if message["type"] == "start":
    random.seed(message["seed"])
move = random.randrange(len(message.get("legal", "x")))
"""


@pytest.fixture(autouse=True)
def club(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    add_python_bot(tmp_path, "weak")
    return tmp_path


def compare(*words):
    return json.loads(arena("compare", *words, "--seed", SEED, "--format", "json").stdout)


def test_the_better_bot_is_named_for_any_jobs_and_either_way_round():
    result = compare("rank_order", "random", "--against=tactician", "--margin=10", "--jobs=1")
    assert result["verdict"] == "a"
    assert 0 < result["low"] < result["difference"] < result["high"]
    assert result["difference"] == pytest.approx(result["score"] - result["score_b"], abs=2e-4)
    mirrored = api.compare(
        "random", "rank_order", against="tactician", margin=10, seed=SEED, jobs=3
    )
    assert (mirrored.verdict, mirrored.games) == ("b", result["games"])
    assert (mirrored.difference, mirrored.low) == (-result["difference"], -result["high"])


@pytest.mark.parametrize("table", [[], ["--seats", 3], ["--rules", "teams"]])
def test_twins_that_roll_dice_differ_by_exactly_nothing(club, table):
    add_python_bot(club, "one", DICE, "import random")
    add_python_bot(club, "two", DICE, "import random  # another version")
    flags = "--against", "random", "--margin", 10, FEW_MOVES, *table
    result = compare("bots/one.py", "bots/two.py", *flags)
    assert (result["verdict"], result["difference"]) == ("equal", 0)
    assert result["games"] == 50 * (6 if 3 in table else 4)


def test_the_grading_baseline_does_not_pair_a_comparison(club):
    (club / "arena.toml").write_text('against = "random"')
    assert "difference" not in compare("random", "bots/weak.py", "--max-games", 4)
    assert api.compare("random", "bots/weak.py", max_games=4).difference is None


def test_faults_of_all_three_are_told_and_come_again(club):
    add_python_bot(club, "wrong", "move = -1")
    add_python_bot(club, "late", "move = -1 if message.get('id') == 9 else 0")
    result = compare("bots/weak.py", "bots/wrong.py", "--against=bots/late.py", "--max-games=8")
    assert (result["faults"]["a"], result["faults"]["b"]) == (0, 4)
    assert [fault["bot"] for fault in result["first_faults"]] == ["b", "c"]
    for fault in result["first_faults"]:
        assert "illegal" in arena(*shlex.split(fault["reproduce"])[1:], status=1).stdout


def test_kept_games_share_their_deals_and_verify_beside_unpaired_ones(club):
    bots = "bots/weak.py", "rank_order", "X=1 rank_order"
    flags = "--seats", 3, "--keep", "results", FEW_MOVES
    compare(*bots[:2], "--max-games", 6, *flags)
    every = compare(*bots, "--against", "random", "--max-games", 12, *flags)["comparisons"]
    assert [(one["opponent"], one["games"]) for one in every] == [(bots[1], 12), (bots[2], 12)]
    seen = {}
    for game in exported(club):
        if "random (2)" in game["bots"]:
            (own,) = set(game["bots"]) - {"random", "random (2)"}
            seen.setdefault(own, []).append((game["bots"].index(own), game["rounds"][0]["deal"]))
    assert seen["weak"] == seen["rank_order"] == seen["X=1 rank_order"]
    assert len(seen["weak"]) == 6
    arena("verify", "--rerun", "bots")


def test_a_bot_with_a_memory_repeats_though_pairings_stop_at_different_deals(club):
    count = "turns += 1; move = turns % len(message.get('legal', 'x'))"
    add_python_bot(club, "counter", count, "turns = 0")
    add_python_bot(club, "twin", count, "turns = 0  # again")
    bots = "bots/counter.py", "bots/twin.py", "random"
    flags = "--against=random", "--margin=5", "--max-games=240", "--keep=results"
    game = "--rules", ROOT / "examples/games/kuhn.py"
    first, second = compare(*bots, *flags, *game)["comparisons"]
    assert 200 < first["games"] < second["games"]
    assert len(exported(club, *game)) == first["games"] // 2 + second["games"]
    arena("verify", "--rerun", "bots", *game)


def test_repeats_are_no_evidence_unless_either_bot_varies():
    game = {"rules": ROOT / "examples/games/four_in_a_row.py", "opening": 0, "max_games": 80}
    first, last = (lambda turn: 0), (lambda turn: len(turn.legal) - 1)
    fixed = api.compare(first, last, against=first, **game)
    assert (fixed.verdict, fixed.games) == ("undecided", 40)
    assert "count as 4 games" in fixed.text
    assert api.compare(first, "random", against=first, seed=1, **game).games == 80


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--against", "tactican"], "Did you mean tactician"),
        (["--against", ""], "no file or folder"),
        (["--against", "random", "--max-games", 3], "One deal takes 4 games"),
    ],
)
def test_mistakes(flags, words):
    assert words in arena("compare", "random", "rank_order", *flags, status=2).stderr
