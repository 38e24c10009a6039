import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import arena
from arena.errors import HostError
from arena.sandbox.linux.backends import BACKENDS
from tests.sandbox import scenarios

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}


@functools.cache
def why_unusable(backend):
    try:
        scenarios.sandbox_named(backend)
    except HostError as error:
        return f"{backend}: {error}"
    return None


def usable(backend):
    if reason := why_unusable(backend):
        pytest.skip(reason)
    return backend


@pytest.fixture(params=[*BACKENDS, "forked"])
def backend(request):
    return usable(request.param)


@pytest.fixture(params=BACKENDS)
def real_backend(request):
    return usable(request.param)


@pytest.fixture(params=[*BACKENDS, "forked", "off"])
def any_backend(request):
    return usable(request.param)


@pytest.fixture
def sandbox(any_backend):
    return scenarios.sandbox_named(any_backend)


@pytest.fixture
def landlock():
    return scenarios.sandbox_named(usable("landlock"))


@pytest.fixture
def linux():
    if sys.platform != "linux":
        pytest.skip("needs Linux")


@pytest.fixture(scope="session")
def as_nobody():
    """Calls a scenario as an ordinary user, who may reach neither this Python nor this checkout."""
    for python in (sys.executable, "/usr/bin/python3", "/usr/local/bin/python3"):
        try:
            subprocess.run([python, "-I", "-c", "import tomllib"], check=True, cwd="/", **NOBODY)
            break
        except (OSError, subprocess.CalledProcessError):
            continue
    else:
        pytest.skip("an ordinary user can run no Python 3.11 here")
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(arena.__file__).parent, Path(home, "arena"), ignore=ignored)
        script = shutil.copy(scenarios.__file__, home)
        for path in [home, *Path(home).rglob("*")]:
            os.chown(path, NOBODY["user"], NOBODY["group"])

        def call(scenario, *arguments, **options):
            argv = [python, "-S", script, json.dumps([scenario.__name__, arguments, options])]
            env = {"PATH": os.defpath}
            done = subprocess.run(argv, capture_output=True, text=True, cwd=home, env=env, **NOBODY)
            if "user namespace" in done.stderr or "uid map" in done.stderr:
                pytest.skip(f"an ordinary user cannot use bubblewrap here: {done.stderr[-200:]}")
            assert done.returncode == 0, done.stderr
            return json.loads(done.stdout)

        yield call


@pytest.fixture(params=["root", "user"] if os.geteuid() == 0 else ["user"])
def account(request, linux):
    """Calls a scenario as root, if we are root, and as an ordinary user."""
    if request.param == "user" and os.geteuid() == 0:
        return request.getfixturevalue("as_nobody")
    return lambda scenario, *arguments, **options: scenario(*arguments, **options)
