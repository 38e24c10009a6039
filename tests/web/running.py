"""A real `arena serve`, and a client that speaks HTTP to it."""

import re
import subprocess
from contextlib import contextmanager

import requests

from tests.support import ARENA, arena_process, has_own_traceback, wait_until


class Server:
    def __init__(self, root, process, log):
        self.root, self.process, self._log = root, process, log
        wait_until(lambda: "Ctrl-C" in self.output or process.poll() is not None)
        assert process.poll() is None, self.output
        self.url = re.search(r"http://127\.0\.0\.1:\d+(?=\n)", self.output)[0]
        self.organiser_link = next(iter(re.findall(r"\S+/invitation/\S+", self.output)), None)

    @property
    def output(self):
        return self._log.read_text(encoding="utf-8")

    def invite(self, name, *flags):
        return arena_process("invite", name, *flags, cwd=self.root).stdout.split()[-1]

    def api(self, name):
        """A session with the token of a new account."""
        self.invite(name)
        session = direct_session()
        token = arena_process("token", name, cwd=self.root).stdout.strip()
        session.headers["Authorization"] = f"Bearer {token}"
        return session


def direct_session():
    session = requests.Session()
    session.trust_env = False  # or a proxy in the environment would get the requests
    return session


@contextmanager
def serving(root, *flags, **options):
    """On a free port. It has to stop cleanly, with no traceback."""
    log = root.with_name(f"{root.name}.log")
    command = [*ARENA, "serve", root, "--port", "0", *flags]
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT, **options)
    try:
        server = Server(root, process, log)
        yield server
    finally:
        process.terminate()
        try:
            process.wait(120)
        finally:
            process.kill()
    assert not has_own_traceback(server.output), server.output
