"""Starting, talking to and ending a program."""

import multiprocessing
import os
import pickle
import pty
import select
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from arena.errors import HostError
from arena.sandbox.interface import MAX_OUTPUT
from arena.sandbox.linux.threads import Threads
from tests.sandbox.scenarios import observe, policy, python, sandbox_named
from tests.support import ROOT, wait_until

DETACH = """
    if os.fork() == 0:
        os.setsid()
        os.fork() and os._exit(0)
        print(os.getcwd())
    time.sleep(60)
"""
STUCK_IN_VFORK = (
    "os.mkfifo('f'); "
    "os.posix_spawn('sh', ['sh'], {}, file_actions=[(os.POSIX_SPAWN_OPEN, 0, 'f', 0, 0)])"
)


def echo(sandbox, folder, text=b"hello\n"):
    with sandbox.start(["cat"], policy(folder)) as process:
        os.write(process.stdin, text)
        return os.read(process.stdout, 100)


def at_end(pipe):
    """True once no process is left that could write to it."""
    return bool(select.select([pipe], [], [], 0)[0]) and os.read(pipe, 100) == b""


def test_pipes_and_exit_status(sandbox, tmp_path):
    with sandbox.start(["sh", "-c", "cat; echo log >&2; exit 3"], policy(tmp_path)) as process:
        pipes = (process.stdin, process.stdout, process.stderr)
        assert [os.get_blocking(pipe) for pipe in pipes] == [False, True, False]
        os.write(process.stdin, b"hello")
        assert os.read(process.stdout, 100) == b"hello"
        assert process.exit_status() is None
        process.close_stdin()
        process.close_stdin()
        assert wait_until(process.exit_status) == 3
        process.kill()
        process.kill()
        assert os.read(process.stderr, 100) == b"log\n"
    process.close()
    assert process.exit_status() == 3


def test_closing_its_streams_shows_at_once(sandbox, tmp_path):
    with sandbox.start(["sh", "-c", "exec <&- >&-; sleep 60"], policy(tmp_path)) as process:
        assert os.read(process.stdout, 1) == b""
        with pytest.raises(BrokenPipeError):
            os.write(process.stdin, b"!")
        assert process.exit_status() is None


def test_a_crash_gives_its_signal_and_no_core_file(sandbox, tmp_path):
    argv = ["sh", "-c", "ulimit -c unlimited 2>/dev/null; kill -SEGV $$"]
    assert sandbox.run(argv, policy(tmp_path, writable=True), 60).status == -signal.SIGSEGV
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("name", "status"), [("./absent", 127), ("absent", 127), ("./text", 126)])
def test_a_program_that_cannot_run_is_the_bots_matter(sandbox, tmp_path, name, status):
    (tmp_path / "text").write_text("no run bit")
    finished = sandbox.run([name], policy(tmp_path), 60)
    assert finished.status == status
    assert name.encode() in finished.output


def test_a_missing_folder_is_the_hosts_matter(sandbox, tmp_path):
    with pytest.raises(HostError, match="absent"):
        sandbox.start(["true"], policy(tmp_path / "absent"))
    (tmp_path / "file").touch()
    with pytest.raises(HostError, match="Not a directory"):
        sandbox.start(["true"], policy(tmp_path / "file"))
    assert echo(sandbox, tmp_path) == b"hello\n"


def test_the_environment_is_clean(sandbox, tmp_path):
    rules = replace(policy(tmp_path), env={"CACHE": "$TMPDIR/cache", "LANG": "C"})
    lines = sandbox.run(["env"], rules, 60).output.decode().splitlines()
    env = dict(line.split("=", 1) for line in lines)
    assert sorted(env) == ["CACHE", "HOME", "LANG", "LOGNAME", "PATH", "TMPDIR", "USER"]
    assert (env["CACHE"], env["HOME"], env["LANG"]) == (
        env["TMPDIR"] + "/cache",
        env["TMPDIR"],
        "C",
    )


def test_no_other_descriptor_is_inherited(any_backend):
    code = """
        for descriptor in range(100):
            try:
                os.fstat(descriptor)
                print(descriptor)
            except OSError:
                pass
    """
    assert observe(any_backend, code)["lines"] == ["0", "1", "2"]


def test_nothing_leaks_in_the_referee_or_the_keeper(sandbox, tmp_path, linux):
    def descriptors():
        with sandbox.start(["cat"], policy(tmp_path)) as process:
            process.usage()
            process.kill()
        # Only now: what the meter has open depends on what the program was doing when measured.
        return [len(os.listdir(f"/proc/{pid}/fd")) for pid in ("self", process.keeper_pid)]

    # A leak grows with every program. Other threads of the test process come and go.
    counts = [descriptors() for _ in range(21)]
    assert all(last - first < 10 for first, last in zip(counts[0], counts[-1], strict=True))


def test_kill_ends_a_detached_child(sandbox, tmp_path, linux):
    with sandbox.start(python(DETACH), policy(tmp_path)) as process:
        tmpdir = Path(os.read(process.stdout, 1000).decode().strip())
        process.kill()
        assert at_end(process.stdout)
        assert tmpdir.exists()
    assert not tmpdir.exists()


REFEREE = """
import os, sys, time
from arena.sandbox.linux.threads import Threads
from tests.sandbox.scenarios import *
bot = sandbox_named(sys.argv[1]).start(python(sys.argv[2]), policy(sys.argv[3]))
try:
    print(bot.stdout, os.read(bot.stdout, 1000).decode().strip(), flush=True)
    for _ in range(600):  # a signal just before one long sleep would wait for its end
        time.sleep(0.1)
except KeyboardInterrupt:
    os.write(bot.stdin, b"still here\\n")
    print(os.read(bot.stdout, 1000).decode().strip())
"""


