"""However a run is cut short or shared out, the same command ends with the same results."""

import os
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from arena.errors import ArenaError
from arena.store import open_results
from tests.support import ARENA, SEED, add_python_bot, arena, tournament, wait_until

DEALS = 51
TOTAL = 3 * DEALS * 2
FLAGS = ["--rule", "stall_limit=2"]  # short games
# Its play depends on how long its process has lived, so other bounds of a batch would show.
MOODY = "move = message.get('id', 0) % 2 if message.get('phase') == 'arrange' else 0"
PAUSE = "if message['type'] == 'start': time.sleep(0.005)"  # leaves time to catch a run midway

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="looks at processes in /proc")


def outcome(folder):
    commands = (["export"], ["leaderboard", "--format", "json"])
    return [arena(*command, cwd=folder).stdout for command in commands]


def add_bots(folder):
    choices = {"first": "", "last": "move = len(message.get('legal', ())) - 1", "moody": MOODY}
    for name, choice in choices.items():
        add_python_bot(folder, name, f"{PAUSE}\n{choice}")


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serial")
    add_bots(folder)
    tournament(folder, "--jobs", 1, *FLAGS, deals=DEALS)
    return outcome(folder)


def stored(folder):
    with suppress(ArenaError), open_results(folder / "results") as results:
        return results.stored_games
    return 0


def descendants(pid):
    children = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            children += map(int, listing.read_text().split())
    return children + [deeper for child in children for deeper in descendants(child)]


def running(ancestor, words):
    """Its descendants that have `words` in their command line."""
    found = []
    for pid in descendants(ancestor):
        with suppress(OSError):
            found += [pid] * (words in Path(f"/proc/{pid}/cmdline").read_bytes())
    return found


def alive(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


@contextmanager
def frozen_midway(folder):
    """A run that has stored some games, its parent stopped so that it cannot finish early."""
    add_bots(folder)
    command = [*ARENA, "tournament", "bots", f"--deals={DEALS}", "--seed", SEED, "--jobs=2", *FLAGS]
    with subprocess.Popen(
        command,
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as run:
        try:
            wait_until(lambda: stored(folder))
            run.send_signal(signal.SIGSTOP)
            yield run
        finally:
            run.kill()


def thaw(run):
    run.send_signal(signal.SIGCONT)
    stderr = run.communicate(timeout=300)[1]
    assert "Traceback" not in stderr
    return run.returncode, stderr


def assert_resumes(folder, serial):
    kept = arena("export", cwd=folder).stdout.splitlines()
    assert 0 < len(kept) < TOTAL
    assert not (folder / "results" / "leaderboard.json").exists()
    # With no --seed: it is the stored one.
    done = arena("tournament", "bots", "--deals", DEALS, *FLAGS, cwd=folder)
    assert f"{TOTAL - len(kept)} to play" in done.stderr
    assert outcome(folder) == serial


def test_parallel_equals_serial(tmp_path, serial):
    add_bots(tmp_path)
    tournament(tmp_path, "--jobs", 5, *FLAGS, deals=DEALS)
    assert outcome(tmp_path) == serial
    assert serial[0].count("\n") == TOTAL


@linux_only
def test_kill_9_loses_nothing_and_leaves_nothing_running(tmp_path, serial):
    with frozen_midway(tmp_path) as run:
        family = descendants(run.pid)
        run.kill()
    assert family
    wait_until(lambda: not any(map(alive, family)))
    assert_resumes(tmp_path, serial)


def test_ctrl_c(tmp_path, serial):
    with frozen_midway(tmp_path) as run:
        os.killpg(run.pid, signal.SIGINT)
        status, stderr = thaw(run)
    assert status == 130
    assert "run the same command" in stderr
    assert_resumes(tmp_path, serial)


@linux_only
def test_ctrl_c_does_not_sit_out_a_build(tmp_path):
    add_bots(tmp_path)
    (tmp_path / "bots" / "endless").mkdir()
    (tmp_path / "bots" / "endless" / "bot.toml").write_text('build = "sleep 600"\nrun = "true"')
    environment = os.environ | {"ARENA_CACHE": str(tmp_path / "cache")}
    with subprocess.Popen([*ARENA, "tournament", "bots"], cwd=tmp_path, env=environment) as run:
        builds = wait_until(lambda: running(run.pid, b"sleep\0"))
        run.send_signal(signal.SIGINT)
        assert run.wait(timeout=50) == 130  # a build may take 60 s
    wait_until(lambda: not any(map(alive, builds)), 50)
    assert not (tmp_path / "results").exists()


@linux_only
@pytest.mark.parametrize("words", [b"bots", b"worker"], ids=["forked", "new Python"])
def test_a_dead_worker_is_replaced(tmp_path, serial, words):
    with frozen_midway(tmp_path) as run:
        os.kill(running(run.pid, b"\0tournament\0" + words)[0], signal.SIGKILL)
        status, stderr = thaw(run)
    assert status == 0
    assert "A worker process died" in stderr
    assert outcome(tmp_path) == serial


@linux_only
def test_a_store_that_cannot_grow(tmp_path, serial):
    with frozen_midway(tmp_path) as run:
        size = (tmp_path / "results" / "arena.sqlite-wal").stat().st_size
        resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (size + 1000, size + 1000))
        status, stderr = thaw(run)
    assert status == 1
    assert "Free some disk space" in stderr
    assert_resumes(tmp_path, serial)


def test_a_second_run_in_the_same_folder_is_refused(tmp_path, serial):
    with frozen_midway(tmp_path) as run:
        refusal = tournament(tmp_path, *FLAGS, deals=DEALS, status=1)
        assert thaw(run)[0] == 0
    assert "Another tournament is running" in refusal.stderr
    assert outcome(tmp_path) == serial
