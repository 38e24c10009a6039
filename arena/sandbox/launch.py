"""Start a program under a policy, or run it to its end."""

import os
import select
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.errors import HostError
from arena.sandbox import bubblewrap, seccomp
from arena.sandbox.keeper.landlock import SIGNAL_ABI, TRUNCATE_ABI
from arena.sandbox.keeper.syscalls import MACHINE
from arena.sandbox.keeper.wire import StartOrder
from arena.sandbox.policy import MIB, THREAD_BYTES, Policy, Usage
from arena.sandbox.process import Process
from arena.sandbox.view import DEVICES, is_within, view

MAX_OUTPUT = 64 << 10
_SAMPLE_SECONDS = 0.01


class Finished(NamedTuple):
    status: int  # negative for a signal
    output: bytes  # the start of stdout and stderr together
    exceeded: str | None  # "time", "memory", "processes" or "disk"


@dataclass(frozen=True)
class Sandbox:
    name: str  # "landlock", "bubblewrap" or "off"
    private: tuple[str, ...] = ()  # real paths
    landlock_abi: int = 0

    def start(self, argv: Sequence[str], policy: Policy) -> Process:
        """Start a program. If it cannot be executed, it exits with 126 or 127 and says why."""
        return self._start(argv, policy, merge_output=False)

    def run(self, argv: Sequence[str], policy: Policy, seconds: float) -> Finished:
        """Run a program with no input. Waiting for a busy machine does not use up its time."""
        output = bytearray()
        with self._start(argv, policy, merge_output=True) as process:
            process.close_stdin()
            exceeded = _watch(process, policy, seconds, output)
            process.kill()
            while _collect(process.stdout, output, 0):
                pass
            status = process.exit_status()
            assert status is not None
            return Finished(
                status, bytes(output), exceeded or process.usage().exceeded(policy.limits)
            )

    def _start(self, argv: Sequence[str], policy: Policy, *, merge_output: bool) -> Process:
        try:
            return Process(self._launch(argv, policy), policy.limits, merge_output=merge_output)
        except OSError as error:
            raise HostError(f"The sandbox could not start a program: {error}") from error

    def _launch(self, argv: Sequence[str], policy: Policy) -> StartOrder:
        limits = policy.limits
        temporary = os.path.realpath(tempfile.gettempdir())
        launch = StartOrder()
        launch.backend = self.name
        launch.argv = [os.fspath(word) for word in argv] or [""]
        launch.folder = os.path.realpath(policy.folder, strict=True)
        launch.tmpdir = os.path.join(temporary, f"arena-{os.urandom(8).hex()}")
        launch.env = policy.environment(launch.tmpdir)
        launch.writable = [launch.tmpdir, launch.folder] if policy.writable else [launch.tmpdir]
        launch.cores = list(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
        launch.max_processes = limits.processes
        launch.max_threads = limits.memory * MIB // THREAD_BYTES
        launch.max_file_size = (limits.disk + 1) * MIB  # past the limit, so that it is noticed
        if self.name == "off":
            return launch

        private = (*self.private, temporary)  # which holds the other programs' TMPDIRs
        for secret in self.private:
            if secret != launch.folder and is_within(secret, launch.folder):
                raise HostError(f"A bot's folder holds {secret}, which is private. Move it out.")
        visible = view(tuple(policy.readable), private)
        launch.readable = [*visible.paths, launch.folder]
        landlocked = self.name == "landlock"
        launch.seccomp = seccomp.program(
            MACHINE,
            guard_signals=landlocked and self.landlock_abi < SIGNAL_ABI,
            guard_truncation=landlocked and self.landlock_abi < TRUNCATE_ABI,
        )
        if landlocked:
            launch.landlock_abi = self.landlock_abi
            launch.readable += DEVICES
        else:
            alias = (os.path.abspath(policy.folder), launch.folder)
            launch.argv = bubblewrap.command(launch, [*visible.links, alias])
        return launch


def _watch(process: Process, policy: Policy, seconds: float, output: bytearray) -> str | None:
    """Gather output until the program exits or passes a limit, and return that limit."""
    started = sampled = time.monotonic()
    pause = 0.0002
    while process.exit_status() is None:
        if _collect(process.stdout, output, _SAMPLE_SECONDS) == b"":
            time.sleep(pause)  # its output has ended, so its exit is probably close
            pause = min(2 * pause, _SAMPLE_SECONDS)
        if (now := time.monotonic()) - sampled >= _SAMPLE_SECONDS:
            sampled = now
            usage = process.usage()
            if limit := usage.exceeded(policy.limits):
                return limit
            if _out_of_time(usage, now - started, seconds):
                return "time"
    return None


def _out_of_time(usage: Usage, elapsed: float, seconds: float) -> bool:
    # A wait for a core is only known once it is over.
    return usage.cpu > seconds or (elapsed - usage.waited > seconds and not usage.runnable)


def _collect(pipe: int, output: bytearray, seconds: float) -> bytes | None:
    """Read once into `output`. Returns what was read, or None if nothing came in time."""
    poll = select.poll()
    poll.register(pipe, select.POLLIN)
    if not poll.poll(seconds * 1000):
        return None
    data = os.read(pipe, MAX_OUTPUT)
    output += data[: MAX_OUTPUT - len(output)]
    return data
