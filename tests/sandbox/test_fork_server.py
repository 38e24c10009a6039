"""A Python bot that was forked is like one that was executed, and inherits nothing of another."""

import json
import os
import signal
import subprocess
import sys
import time
import venv
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from arena.builds import build, load_languages
from arena.limits import Limits
from arena.sandbox.linux.fork_server import _servers
from arena.submissions import read_submission
from tests.sandbox.test_spawn import FIELDS

LOOKS_AROUND = """
import atexit, gc, json, multiprocessing, os, signal, subprocess, sys, threading, traceback

def depth():
    try:
        return depth() + 1
    except RecursionError:
        return 0

def child(pipe):
    pipe.send(__name__)

def in_child(method):
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.get_context(method).Process(target=child, args=(theirs,)).start()
    return ours.recv()

if __name__ == "__main__":
    streams = sys.stdin, sys.stdout, sys.stderr
    print(json.dumps([
        sys.argv, sys.orig_argv, sys.path, sys.executable, repr(sys.flags), sorted(globals()),
        __file__, __package__, os.getcwd(), list(os.environ.items()), hash("text"), depth(),
        [(repr(s), s.line_buffering, s.errors, s.seekable(), s.isatty()) for s in streams],
        [repr(signal.getsignal(number)) for number in range(1, 32)], gc.isenabled(),
        traceback.format_stack(), threading.current_thread().name, os.listdir(os.environ["TMPDIR"]),
        [name for name in sys.modules if "keeper" in name], in_child("fork"), in_child("spawn"),
        subprocess.check_output([sys.executable, "-c", "import os; print(os.environ)"], text=True),
    ]), flush=True)
    input()
    atexit.register(print, "at exit")
    threading.Timer(0.05, print, ["a thread is waited for"]).start()
    unflushed = open(os.dup(1), "w")
    unflushed.write("flushed at the very end")
    raise LookupError("the end")
"""
WAITS = "print('here', flush=True); input()"
REMEMBERS = """
import builtins, os, random, sys
print(os.getpid(), hasattr(builtins, "told"), random.random(), flush=True)
builtins.told = input()
print(flush=True)
input()
sys.exit(3)
"""


def program_of(sandbox, folder, files, languages=None):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    built = build(read_submission(folder), load_languages(languages or {}, None), sandbox)
    assert built.program, built
    return built.program


@contextmanager
def running(program, sandbox):
    with (
        program.start(sandbox, Limits()) as process,
        open(process.stdout, closefd=False) as output,
    ):
        yield process, output


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


def is_forked(process):
    return parent_of(process._latest().pid) != process.keeper_pid


def first_words(program, sandbox):
    """Of a bot that then waits, and whether it was forked."""
    with running(program, sandbox) as (process, output):
        return output.readline().strip(), is_forked(process)


def holds(pid, text):
    """Whether it is anywhere in a process's memory, in use or freed."""
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            addresses, rights = line.split()[:2]
            start, end = (int(address, 16) for address in addresses.split("-"))
            if "w" in rights and text.encode() in os.pread(memory.fileno(), end - start, start):
                return True
    return False


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_forked_bot_finds_all_as_an_executed_one_does(landlock, tmp_path):
    def life(program):
        with running(program, landlock) as (process, output):
            seen = json.loads(output.readline().replace(process._order.tmpdir, "$TMPDIR"))
            pid, forked = process._latest().pid, is_forked(process)
            proc = Path(f"/proc/{pid}")
            status = (proc / "status").read_text().splitlines()
            seen += [line for line in status if line.startswith((*FIELDS, "SigCgt"))]
            seen += [(proc / name).read_text() for name in ("limits", "oom_score_adj")]
            seen += [os.getsid(pid) == pid]
            seen += [f"TracerPid:\t{process.keeper_pid}" in status]
            os.write(process.stdin, b"\n")
            seen += [output.read()]
            wait_until(lambda: process.exit_status() is not None)
            return forked, [*seen, process.exit_status(), os.read(process.stderr, 1 << 16)]

    program = program_of(landlock, tmp_path / "bot", {"main.py": LOOKS_AROUND})
    was_forked, forked = life(program)
    was_too, executed = life(replace(program, launch=replace(program.launch, forkable=False)))
    assert (was_forked, was_too) == (True, False)
    assert forked == executed
    assert forked[-4:-1] == [True, "a thread is waited for\nat exit\nflushed at the very end", 1]