def start_referee(backend, code, folder, prelude="", **options):
    argv = [sys.executable, "-c", prelude + REFEREE, backend, code, folder]
    return subprocess.Popen(
        argv, stdout=subprocess.PIPE, text=True, cwd=ROOT, start_new_session=True, **options
    )


def test_a_killed_referee_leaves_no_process_and_no_file(any_backend, tmp_path, linux):
    with start_referee(any_backend, DETACH, tmp_path) as referee:
        pipe, tmpdir = referee.stdout.readline().split()
        with open(f"/proc/{referee.pid}/fd/{pipe}", "rb") as output:
            os.killpg(referee.pid, signal.SIGKILL)
            wait_until(lambda: not os.path.exists(tmpdir), 30)
            assert at_end(output.fileno())


def test_a_bot_has_no_terminal_and_misses_ctrl_c(any_backend, tmp_path):
    prelude = (
        "import fcntl, signal, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0)\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)"
    )
    code = """
        try:
            print(open("/dev/tty").name)
        except OSError:
            print("none")
        print(input())
    """
    keyboard, terminal = pty.openpty()
    with start_referee(any_backend, code, tmp_path, prelude, stdin=terminal) as referee:
        assert referee.stdout.readline().split()[1] == "none"
        os.write(keyboard, b"\x03")
        assert referee.stdout.read() == "still here\n"
    os.close(keyboard)
    os.close(terminal)


def test_losing_the_keeper_is_the_hosts_matter(sandbox, tmp_path):
    with sandbox.start(python("print(os.getcwd()); time.sleep(60)"), policy(tmp_path)) as process:
        tmpdir = os.read(process.stdout, 1000).strip()
        os.kill(process.keeper_pid, signal.SIGKILL)
        with pytest.raises(HostError, match="ended unexpectedly"):
            wait_until(lambda: process.usage() is None)
    assert not os.path.exists(tmpdir)
    assert echo(sandbox, tmp_path) == b"hello\n"


def test_it_starts_from_threads_and_forked_workers(sandbox, tmp_path):
    texts = [b"%d" % number for number in range(8)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda text: echo(sandbox, tmp_path, text), texts)) == texts
    copy = pickle.loads(pickle.dumps(sandbox))

    def work():
        assert echo(copy, tmp_path) == b"hello\n"

    worker = multiprocessing.get_context("fork").Process(target=work)
    worker.start()
    assert echo(sandbox, tmp_path) == b"hello\n"
    worker.join()
    assert worker.exitcode == 0


def test_a_bot_gets_the_cores_of_the_thread_that_starts_it(any_backend, linux):
    def on_one_core(core):
        os.sched_setaffinity(0, {core})
        return observe(any_backend, "print(*os.sched_getaffinity(0))")["lines"]

    for core in sorted(os.sched_getaffinity(0))[:2]:
        with ThreadPoolExecutor(1) as thread:
            assert thread.submit(on_one_core, core).result() == [str(core)]


@pytest.mark.parametrize(
    ("code", "reading"),
    [
        ("input()", True),
        ("import select; select.select([0], [], [])", True),
        ("import select; e = select.epoll(); e.register(0); e.poll()", True),
        ("time.sleep(60)", False),
        ("os.read(os.pipe()[0], 1)", False),
        ("signal.raise_signal(signal.SIGSTOP)", False),
        (STUCK_IN_VFORK, False),
    ],
)
def test_a_blocked_program_is_not_runnable(sandbox, tmp_path, linux, code, reading):
    with sandbox.start(python(f"import select; print(); {code}"), policy(tmp_path)) as process:
        os.read(process.stdout, 1)
        wait_until(lambda: not process.usage().runnable, 30)
        assert process.waiting_for_input() == reading


def test_waiting_for_a_core_is_told_from_sleeping(sandbox, tmp_path, linux):
    code = "print(); os.fork(); spin(60)"

    def compete():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        with sandbox.start(python(code), policy(tmp_path)) as process:
            os.read(process.stdout, 1)
            before = process.usage().waited
            wait_until(lambda: process.usage().waited > before + 0.05, 30)
            return process.usage()

    with ThreadPoolExecutor(1) as thread:
        usage = thread.submit(compete).result()
    assert usage.runnable


def test_a_bot_is_not_asleep_while_its_keeper_waits_for_a_core(backend, tmp_path, monkeypatch):
    with sandbox_named(backend).start(["cat"], policy(tmp_path)) as process:
        wait_until(lambda: not process.usage().runnable, 30)
        states = {process.keeper_pid: b"R"}
        monkeypatch.setattr(Threads, "_state", lambda _, tid: states.get(tid, b"S"))
        assert process.usage().runnable


@pytest.mark.parametrize("script", ["sleep 60", "while :; do :; done", "yes"])
def test_a_build_runs_out_of_time(sandbox, tmp_path, script):
    finished = sandbox.run(["sh", "-c", f"echo a; echo b >&2; {script}"], policy(tmp_path), 0.15)
    assert (finished.status, finished.exceeded) == (-9, "time")
    assert finished.output.startswith(b"a\nb\n")
    assert len(finished.output) <= MAX_OUTPUT


def test_a_builds_folder_counts_toward_its_disk(sandbox, tmp_path):
    argv = ["sh", "-c", "for n in 1 2 3; do head -c 1000000 /dev/zero >$n; done"]
    assert sandbox.run(argv, policy(tmp_path, writable=True, disk=3), 60) == (0, b"", None)
    assert sandbox.run(argv, policy(tmp_path, writable=True, disk=2), 60).exceeded == "disk"
