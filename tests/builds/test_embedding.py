"""Building inside somebody else's process, such as a notebook, which lives on afterwards."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress

import pytest

from arena.builds import build
from tests.submissions.handins import LANGUAGES, read, sandbox, write
from tests.support import ROOT, wait_until

ENDLESS = {"bot.toml": 'build = "sleep 50 & : > started; wait"\nrun = "true"'}
IN_A_THREAD = """
import pathlib, signal, sys
from concurrent.futures import ThreadPoolExecutor

def handlers():
    return [signal.getsignal(number) for number in range(1, 32)]

def work():
    from arena.builds import build, load_languages
    from arena.limits import Limits
    from arena.catalogue import DEFAULT_RULES
    from arena.referee.table import Conditions, try_starting
    from arena.sandbox import open_sandbox
    from arena.submissions import read_submission

    sandbox = open_sandbox("auto")
    built = build(read_submission(pathlib.Path(sys.argv[1])), load_languages(), sandbox)
    assert try_starting(built.program, Conditions(DEFAULT_RULES, Limits(), sandbox)) is None

before = handlers()
for _ in range(2):  # the second takes over the keeper of a thread that has ended
    with ThreadPoolExecutor(1) as thread:
        thread.submit(work).result()
work()
assert handlers() == before
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(write(tmp_path / "tmp", {})))
    return tmp_path / "tmp"


def test_any_thread_can_build_and_start_a_bot_without_a_word_or_a_signal_handler():
    bot = ROOT / "tests/referee/zoo/steady.py"
    done = subprocess.run([sys.executable, "-c", IN_A_THREAD, bot], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize("mode", ["auto", "off"])
@pytest.mark.parametrize("error", [KeyboardInterrupt, CancelledError])
def test_an_interrupted_build_leaves_nothing(tmp_path, scratch, mode, error):
    bot, cancel = read(write(tmp_path / "bot", ENDLESS)), threading.Event()

    def interrupt():
        wait_until(lambda: any(scratch.glob("arena-build-*/bot/started")))
        running = working_in(scratch)
        if error is CancelledError:
            cancel.set()
        else:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        return running

    usual = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with ThreadPoolExecutor(1) as thread:
            running = thread.submit(interrupt)
            with pytest.raises(error):
                build(bot, LANGUAGES, sandbox(mode), cancel)
    finally:
        signal.signal(signal.SIGUSR1, usual)
    assert running.result()
    assert not working_in(scratch)
    assert not os.listdir(scratch)
    assert not list(tmp_path.glob("cache/builds/*/outcome.json"))


def working_in(folder):
    """The processes whose working directory is in `folder`."""
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if os.readlink(f"/proc/{pid}/cwd").startswith(str(folder)):
                found.append(pid)
    return found
