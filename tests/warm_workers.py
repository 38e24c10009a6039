"""Saves each of the tests' thousands of workers the start of Python and its imports.

A worker is still a process of its own that runs the pool's own start-up code, but it is forked from
one that has made those imports. Where a test has changed the environment, and under
`arena_process`, workers start as they do for users.
"""

import atexit
import fcntl
import gc
import os
import pickle
import select
import signal
import socket
import subprocess
import sys
import threading
import traceback
from contextlib import contextmanager, suppress
from types import SimpleNamespace

from arena.scheduling import worker

BOOT = "import sys; sys.path[:] = {!r}; import {}; from tests.warm_workers import serve; serve()"


@contextmanager
def warm_workers(module="arena.sandbox.linux.backends"):
    """`module` is what the first request to each worker would import."""
    from unittest import mock

    forker = Forker(module)
    stand_in = SimpleNamespace(**vars(subprocess) | {"Popen": forker.popen})
    with mock.patch.object(worker, "subprocess", stand_in):
        yield
    forker.stop()


def environment():
    return {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}


class Forker:
    """The tests' end of the process that forks."""

    def __init__(self, module):
        self.boot = BOOT.format(sys.path, module)
        self.env, self.process, self.lock = environment(), None, threading.Lock()
        self.line, self.far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)

    def popen(self, argv, **options):
        if environment() != self.env or "tournament" not in argv:  # a server's own worker
            return subprocess.Popen(argv, **options)
        with self.lock:
            self.process = self.process or subprocess.Popen(
                [sys.executable, "-c", self.boot],
                stdin=self.far_end,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
            self.far_end.close()
            (pipe,), (life, far_life) = options["pass_fds"], os.pipe()
            order = pickle.dumps((argv[argv.index("-c") + 1], os.getcwd(), pipe))
            socket.send_fds(self.line, [order], [2, pipe, far_life])
            os.close(far_life)
            return Forked(int(self.line.recv(32)), open(life, "rb", 0))

    def stop(self):
        self.line.close()
        self.far_end.close()
        if self.process:
            self.process.wait()


class Forked:
    """As much of a Popen as the pool uses. It is not our child, so a pipe tells of its end."""

    def __init__(self, pid, life):
        self.pid, self.life = pid, life

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def wait(self, timeout=None):
        if not self.life.closed:
            poller = select.poll()
            poller.register(self.life)
            if not poller.poll(None if timeout is None else timeout * 1000):
                raise subprocess.TimeoutExpired("worker", timeout)
            self.life.close()
        return 0

    def kill(self):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


def serve():
    gc.freeze()
    signal.signal(signal.SIGCHLD, reap)
    line = socket.socket(fileno=os.dup(0))
    while (request := socket.recv_fds(line, 1 << 16, 3))[0]:
        order, descriptors, *_ = request
        if not (pid := os.fork()):
            line.close()
            become_worker(*pickle.loads(order), descriptors)
        line.send(b"%d" % pid)
        for descriptor in descriptors:
            os.close(descriptor)


def reap(*_):
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def become_worker(code, folder, number, descriptors):
    """`code` expects its pipe under this `number`."""
    try:
        stderr, pipe, _ = [fcntl.fcntl(d, fcntl.F_DUPFD_CLOEXEC, number + 1) for d in descriptors]
        for descriptor in descriptors:
            os.close(descriptor)
        for source, target in ((1, 0), (stderr, 2), (pipe, number)):
            os.dup2(source, target)
        os.close(pipe)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.setsid()
        os.chdir(folder)
        exec(code, {})
    except Exception:
        traceback.print_exc()
    finally:
        atexit._run_exitfuncs()  # which end its keepers
        os._exit(0)
