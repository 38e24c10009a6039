"""Time asleep in the totals, and the limit on a round's time."""

import json

import pytest

from arena.builds import build, load_languages
from arena.feedback.diagnose import diagnose
from arena.feedback.usage import close_calls, spent_at_fault, usage_table
from arena.limits import Limits
from arena.records import UsageTotals
from arena.referee.protocol import hello_line
from arena.referee.table import Conditions, Table
from arena.sandbox import open_sandbox
from arena.submissions import read_submission
from tests.palace.games import palace
from tests.referee.test_clocks import THINK
from tests.support import add_python_bot

RULES = palace()
ON_TURN = "if message['type'] == 'turn': "


@pytest.fixture(scope="module")
def table_of(tmp_path_factory):
    """A table of a bot that runs this code on each message, and a prompt one."""
    languages, sandbox = load_languages(), open_sandbox("auto")

    def program(on_message):
        path = add_python_bot(tmp_path_factory.mktemp("bot"), "bot", on_message, THINK)
        return build(read_submission(path), languages, sandbox).program

    def table(on_message, limits, rules=RULES):
        return Table([program(on_message), program("pass")], Conditions(rules, limits, sandbox))

    return table


@pytest.mark.parametrize("seconds", [0.005, 0.045])
def test_sleep_is_in_the_totals_after_each_game(table_of, seconds):
    with table_of(f"{ON_TURN}sleep({seconds})", Limits()) as table:
        table.play(b"key", (0, 1))
        sleeper, prompt = table.spending
        turns = sleeper.turns
        assert turns > 10
        # A busy machine hides some of a short sleep, but never adds to one.
        assert seconds / 4 < sleeper.asleep / turns < seconds * 1.3
        assert sleeper.asleep / turns > seconds - 0.01
        assert prompt.asleep / prompt.turns < 0.001
    assert sleeper.turns == turns
    assert "ms asleep" in usage_table(sleeper, Limits())


@pytest.mark.parametrize("spend", ["think(0.0005)", "think(0.02)", "sleep(0.02)", "in_child(0.02)"])
def test_many_moves_in_time_can_make_a_round_late(table_of, spend):
    limits = Limits(game_time=0.005 if "0.0005" in spend else 0.1)
    with table_of(ON_TURN + spend, limits) as table:
        record, (why,) = table.play(b"key", (0, 1))
    assert [(fault.seat, fault.kind) for fault in record.faults] == [(0, "timeout")]
    assert 1 < why.message_id <= 11
    assert "the moves of one round took over" in diagnose(why, limits)
    assert "In that round: " in spent_at_fault(why, limits)


def test_each_round_has_the_whole_time_and_starting_takes_none(table_of):
    spend = "if message['type'] in ('hello', 'start'): think(0.15)"
    limits = Limits(game_time=0.28)
    with table_of(spend, limits, palace(lose_at=10)) as table:
        record, _ = table.play(b"key", (0, 1))
    assert len(record.rounds) > 1
    assert not record.faults
    assert 0.15 <= table.spending[0].slowest_round < 0.28


def test_a_missing_flush_is_still_named_when_the_round_runs_out_first(table_of):
    limits = Limits(game_time=0.1)
    with table_of(f"{ON_TURN}continue", limits) as table:
        _, (why,) = table.play(b"key", (0, 1))
    assert "did you flush?" in diagnose(why, limits)


def test_hello_ends_with_the_game_time_only_when_there_is_one():
    without = hello_line(RULES, Limits())
    assert "game_time" not in json.loads(without)
    expected = without.replace(b"}\n", b',"game_time":30.0}\n')
    assert hello_line(RULES, Limits(game_time=30)) == expected


def test_a_round_close_to_the_limit_is_warned_of():
    spent = UsageTotals(slowest_round=8)
    (warning,) = close_calls(spent, Limits(game_time=10))
    assert "Slowest round is close to the limit: 8.000 s of 10 s" in warning
    assert "round" not in usage_table(spent, Limits())
