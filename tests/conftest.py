import compileall
import gc
import os
import re
import signal
import subprocess
import sys
import venv
from contextlib import nullcontext
from itertools import filterfalse
from unittest import mock

import jinja2
import pytest
from hypothesis import settings

from arena.cli.main import YOUNG_OBJECTS
from arena.files import locked
from tests.quick import QuickTier
from tests.support import ROOT
from tests.warm_workers import warm_workers

WEB = ROOT / "tests" / "web"

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does, before NumPy is imported
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the tests that start no process")
    parser.addoption("--slow", action="store_true", help="the slow suites too")


def pytest_configure(config):
    # A shell starts a background job with Ctrl-C ignored, and the commands under test would
    # inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if config.getoption("--quick"):
        config.pluginmanager.register(QuickTier())
    if "PYTEST_XDIST_WORKER" not in os.environ:
        # Where PYTHONDONTWRITEBYTECODE is set, as in many containers, each of the thousands of
        # commands that the tests run would otherwise compile arena's source again.
        starter_bots = re.compile(r"templates[/\\](generic[/\\])?python")
        compileall.compile_dir(ROOT / "arena", rx=starter_bots, quiet=2)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Collecting makes a million objects that live to the end, and hardly any garbage."""
    gc.disable()
    try:
        with mock.patch.object(sys, "dont_write_bytecode", False):  # to rewrite asserts only once
            return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(YOUNG_OBJECTS)
        gc.enable()


def pytest_collection_modifyitems(config, items):
    marks = {"slow": not config.getoption("--slow"), "not_quick": config.getoption("--quick")}

    def is_left_out(item):
        return any(marks.get(mark.name) for mark in item.iter_markers())

    config.hook.pytest_deselected(items=list(filter(is_left_out, items)))
    items[:] = filterfalse(is_left_out, items)
    # An idle worker takes tests from the end of another's queue, and makes their fixtures again.
    # The servers are the costliest of those.
    items.sort(key=lambda item: WEB not in item.path.parents)


@pytest.fixture(scope="session", autouse=True)
def build_cache(tmp_path_factory):
    """One cache for the whole run, so that each bot is built once and the user's is left alone."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_CACHE", str(folder))
        patch.setenv("XDG_CONFIG_HOME", str(base / "config"))  # and the user's own settings too
        yield folder


@pytest.fixture(scope="session", autouse=True)
def templates_compiled_once(tmp_path_factory):
    compiled = jinja2.FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))
    initialise = jinja2.Environment.__init__

    def with_cache(environment, *arguments, **options):
        initialise(environment, *arguments, **options)
        environment.bytecode_cache = compiled

    with mock.patch.object(jinja2.Environment, "__init__", with_cache):
        yield


@pytest.fixture(scope="session", autouse=True)
def workers_imported_once(build_cache):
    with warm_workers() if sys.platform == "linux" else nullcontext():
        yield


@pytest.fixture(scope="session", autouse=True)
def bare_python(build_cache, pytestconfig):
    """Python bots run in an empty environment, whatever this machine's Python has installed.

    They start thousands of times, and would each time run the `.pth` files of its packages.
    """
    python = build_cache.with_name("python") / "bin" / "python"
    with pytest.MonkeyPatch.context() as patch:
        if sys.platform == "linux" and not pytestconfig.getoption("--quick"):
            with locked(build_cache.with_name("python.lock")):
                if not python.exists():
                    venv.create(python.parents[1])
            if subprocess.run([python, "-c", ""]).returncode == 0:  # not every Python can be copied
                patch.setattr(sys, "_base_executable", str(python))
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With ARENA_TESTS_NO_SKIP set, as in CI, a test that would skip fails."""
    report = yield
    if report.skipped and os.environ.get("ARENA_TESTS_NO_SKIP"):
        report.outcome = "failed"
        report.longrepr = f"Skipping is not allowed here: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return (yield from pytest_runtest_makereport())
