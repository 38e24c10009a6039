"""What the referee makes of a bot's end: whose fault it is, and what its stderr shows."""

import os
import signal

import pytest

from arena.builds import build, load_languages
from arena.errors import HostError
from arena.feedback.diagnose import explain
from arena.limits import Limits
from arena.records import FaultDiagnostics
from arena.referee.log import StderrLog
from arena.referee.table import Conditions, Table
from arena.sandbox import open_sandbox
from arena.submissions import read_submission
from tests.palace.games import palace
from tests.support import add_python_bot


def table_with(folder, on_message):
    sandbox = open_sandbox("auto")
    path = add_python_bot(folder, "bot", on_message)
    program = build(read_submission(path), load_languages(), sandbox).program
    return Table([program] * 2, Conditions(palace(), Limits(move_time=0.2), sandbox))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGSTOP])
def test_a_bot_that_is_signalled_from_outside_gets_no_fault(tmp_path, number):
    with table_with(tmp_path, "pass") as table:
        table.play(b"first", (0, 1))
        os.kill(table.monitor.processes[0]._process._latest().pid, number)
        with pytest.raises(HostError, match=number.name):
            table.play(b"second", (0, 1))


def test_a_bot_that_kills_itself_has_crashed(tmp_path):
    with table_with(tmp_path, "if message.get('id') == 3: os.kill(os.getpid(), 9)") as table:
        record, _ = table.play(b"key", (0, 1))
    assert [fault.kind for fault in record.faults] == ["crash"]


def test_a_build_that_is_cut_short_in_the_cache_is_no_fault(tmp_path):
    table = table_with(tmp_path, f"{str(tmp_path)!r}  # a build of its own")
    for path in table.bot_players[0][0]._program.folder.rglob("bot.*"):
        path.chmod(0o644)
        os.truncate(path, 10)
    with table, pytest.raises(HostError, match="damaged"):
        table.play(b"key", (0, 1))


def shown(*chunks):
    """The lines of stderr in the explanation of a crash, given what came at each message."""
    log = StderrLog()
    for message_id, chunk in enumerate(chunks):
        log.add(chunk.encode(), message_id)
    why = FaultDiagnostics("ended", stderr=log.end(), stderr_start=log.start_of_trace())
    return [line.strip() for line in explain(why, Limits(), str).splitlines()[2:]]


@pytest.mark.parametrize("frames", [3, 14, 15, 17, 19, 20, 1024])
def test_a_stack_trace_keeps_its_start_and_its_end(frames):
    heading = 'Exception in thread "main" java.lang.StackOverflowError'
    trace = [heading, *(f"\tat Bot.down(Bot.java:{n})" for n in range(frames))]
    lines = shown("Error: an old one\n" * 20, "thinking\n" * 30 + "\n".join(trace) + "\n")
    assert heading in lines
    assert lines[-1].endswith(f"(Bot.java:{frames - 1})")
    assert len(lines) <= 21
    assert sum("Bot.java" in line for line in lines) == min(frames, 19)
    assert "Error: an old one" not in lines
