"""What runs no bot needs nothing of POSIX, and the referee needs only the sandbox's interfaces."""

import pickle
import shutil
import subprocess
import sys

import pytest

from arena.builds import build, load_languages
from arena.sandbox import open_sandbox
from arena.submissions import read_submission
from tests.sandbox import without_posix
from tests.support import ROOT, add_shipped, exported, tournament

COMMAND = "import runpy; runpy.run_module('arena', run_name='__main__')"


def run(code, *arguments, cwd=ROOT, blocked=True):
    runner = without_posix.__file__ if blocked else "-c"
    argv = [sys.executable, runner, code, *map(str, arguments)]
    return subprocess.run(argv, cwd=cwd, capture_output=True, text=True, timeout=120)


def output_of(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    add_shipped(folder, "rank_order.py")
    shutil.copy(ROOT / "tests/referee/zoo/steady.py", folder / "bots")
    tournament(folder, deals=2)
    return folder


def test_the_linux_back_end_cannot_load_under_these_tests():
    assert "Traceback" in run("import arena.sandbox.linux.backends").stderr


@pytest.mark.parametrize(
    "command",
    [
        "leaderboard",
        "games",
        "replay {game}",
        "export",
        "verify",
        "history",
        "publish site",
        "publish anonymous --anonymous",
        "new mine",
        "rules",
        "init club",
    ],
)
def test_a_command_that_runs_no_bot(played, command):
    game = exported(played)[0]["id"] if "{game}" in command else ""
    assert output_of(COMMAND, *command.format(game=game).split(), cwd=played)


@pytest.mark.parametrize(
    "package", ["api", "builds", "referee.table", "sandbox", "submissions.install"]
)
def test_importing(package):
    loaded = output_of(f"import sys, arena.{package}; print(*sys.modules)").split()
    assert "arena.sandbox.linux.process" not in loaded


PLAY = """
import pickle, sys
sys.path.insert(0, ".")
from arena.limits import Limits
from arena.palace import make_rules
from arena.referee.table import Conditions, Table
from arena.sandbox import Policy, open_sandbox
from tests.sandbox.thread_backend import ThreadSandbox

sandbox = ThreadSandbox() if sys.argv[1] == "threads" else open_sandbox("off")
good, bad = pickle.loads(bytes.fromhex(sys.argv[2]))
for programs in ([good, good], [good, bad]):
    with Table(programs, Conditions(make_rules(), Limits(), sandbox)) as table:
        record, faults = table.play(b"key", (0, 1))
        print(record, [(fault.cause, fault.line) for fault in faults])
print(sandbox.run(["sh", "-c", "echo no >&2; exit 3"], Policy(good.folder, Limits()), 60).status)
"""


def test_a_back_end_of_threads_plays_the_same_games():
    programs = [
        build(
            read_submission(ROOT / "tests/referee/zoo" / name),
            load_languages(),
            open_sandbox("off"),
        ).program
        for name in ("steady.py", "debug_text.py")
    ]
    packed = pickle.dumps(programs).hex()
    played = output_of(PLAY, "threads", packed)
    assert played == output_of(PLAY, "linux", packed, blocked=False)
    assert [("not_json" in line) for line in played.splitlines()] == [False, True, False]
