"""`arena tune`, with real bots and a search of fewer games."""

import json
import os
import shlex
import time

import pytest

from arena import api
from arena.errors import ArenaError, UsageError
from arena.scheduling import tuning, tuning_games
from arena.workflows import tune
from arena.workflows.tune_values import read_variables
from tests.support import ROOT, add_python_bot, arena

FOUR_IN_A_ROW = ROOT / "examples" / "games" / "four_in_a_row.py"
# The last of the legal moves is to pick up the pile.
PICKS_UP = "if message['type'] == 'turn' and level != 2: move = len(message['legal']) - 1"
LEVEL = "level = int(os.environ['LEVEL'])"


@pytest.fixture(autouse=True)
def short_search(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tuning, "FIRST_GAMES", 24)
    monkeypatch.setattr(tuning, "ROUNDS", 2)
    monkeypatch.setattr(tuning, "MORE_ROUNDS", 0)
    monkeypatch.setattr(tune, "FIRST_GAMES", 24)
    monkeypatch.setattr(tune, "MEASURING_GAMES", 40)


def tuned(bot, *words, seed="1"):
    flags = "--finish-in", "10h", "--format", "json", *(["--seed", seed] if seed else [])
    return json.loads(arena("tune", bot, *words, *flags).stdout)


def from_python(bot, values, against="random", **flags):
    return api.tune(bot, values, against=against, **{"seed": 1, "finish_in": "10h", **flags})


def first_move(turn):
    return turn.legal[0]


@pytest.mark.parametrize(
    ("given", "values"),
    [
        (" 3, 1 ,2,1,", ["1", "2", "3"]),
        ("safe,bold", ["safe", "bold"]),
        ("1:4", ["1", "2", "3", "4"]),
        (" 1 : -2", ["-2", "-1", "0", "1"]),
        ("3:3", ["3"]),
        ((1, 3), ["1", "2", "3"]),
        ([1, 3], ["1", "3"]),
        (range(2), ["0", "1"]),
        ((True, False), ["True", "False"]),
    ],
)
def test_values(given, values):
    assert read_variables({"X": given})[0].values == values


@pytest.mark.parametrize(
    ("given", "first", "second", "last"),
    [
        ("0:1", "0", "0.01", "1"),
        ((0.0, 5.0), "0", "0.01", "5"),
        ("0.5:-.5", "-0.5", "-0.49", "0.5"),
        ("1e-5:1e-3", "0.00001", "0.000011", "0.001"),
        ("1:1000000000", "1", "1000000", "1000000000"),
    ],
)
def test_a_range_has_round_steps(given, first, second, last):
    values = read_variables({"X": given})[0].values
    assert (values[0], values[1], values[-1]) == (first, second, last)
    assert 100 < len(values) < 1003


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "Say what to tune"),
        (["X"], "gives no values"),
        (["X= ,"], "has no values"),
        (["X=1", "X =2"], "set twice"),
        (["my-x=1"], "cannot name"),
        (["HOME=1,2"], "sets HOME itself"),
        (["X=a\0b"], "plain characters"),
        *((["X=" + text], "is no range") for text in ("1:", "0:inf", "a:b", "1:9:2", "1,3:5")),
    ],
)
def test_wrong_values(words, said):
    with pytest.raises(UsageError, match=said):
        read_variables(words)


def test_it_finds_the_best_for_any_jobs_and_names_the_faulty(tmp_path):
    late = "\nif level == 4 and message.get('id') == 9: 1 / 0"
    bot = add_python_bot(tmp_path, "my bot", PICKS_UP + late, f"{LEVEL}\nassert level, 'too low'")
    words = f'LEVEL=9 KEPT=1 "{bot}" --fast', "--set", "LEVEL=0:4", "--against", "random"
    result = tuned(*words, "--jobs", 1)
    assert result == tuned(*words, "--jobs", 3)
    assert (result["best"], result["finished"], result["ignored"]) == ({"LEVEL": "2"}, True, [])
    assert shlex.split(result["variant"]) == ["LEVEL=2", "KEPT=1", str(bot), "--fast"]
    assert result["low"] < result["score"] < result["high"]
    assert [fault["values"]["LEVEL"] for fault in result["faults"]] == ["0", "4"]
    for fault, why in zip(result["faults"], ["too low", "ZeroDivisionError"], strict=True):
        assert why in fault["explanation"]
        assert why in arena(*shlex.split(fault["reproduce"])[1:], status=1).stdout


