"""The tests' own tools do what the other tests rely on."""

import os
import signal
import subprocess
import sys
import textwrap
import threading

import pytest

from tests.support import ROOT, arena, arena_process, has_own_traceback

FAILS = "from arena.palace import make_rules; make_rules('no such preset')"


@pytest.mark.parametrize(
    "program",
    [
        FAILS,
        f"import threading; threading.Thread(target=exec, args=({FAILS!r},)).start()",
        "raise ExceptionGroup('both', [OSError(), KeyError()])",
    ],
)
def test_a_traceback_is_spotted_wherever_it_comes_from(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert has_own_traceback(f"Playing 6 games.\n{done.stderr}")


def test_a_bots_traceback_that_arena_quotes_is_not_its_own():
    crash = 'Traceback (most recent call last):\n  File "arena/bot/loop.py", line 9\nKeyError: 1\n'
    assert not has_own_traceback(f"The end of stderr:\n{textwrap.indent(crash, '    ')}")


@pytest.mark.parametrize("line", ["rules --seats 3", "rules --seats 99", "rules --no-such-flag"])
def test_a_command_in_process_ends_as_a_real_one_does(line):
    ours, real = (run(*line.split(), status=None) for run in (arena, arena_process))
    assert (ours.returncode, ours.stdout, ours.stderr) == (
        real.returncode,
        real.stdout,
        real.stderr,
    )


def test_a_command_in_process_leaves_the_process_as_it_was(tmp_path):
    def state():
        files = [os.fstat(descriptor).st_ino for descriptor in range(3)]
        return os.getcwd(), dict(os.environ), signal.getsignal(signal.SIGTERM), sys.stdout, files

    before = state()
    arena("leaderboard", cwd=tmp_path, env={"TMPDIR": str(tmp_path)}, status=2)
    assert state() == before


def test_a_command_in_process_fails_on_a_traceback_from_a_thread(monkeypatch):
    def fail_in_a_thread(**_):
        (thread := threading.Thread(target=exec, args=[FAILS])).start()
        thread.join()

    monkeypatch.setattr("arena.cli.rules.command.callback", fail_in_a_thread)
    with pytest.raises(AssertionError, match="no such preset"):
        arena("rules")


SAMPLE = """
import os, subprocess, threading
from pathlib import Path
import multiprocess, pytest

def touch():
    subprocess.run(["touch", "started"])

@pytest.fixture(scope="module")
def shared():
    try:
        touch()
    finally:
        raise RuntimeError("cleaning up failed too")

def test_passes(): pass
def test_fails(): assert False
@pytest.mark.not_quick
def test_slow(): assert False
def test_runs(): touch()
def test_system(): os.system("touch started")
def test_spawns(): multiprocess.get_context("spawn").Process(target=Path("started").touch).start()
@pytest.mark.parametrize("time", [1, 2])
def test_fixture(shared, time): pass
def test_thread():
    threading.Thread(target=touch).start()
    threading.Event().wait(30)
    Path("started").touch()
"""


def test_the_quick_tier_leaves_out_whatever_starts_a_process_and_hides_no_failure(tmp_path):
    (tmp_path / "test_sample.py").write_text(SAMPLE)
    flags = ["-p", "tests.conftest", "-c", ROOT / "pyproject.toml", "-p", "no:cacheprovider"]
    command = [sys.executable, "-m", "pytest", *flags, "--quick", "test_sample.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 1 passed, 1 deselected" in done.stdout, done.stdout + done.stderr
    assert "6 left out" in done.stdout
    assert not (tmp_path / "started").exists()
