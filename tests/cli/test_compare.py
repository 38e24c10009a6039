import json
import shutil

import pytest

from tests.support import BOTS, SEED, add_python_bot, arena

STRONG = BOTS / "rank_order.py"


@pytest.fixture
def weak(tmp_path):
    return add_python_bot(tmp_path, "weak")


def compare(a, b, *flags):
    return json.loads(arena("compare", a, b, "--seed", SEED, "--format", "json", *flags).stdout)


def test_two_versions_with_one_file_name_give_one_result_with_any_jobs(tmp_path, weak):
    new = shutil.copy(STRONG, tmp_path / weak.name)
    result = compare(new, weak, "--jobs", 1)
    assert result["verdict"] == "a"
    assert 0.5 < result["low"] < result["score"] < result["high"] <= 1
    assert 100 <= result["games"] <= 300
    mirrored = compare(weak, new, "--jobs", 3)
    assert (mirrored["verdict"], mirrored["games"]) == ("b", result["games"])
    assert mirrored["score"] == pytest.approx(1 - result["score"])


def test_a_bot_equals_itself(weak):
    result = compare(weak, weak, "--margin", "10%")
    assert (result["verdict"], result["score"]) == ("equal", 0.5)


@pytest.mark.parametrize(("flags", "games"), [(["--seats", 3], 18), (["--rules", "teams"], 20)])
def test_it_is_undecided_when_the_games_run_out(weak, flags, games):
    result = compare(weak, weak, "--max-games", 21, *flags)
    assert (result["verdict"], result["games"], result["score"]) == ("undecided", games, 0.5)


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
        ([STRONG, "--margin", "nan"], "above 0 and under 50"),
        ([STRONG, "--margin", "0"], "above 0 and under 50"),
        ([STRONG, "--max-games", "9", "--seats", "5"], "One deal takes 10 games"),
    ],
)
def test_wrong_usage(arguments, message):
    assert message in arena("compare", STRONG, *arguments, status=2).stderr
