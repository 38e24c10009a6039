"""A real `arena serve`, and a client that speaks HTTP to it."""

import re
import subprocess
import sys
from contextlib import contextmanager
from unittest.mock import patch

import requests

from arena.web.folder import ServerFolder
from tests.support import ROOT, arena, has_own_traceback, wait_until
from tests.web.clients import use_folder

# The command with the hurried worker. The usual one gets almost no time beside other tests.
_BOOT = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
from arena.cli.main import main
from arena.web import worker
worker.BOOT = worker.BOOT.replace("arena.web.worker.main", "tests.web.worker.hurried")
main()
"""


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

    def command(self, *args, status=0):
        """One that works on the accounts. Django is set up already, so it only changes folder."""
        with patch("arena.web.application.start_django"), use_folder(ServerFolder(self.root)):
            return arena(*args, cwd=self.root, status=status)

    def invite(self, name, *flags):
        return self.command("invite", name, *flags).stdout.split()[-1]

    def token(self, name):
        return self.command("token", name).stdout.strip()

    def api(self, name):
        """A session with the token of a new account."""
        self.invite(name)
        session = direct_session()
        session.headers["Authorization"] = f"Bearer {self.token(name)}"
        return session


def direct_session():
    session = requests.Session()
    session.trust_env = False  # or a proxy in the environment would get the requests
    return session


@contextmanager
def serving(root, *flags, command=(sys.executable, "-c", _BOOT)):
    """On a free port. It has to stop cleanly, with no traceback."""
    log = root.with_name(f"{root.name}.log")
    argv = [*command, "serve", root, "--port", "0", *flags]
    with log.open("wb") as output:
        process = subprocess.Popen(argv, stdout=output, stderr=subprocess.STDOUT)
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


def assert_usable(page, axe_source, width):
    """The page fits that width, and axe finds no violation."""
    assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
    page.evaluate(f"{axe_source}; null")
    report = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
    found = [(v["id"], v["nodes"][0]["html"]) for v in report["violations"]]
    assert not found, (page.url, found)
