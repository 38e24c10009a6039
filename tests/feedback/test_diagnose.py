"""The tutor's wording where no zoo bot shows it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.feedback.diagnose import LOG_SHOWN, explain, short_log
from arena.limits import Limits
from arena.records import FaultDiagnostics
from arena.referee.faults import CAUSES


def told(cause, **facts):
    diagnostics = FaultDiagnostics(
        cause, **{"message_id": 4, "line_number": 5, "choices": 3} | facts
    )
    return explain(diagnostics, Limits(), str)


@pytest.mark.parametrize(
    ("cause", "facts", "words"),
    [
        ("not_json", {"line": b"{"}, "on one line"),
        ("not_json", {"line": b'{"id":3}{"id":4}'}, "two objects"),
        ("not_json", {"line": b'{"id":4,"move":}'}, 'brackets against {"id":4,"move":0}'),
        ("wrong_id", {"line": b'{"id":"4"}'}, "not the integer 4"),
        ("wrong_id", {"line": b'{"id":null}'}, "do not answer start or end"),
        ("wrong_id", {"line": b'{"id":0}'}, 'has "id" 0, when 4 was due'),
        ("move_type", {"line": b'{"id":4,"move":{"action":"pass"}}'}, "gives a whole move"),
        ("move_range", {"line": b'{"id":4,"move":3}'}, "here 0 to 2"),
        ("cpu", {"message_id": 0}, "starting took over 10 s"),
        ("not_reading", {}, "stopped reading"),
        ("ended", {"exit_status": 0, "message_id": 0}, "without answering hello"),
        ("ended", {"exit_status": 3}, "status 3: stderr is empty"),
        ("ended", {"exit_status": -40}, "signal 40"),
        ("ended", {"exit_status": 1, "stderr": b"Permission denied"}, "write only under $TMPDIR"),
    ],
)
def test_wording(cause, facts, words):
    assert words in told(cause, **facts)


@given(st.sampled_from(sorted(CAUSES)), st.binary(), st.binary(), st.none() | st.integers(-64, 255))
def test_any_diagnostics_gives_harmless_text(cause, line, stderr, status):
    text = told(cause, line=line + b"\x1b", stderr=stderr + b"\x9b\x07", exit_status=status)
    assert all(letter.isprintable() or letter in "\n\t\xa0\u200c\u200d" for letter in text)


def test_a_long_log_keeps_both_ends():
    log = short_log("first" + "." * 100_000 + "last")
    assert (log[:5], log[-4:]) == ("first", "last")
    assert len(log) < LOG_SHOWN + 10
