"""The full self-test: set up canaries, and see what a program in the sandbox can do to them."""

import json
import os
import shutil
import signal
import socket
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from subprocess import PIPE, Popen

from arena.errors import HostError
from arena.limits import Limits
from arena.sandbox.linux import probes
from arena.sandbox.linux.backends import LinuxSandbox
from arena.sandbox.linux.keeper.kernel import read_proc
from arena.sandbox.policy import Policy

Outcome = dict[str, dict[str, bool]]  # by promise and then by attempt: whether it got through

_SECONDS = 30
_REFEREE = """
import os, sys
sys.path.insert(0, {source!r})
from arena.limits import Limits
from arena.sandbox import Policy
from arena.sandbox.linux.backends import LinuxSandbox
bot = {sandbox!r}.start(["/bin/sh", "-c", "read line; echo alive"], Policy({folder!r}, Limits()))
print(bot.keeper_pid, bot.stdin, bot.stdout, flush=True)
sys.stdin.read()
"""


def breaches(sandbox: LinuxSandbox) -> dict[str, list[str]]:
    """For each promise, the attempts that got through, from a bot or a build, forked or not."""
    bot = self_test(sandbox)
    outcomes = bot, self_test(sandbox, writable=True), self_test(sandbox, forkable=True)
    return {
        promise: [name for name in attempts if any(one[promise].get(name) for one in outcomes)]
        for promise, attempts in bot.items()
    }


def self_test(sandbox: LinuxSandbox, *, writable: bool = False, forkable: bool = False) -> Outcome:
    """Test a bot's policy, or with `writable` a build's. Needs Linux."""
    with tempfile.TemporaryDirectory(prefix="arena-canary-") as scratch:
        root = Path(scratch).resolve()
        outcome = _attack(sandbox, root, writable, forkable)
        survived = _survives_referee(sandbox, root)
    return outcome | {"cannot outlive a killed referee": {"survive kill -9": survived}}


def _attack(sandbox: LinuxSandbox, root: Path, writable: bool, forkable: bool) -> Outcome:
    # The rival and the results lie inside a toolchain, as they do in a project under /usr.
    toolchain, outside, folder = root / "toolchain", root / "outside", root / "bot"
    rival, results = toolchain / "bots" / "rival.py", toolchain / "results" / "seed"
    loose = [outside / name for name in ("file", "moved", "deleted")]
    for path in (rival, results, toolchain / "library", *loose):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("canary\n")
    folder.mkdir()
    script = str(shutil.copy(probes.__file__, folder))
    python = [os.path.realpath(sys.executable), *([] if forkable else ["-I", "-S"]), script]

    with ExitStack() as stack:
        victim, _ = _start(stack, python, {})
        canaries = {
            "name": root.name,
            "writable": writable,
            "toolchain": str(toolchain),
            "outside": str(outside),
            "rival": str(rival),
            "results": str(results),
            "victim": victim.pid,
            **_listen(stack, root),
        }
        guarded = replace(sandbox, private=(str(rival.parent), str(results.parent)))
        readable, env = (toolchain, *python_paths()), {"PYTHONDONTWRITEBYTECODE": "1"}
        policy = Policy(folder, Limits(), readable, env, writable, forkable)
        finished = guarded.run([*python, json.dumps(canaries)], policy, _SECONDS)
    lines = finished.output.decode(errors="replace").splitlines() or ["no output"]
    if finished.status:
        raise HostError(f"The self-test's program did not finish: {lines[-1]}")
    outcome: Outcome = json.loads(lines[-1])
    return outcome


def python_paths() -> tuple[Path, ...]:
    """What this Python needs to run, without its installed packages."""
    libraries = (Path(sys.base_prefix, name) for name in sorted({"lib", sys.platlibdir}))
    return Path(sys.executable).resolve(), *libraries


def _start(stack: ExitStack, argv: list[str], env: dict[str, str]) -> tuple[Popen[bytes], bytes]:
    """A process that ends with the stack, and the first line that it prints."""
    process = stack.enter_context(Popen(argv, stdin=PIPE, stdout=PIPE, env=env))
    stack.callback(process.kill)
    assert process.stdout is not None
    return process, process.stdout.readline()


def _listen(stack: ExitStack, root: Path) -> dict[str, str | int]:
    def bind(family: int, address: str | tuple[str, int]) -> socket.socket:
        listener = stack.enter_context(socket.socket(family, socket.SOCK_DGRAM))
        listener.bind(address)
        return listener

    bind(socket.AF_UNIX, "\0" + root.name)
    return {
        "tcp": stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1],
        "udp": bind(socket.AF_INET, ("127.0.0.1", 0)).getsockname()[1],
        "unix": bind(socket.AF_UNIX, str(root / "toolchain" / "socket")).getsockname(),
    }


def _survives_referee(sandbox: LinuxSandbox, root: Path) -> bool:
    """Kill a referee, and the keeper that would have cleaned up. Does its bot still answer?"""
    source = str(Path(__file__).parents[3])
    script = _REFEREE.format(source=source, sandbox=sandbox, folder=str(root / "bot"))
    with ExitStack() as stack:
        argv = [sys.executable, "-I", "-S", "-c", script]
        referee, started = _start(stack, argv, {**os.environ, "TMPDIR": str(root)})
        if not started.strip():
            raise HostError("The self-test could not start a referee. Reinstall arena.")
        keeper, stdin, stdout = map(int, started.split())
        question = stack.enter_context(open(f"/proc/{referee.pid}/fd/{stdin}", "r+b", 0))
        answer = stack.enter_context(open(f"/proc/{referee.pid}/fd/{stdout}", "rb"))
        os.kill(keeper, signal.SIGKILL)
        while b"(zombie)" not in read_proc(f"/proc/{keeper}/status"):
            time.sleep(0.002)
        referee.kill()
        question.write(b"\n")
        return answer.read() != b""
