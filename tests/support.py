"""Runs the real `arena` command, as a user would."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

from arena.cli.main import INTERRUPTED
from tests.in_process import run_main
from tests.quick import STOPPED

ROOT = Path(__file__).resolve().parent.parent
BOTS = ROOT / "bots"
ARENA = [sys.executable, "-m", "arena"]
SEED = "a seed that is long enough not to be warned of"


def has_own_traceback(text):
    """Whether one of arena's processes or threads printed a traceback.

    Python starts its own at the left margin. Arena indents a bot's stderr when it quotes it, and
    takes this machine's paths out of it.
    """
    heading = r"^(  \+ Exception Group )?Traceback \(most recent call last\):"
    frame = rf'File "{re.escape(str(ROOT / "arena") + os.sep)}.*", line \d+'
    return bool(re.search(f"{heading}|{frame}", text, re.MULTILINE))


def arena(*args, cwd=None, status=0, env=None, input=""):
    """Runs a command in this process. It must end with this status (None for any), cleanly."""
    done = run_main(list(map(str, args)), cwd, env or {}, input)
    if done.returncode == INTERRUPTED and status != INTERRUPTED:
        raise KeyboardInterrupt  # which was meant for pytest
    return _checked(done, status)


def arena_process(*args, cwd=None, status=0, env=None, input=""):
    """Like `arena`, in a process of its own. For a test of which the process is the point."""
    done = subprocess.run(
        [*ARENA, *map(str, args)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=input,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    return _checked(done, status)


def _checked(done, status):
    # Whether a command breaks a silence depends on how fast the machine is.
    done.stderr = re.sub(r"(?m)^Still working, after .*\n", "", done.stderr)
    assert not has_own_traceback(done.stderr), done.stderr
    assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def tournament(folder, *flags, deals=3, seed=SEED, run=arena, **options):
    """Plays `folder/bots` into `folder/results`."""
    return run(
        "tournament", "bots", "--deals", deals, "--seed", seed, *flags, cwd=folder, **options
    )


def exported(folder, *flags):
    return [json.loads(line) for line in arena("export", *flags, cwd=folder).stdout.splitlines()]


def leaderboard(folder, *flags):
    return json.loads(arena("leaderboard", "--format", "json", *flags, cwd=folder).stdout)


def add_shipped(folder, *names):
    """Copies shipped bots, named as in bots/, to `folder/bots`."""
    (folder / "bots").mkdir(parents=True, exist_ok=True)
    for name in names:
        copy = shutil.copytree if (BOTS / name).is_dir() else shutil.copy
        copy(BOTS / name, folder / "bots" / Path(name).name)


def add_python_bot(folder, name, on_message="pass", setup=""):
    """A bot that plays move 0. `on_message` runs first, with the `message` and its raw `line`."""
    source = (
        "import json, os, sys, time\n"
        f"{textwrap.dedent(setup)}\n"
        "for line in sys.stdin:\n"
        "    message, move = json.loads(line), 0\n"
        f"{textwrap.indent(textwrap.dedent(on_message), '    ')}\n"
        "    if 'id' in message:\n"
        "        print(json.dumps({'id': message['id'], 'move': move}), flush=True)\n"
    )
    path = folder / "bots" / f"{name}.py"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(source, encoding="utf-8")
    return path


def needs(*programs):
    """Marks a test to be skipped where a program is not installed."""
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


def slow(*values):
    """A case that only --slow runs: the long form of a test whose short form is beside it."""
    return pytest.param(*values, marks=pytest.mark.slow)


def wait_until(condition, seconds=120):
    deadline, began = time.monotonic() + seconds, time.thread_time()
    while not (result := condition()):
        assert not STOPPED.is_set(), "--quick stopped the process that this waits for"
        assert time.monotonic() < deadline, "gave up waiting"
        # A costly question is asked less often.
        time.sleep(min(0.02 + 10 * (time.thread_time() - began), 0.2))
        began = time.thread_time()
    return result