def test_nothing_passes_to_the_next_process(landlock, tmp_path):
    first = program_of(landlock, tmp_path / "a", {"canary_entry.py": REMEMBERS})
    second = program_of(landlock, tmp_path / "b", {"main.py": REMEMBERS})
    with running(first, landlock) as (process, output):
        pid, _, dice = output.readline().split()
        os.write(process.stdin, b"canary-in-a-message\n")
        output.readline()
        of_the_batch = ["canary-in-a-message", process._order.tmpdir]
        of_the_bot = ["canary_entry", str(first.folder)]
        assert all(holds(pid, text) for text in of_the_batch + of_the_bot)
        server = parent_of(pid)
    wait_until(lambda: not os.path.exists(f"/proc/{pid}"))
    for program, secrets in (first, of_the_batch), (second, of_the_batch + of_the_bot):
        with running(program, landlock) as (process, output):
            pid, remembers, new_dice = output.readline().split()
            assert (parent_of(pid), remembers) == (server, "False")
            assert new_dice != dice
            assert sorted(os.listdir(f"/proc/{pid}/fd")) == ["0", "1", "2"]
            assert not [text for text in secrets if holds(pid, text)]
    assert not [text for text in of_the_batch + of_the_bot if holds(server, text)]


def test_a_build_leaves_nothing_in_its_server(landlock, tmp_path):
    program = program_of(landlock, tmp_path / "a", {"main.py": f"# {tmp_path}\ncanary_name = 1"})
    assert list(program.folder.glob("__pycache__/main.*.pyc"))
    key, server = list(_servers.items())[-1]
    assert key[1].endswith("_arena_compile.py")
    assert not server.was_killed()
    assert holds(server._keeper.report.pid, "stray_imports")
    assert not holds(server._keeper.report.pid, "canary_name")


@pytest.mark.parametrize(
    ("files", "imports"),
    [
        ({"json.py": "OWN = 1"}, "import json as module"),
        ({"arena/__init__.py": "OWN = 1"}, "import arena as module"),
        ({"lib/heapq.py": "OWN = 1"}, "sys.path.insert(0, 'lib'); import heapq as module"),
        ({"protocol.py": "OWN = 1"}, "import protocol as module"),
    ],
)
def test_a_bots_own_module_comes_before_the_servers(landlock, tmp_path, files, imports):
    main = f"import sys; {imports}; print(hasattr(module, 'OWN'), flush=True); input()"
    program = program_of(landlock, tmp_path / "bot", files | {"main.py": main})
    assert first_words(program, landlock) == ("True", "protocol.py" in files)


def test_an_author_has_no_say_in_a_server(landlock, tmp_path):
    plain = program_of(landlock, tmp_path / "a", {"main.py": WAITS})
    with_variable = replace(plain, launch=plain.launch.extended((), [("PYTHONPATH", ".")]))
    with_flag = program_of(landlock, tmp_path / "b", {"main.py": f"#!/usr/bin/python3 -O\n{WAITS}"})
    programs = plain, with_variable, with_flag
    assert [first_words(program, landlock)[1] for program in programs] == [True, False, False]


@pytest.mark.parametrize(
    ("at_start", "forked"),
    [
        ("import os", True),
        ("import mmap, sys; sys.shared = mmap.mmap(-1, 10)", False),
        ("import os; os.pipe()", False),
        ("import _thread, time; _thread.start_new_thread(time.sleep, (60,))", False),
        ("{elsewhere}", False),
    ],
    ids=["nothing", "shared memory", "a pipe", "a thread", "a folder"],
)
def test_a_python_that_has_something_to_share_is_not_forked(landlock, tmp_path, at_start, forked):
    venv.create(tmp_path / "python", symlinks=True)
    (packages,) = tmp_path.glob("python/lib/*/site-packages")
    (packages / "start.pth").write_text(at_start.format(elsewhere=tmp_path))
    languages = {"python": {"tool": str(tmp_path / "python/bin/python")}}
    program = program_of(landlock, tmp_path / "bot", {"main.py": WAITS}, languages)
    assert [first_words(program, landlock) for _ in range(2)] == [("here", forked)] * 2


def test_a_killed_server_harms_no_bot_and_is_replaced(landlock, tmp_path):
    program = program_of(landlock, tmp_path / "bot", {"main.py": REMEMBERS})
    with running(program, landlock) as (process, output):
        server = parent_of(output.readline().split()[0])
        os.kill(server, signal.SIGKILL)
        wait_until(lambda: not os.path.exists(f"/proc/{server}"))
        wait_until(lambda: first_words(program, landlock)[1])
        os.write(process.stdin, b"\n\n")
        wait_until(lambda: process.exit_status() is not None)
        assert process.exit_status() == 3


def test_a_server_ends_with_a_killed_referee(landlock, tmp_path):
    referee = """
import os, sys
from tests.sandbox.scenarios import policy, python, sandbox_named
bot = sandbox_named("forked").start(python("print(os.getppid()); input()"), policy(sys.argv[1]))
print(os.read(bot.stdout, 20).decode(), bot._order.argv[1], flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    root = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", referee, tmp_path], cwd=root, **pipes) as process:
        server = int(process.stdout.readline())
        os.unlink(process.stdout.readline().strip())
        process.kill()
    wait_until(lambda: not os.path.exists(f"/proc/{server}"))
