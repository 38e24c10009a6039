"""Windows' Python under Wine, and Linux's with what macOS lacks taken away."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.support import ROOT

HERE = Path(__file__).parent
WINE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "arena-ci", "wine")
WINE_ENV = {
    "WINEPREFIX": str(WINE / "prefix"),
    "WINEDEBUG": "-all",
    # No installers and no debugger. NumPy needs conda's copy of Microsoft's C library.
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d;ucrtbase=n,b",
}


class System:
    """Runs Python in `folder`, whose path has a space and accents, as have its other folders."""

    def __init__(self, name, top):
        self.name, self.is_windows = name, name == "Windows"
        self.folder, self.temp = top / "Zoë's work", top / "tëmp files"
        self.folder.mkdir()
        self.temp.mkdir()
        # Wine shows no CPU time, so there a busy machine's delays count as a bot's sleep.
        (self.folder / "arena.toml").write_text("start_time = 120\nmove_time = 60\n")
        # Some Pythons would spend most of their time compiling arena's dependencies again.
        self.env = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
        self.env["ARENA_CACHE"] = self.path(top.parent / f"cäche of {name}")
        if self.is_windows:
            self.python = ["wine", WINE / "python" / "python.exe"]
            self.env |= WINE_ENV | {
                "PYTHONPATH": ";".join(map(self.path, (ROOT, WINE / "packages")))
            }
            # Wine replaces these with its own, unless they are given like this.
            self.env |= {f"WINE{name}": self.path(self.temp) for name in ("TEMP", "TMP")}
        else:
            self.python = [sys.executable]
            self.env |= {"PYTHONPATH": str(HERE / "like_macos"), "TMPDIR": str(self.temp)}
        self.env["SETTINGS_HOME"] = self.path(top / "sëttings")  # for scenarios.py

    def path(self, path):
        return f"Z:{path}".replace("/", "\\") if self.is_windows else str(path)

    def processes(self):
        """The command line of each that is alive. All inherit a variable that names our folder."""
        lines, top = [], f"{self.folder.parent}/"
        for process in psutil.process_iter():
            with suppress(psutil.Error):  # as for a zombie
                if any(top in value.replace("\\", "/") for value in process.environ().values()):
                    lines.append(" ".join(process.cmdline()))
        return lines

    def leftovers(self):
        return [path.name for path in self.temp.iterdir() if path.name != "arena-locks"]

    def start(self, *arguments, **options):
        """Wine's Python needs pipes for its output: with a plain file it dies as it starts."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        argv = [*self.python, *map(str, arguments)]
        return subprocess.Popen(argv, cwd=self.folder, env=self.env, **pipes, **options)

    def run(self, *arguments, input=b""):
        """The bytes on stdout."""
        with self.start(*arguments) as process:
            try:
                output, errors = process.communicate(input, timeout=500)
            finally:
                process.kill()
        assert process.returncode == 0, errors.decode(errors="replace")
        return output

    def call(self, scenario, *arguments):
        """A function of scenarios.py. Each start of Wine is slow, so each of those does much."""
        request = json.dumps([scenario.__name__, arguments]).encode()
        return json.loads(self.run(self.path(HERE / "scenarios.py"), input=request))


@pytest.fixture(scope="session")
def wine():
    if not ((WINE / "ready").exists() and shutil.which("wine")):
        pytest.skip("Wine is not set up: run .ci/wine")
    # Wine's services live while this does. Started by a test, they would hold its pipes open.
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "stdin": subprocess.PIPE}
    with subprocess.Popen(["wine", "cmd"], env=os.environ | WINE_ENV, **quiet) as shell:
        shell.stdout.read(1)
        yield


@pytest.fixture
def windows(wine, tmp_path):
    return System("Windows", tmp_path)


@pytest.fixture
def macos(tmp_path):
    return System("macOS", tmp_path)


@pytest.fixture(params=[pytest.param("windows", marks=pytest.mark.slow), "macos"])
def system(request):
    return request.getfixturevalue(request.param)
