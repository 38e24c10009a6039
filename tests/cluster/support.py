"""Watching a tournament that runs on a cluster."""

import os
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest

from tests.support import ARENA, ROOT, SEED, wait_until

psutil = pytest.importorskip("psutil")

WITHOUT_SANDBOX = {"ARENA_SANDBOX_BACKEND": "bubblewrap", "PATH": "/nowhere"}


class Running:
    def __init__(self, process, log):
        self.process, self._log = process, log

    @property
    def said(self):
        return self._log.read_text(encoding="utf-8")

    def wait_until(self, condition):
        def met():
            assert self.process.poll() is None, self.said
            return condition()

        return wait_until(met)

    def finish(self, status=0):
        assert self.process.wait(300) == status, self.said
        assert "Traceback" not in self.said
        return self.said


@contextmanager
def running(folder, address, *flags, deals=3):
    """`arena tournament` in the background."""
    arguments = "bots", "--cluster", address, "--seed", SEED, "--deals", str(deals), *flags
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            [*ARENA, "tournament", *arguments], cwd=folder, stdout=log, stderr=log
        )
    try:
        yield Running(process, folder / "log")
    finally:
        process.kill()
        process.wait()


def command_of(process):
    return " ".join(process.cmdline())


def bots_of(node, name):
    """The processes of the Python bot `name` under a worker."""
    found = []
    for process in psutil.Process(node.process.pid).children(recursive=True):
        with suppress(psutil.Error):
            # A forked bot shows its server's command, so its folder must tell.
            launched = "_arena_launch.py" in command_of(process)
            if launched and os.path.exists(f"{process.cwd()}/{name}.py"):
                found.append(process)
    return found


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def other_arena(folder, file, added):
    """The environment of a machine whose arena has a line more in one file."""
    shutil.copytree(ROOT / "arena", folder / "arena")
    with (folder / "arena" / file).open("a") as changed:
        changed.write(f"{added}\n")
    return {"PYTHONPATH": os.fspath(folder)}


@contextmanager
def recording(address):
    """Another address for a scheduler, and all that each connection has sent through it."""
    sent, sockets = [], []

    def copy(source, target, record):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                record += data
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def serve():
        with suppress(OSError):
            while True:
                near = listener.accept()[0]
                far = socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])))
                sockets.extend([near, far])
                sent.append(bytearray())
                for way in ((near, far, sent[-1]), (far, near, bytearray())):
                    threading.Thread(target=copy, args=way, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        try:
            yield f"tcp://127.0.0.1:{listener.getsockname()[1]}", sent
        finally:
            for opened in (listener, *sockets):
                with suppress(OSError):
                    opened.shutdown(socket.SHUT_RDWR)
                opened.close()
