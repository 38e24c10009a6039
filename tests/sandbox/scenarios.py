"""What the sandbox tests do. Standard library only, so that another user's Python can run it.

Every program here stays within 200 processes and 2 GiB, even if the limit under test fails.
"""

import atexit
import functools
import json
import os
import select
import sys
import tempfile
import textwrap
import time
from dataclasses import replace
from pathlib import Path

from arena.limits import Limits
from arena.sandbox import Policy, open_sandbox
from arena.sandbox.linux.backends import LinuxSandbox, open_backend
from arena.sandbox.linux.selftest import python_paths, self_test

PRELUDE = """
import ctypes, mmap, os, signal, sys, time
os.chdir(os.environ["TMPDIR"])
sys.stdout.reconfigure(line_buffering=True)
def spin(seconds):
    start = time.process_time()
    while time.process_time() - start < seconds:
        pass
"""


RUNNER = """
import os, sys
exec(os.environ.pop("ARENA_FORK_SERVER"), {})
exec(compile(sys.argv.pop(1), "<string>", "exec"))
"""


class Forking(LinuxSandbox):
    """Landlock, with `python(code)` started from a fork server. An exec of it would fail."""

    def start(self, argv, policy, **options):
        if list(argv[1:4]) == ["-I", "-S", "-c"]:
            argv, policy = [argv[0], runner(), *argv[4:]], replace(policy, forkable=True)
        return super().start(argv, policy, **options)


@functools.cache
def runner():
    descriptor, path = tempfile.mkstemp(".py", dir="/tmp")
    atexit.register(os.unlink, path)
    with open(descriptor, "w") as file:
        file.write(RUNNER)
    return path


@functools.cache
def sandbox_named(backend):
    if backend == "forked":
        return Forking(**vars(sandbox_named("landlock")))
    return open_sandbox("off") if backend == "off" else open_backend(backend)


def python(code):
    source = PRELUDE + textwrap.dedent(code)
    return [os.path.realpath(sys.executable), "-I", "-S", "-c", source]


def policy(folder, writable=False, **limits):
    return Policy(Path(folder), Limits(**limits), python_paths(), writable=writable)


def attack(backend, writable):
    sandbox = sandbox_named("landlock" if backend == "forked" else backend)
    return self_test(sandbox, writable=writable, forkable=backend == "forked")


def observe(backend, code, limits=None, writable=False, until_exceeded=False):
    """Runs Python code as a referee would, until it ends or passes a limit.

    With `until_exceeded`, the code's last state is held for some seconds, to be measured.
    """
    if until_exceeded:
        code = textwrap.dedent(code) + "\ntime.sleep(20)"
    code = "print(os.getcwd())\n" + textwrap.dedent(code)
    output = b""
    with tempfile.TemporaryDirectory() as folder:
        rules = policy(folder, writable, **(limits or {}))
        with sandbox_named(backend).start(python(code), rules) as process:
            readings = [process.usage()]
            while process.exit_status() is None and not readings[-1].exceeded(rules.limits):
                if select.select([process.stdout], [], [], 0.01)[0]:
                    output += os.read(process.stdout, 1 << 16)
                readings.append(process.usage())
            process.kill()
            output += os.read(process.stdout, 1 << 16)
            errors = os.read(process.stderr, 1 << 16).decode()
            status, cpu = process.exit_status(), process.usage().cpu
    tmpdir, *lines = output.decode().splitlines()
    return {
        "lines": lines,
        "errors": errors,
        "status": status,
        "exceeded": readings[-1].exceeded(rules.limits),
        "processes": max(reading.processes for reading in readings),
        "cpu": [reading.cpu for reading in readings] + [cpu],
        "tmpdir_left": os.path.lexists(tmpdir),
    }


def leaves_tmpdir(backend, code):
    """Lets code run to its end unmeasured. Returns its output and whether $TMPDIR is left."""
    argv = python("print(os.getcwd())\n" + textwrap.dedent(code))
    with (
        tempfile.TemporaryDirectory() as folder,
        sandbox_named(backend).start(argv, policy(folder)) as process,
        open(process.stdout, closefd=False) as output,
    ):
        tmpdir, said = output.read().split()
    return [said, os.path.lexists(tmpdir)]


def change_outside_file(backend, code):
    """Runs code on `path`, a file that it may read. Returns whether anything about it changed."""

    def state():
        found = path.stat()
        return found.st_mode, found.st_mtime_ns, found.st_ctime_ns, path.read_bytes()

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "canary")
        path.write_text("canary")
        os.utime(path, (5, 5))
        before = state()
        time.sleep(0.02)  # past the granularity of ctime
        argv = python(f"print('began'); path = {str(path)!r}\n" + textwrap.dedent(code))
        finished = sandbox_named(backend).run(argv, policy(folder), 60)
        assert finished.output.startswith(b"began"), finished
        return state() != before


if __name__ == "__main__":
    name, arguments, options = json.loads(sys.argv[1])
    print(json.dumps(globals()[name](*arguments, **options)))