@pytest.mark.parametrize(
    ("setup", "on_message", "said"),
    [("1 / 0", "pass", "No candidate"), ("", "1 / (1 - message.get('id', 0))", "Every")],
)
def test_it_is_an_error_if_all_fault(tmp_path, setup, on_message, said):
    bot = add_python_bot(tmp_path, "bot", on_message, setup)
    error = arena("tune", bot, "--set", "X=1,2", status=1).stderr
    assert said in error
    assert "ZeroDivisionError" in error
    assert "arena check" in error


def test_an_ignored_variable_and_a_tournaments_settings(tmp_path):
    (tmp_path / "arena.toml").write_text('seed = "the secret"\nfinish_in = "0.01s"\ndeals = 1')
    done = arena("tune", "rank_order", "--set", "X=1,2", "--seats", 3)
    assert "the secret" not in done.stdout + done.stderr
    assert "All candidates played the very same games" in done.stdout
    assert "'X=1 rank_order'\nA tournament sets no variables" in done.stdout


def test_a_function_with_a_variable_that_it_ignores_and_a_value_that_it_refuses():
    def choose(turn):
        return turn.legal[{"1": -1, "2": 0}[os.environ["LEVEL"]]]

    result = from_python(choose, {"LEVEL": (1, 3), "LEVLE": ["a", "b"]}, rule=["teams=true"])
    assert (result.best["LEVEL"], result.ignored, result.variant) == ("2", ["LEVLE"], None)
    assert "KeyError: '3'" in str(result)


def test_the_winner_is_measured_on_other_deals_and_loses_if_it_faults_there(monkeypatch):
    secrets, play_trials = [], tuning_games.play_trials
    monkeypatch.setattr(
        tuning_games, "play_trials", lambda *given: secrets.append(given[-1]) or play_trials(*given)
    )

    def choose(turn):
        assert os.environ["LEVEL"] != "2" or secrets[-1] == secrets[0]
        return turn.legal[0 if os.environ["LEVEL"] == "2" else -1]

    result = from_python(choose, {"LEVEL": [1, 2]})
    assert (result.best, result.faults[0]["values"]) == ({"LEVEL": "1"}, {"LEVEL": "2"})


def test_repeats_are_no_fresh_evidence():
    result = from_python(first_move, {"X": [1, 2]}, first_move, rules=FOUR_IN_A_ROW, opening=0)
    assert "count as 2 games" in str(result)
    assert result.high - result.low > 0.9


def test_the_deadline_ends_games_that_are_under_way(tmp_path):
    bot = add_python_bot(tmp_path, "slow", "if message['type'] == 'turn': time.sleep(3000)")
    with pytest.raises(ArenaError, match="Too little fitted in 2 s"):
        from_python(bot, {"X": (0, 1)}, finish_in=2, move_time=4000)


@pytest.mark.parametrize(("seconds", "said"), [(40, "Too little fitted"), (1500, "")])
def test_a_slow_bot_gets_an_answer_in_time(monkeypatch, seconds, said):
    """On a clock that only the bot's moves advance."""
    now = [began := time.monotonic()]
    for module in ("workflows.tune", "workflows.progress", "scheduling.tuning_games"):
        monkeypatch.setattr(f"arena.{module}.monotonic", lambda: now[0])
    monkeypatch.setattr("arena.referee.function.thread_time", lambda: now[0])

    def choose(turn):
        now[0] += 0.02
        return turn.legal[0 if os.environ["LEVEL"] == "2" else -1]

    result = from_python(choose, {"LEVEL": [1, 2]}, finish_in=seconds, jobs=1)
    assert now[0] - began < seconds
    assert (result.best, result.finished) == ({"LEVEL": "2"}, not said)
    assert said in str(result)
