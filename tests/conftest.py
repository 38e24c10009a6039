import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def build_cache(tmp_path_factory):
    """One cache for the whole run, so that each bot is built once and the user's is left alone."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARENA_CACHE", str(folder))
        yield folder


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
