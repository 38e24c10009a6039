import os
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest

from tests.publish.site.stores import COURSE_NAMES, HOSTILE_NAMES, add_final, make_results, publish

AXE_VERSION = "4.14.1"
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
# The first two lines spare each new page most of a second on a toolbar that nobody sees. This
# list replaces Playwright's own, so the rest are those of its that matter here.
FEATURES_OFF = [
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI", "WebUIReloadButton"),
    *("WebUIOmniboxFullPopup", "PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"),
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "MediaRouter", "OptimizationHints"),
    *("DestroyProfileOnBrowserClose", "PaintHolding", "SuppressFullscreenFromUnfocusedView"),
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "LensOverlay", "RenderDocument", "Translate"),
]
PATIENCE_MS = 120_000  # for a machine that is busy with other tests


@pytest.fixture(scope="session")
def club(tmp_path_factory):
    """A folder with `results` and their `site`."""
    folder = tmp_path_factory.mktemp("club")
    names = ["ada", "bob", "careless", "flaky"]
    authors = {"ada": "Zoë", "bob": "team 10", "flaky": "team 9"}
    make_results(folder / "results", names, deals=12, author=authors.get, absent=["broken"])
    publish(folder / "results", folder / "site", replays=100)
    return folder


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """Like `club`, with long names, three runs and a final. The first bot changed in the last."""
    folder = tmp_path_factory.mktemp("course")
    authors = {"cs101_hw3_bob": "Zoë Ramírez", "cs101_hw3_eve": "Evangelina Papadopoulou"}
    grow = partial(make_results, folder / "results", deals=1, author=authors.get, history=True)
    grow([*COURSE_NAMES[:4], "dropout"])
    grow(COURSE_NAMES[:4], deals=2)
    grow(COURSE_NAMES, changed=COURSE_NAMES[:1], absent=["cs101_hw3_broken"])
    add_final(folder / "results", top=2, deals=1)
    publish(folder / "results", folder / "site", replays=30)
    return folder


@pytest.fixture(scope="session")
def hostile_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    absent = ["<b>gone</b>"]
    make_results(folder / "results", HOSTILE_NAMES, deals=1, author=str, absent=absent)
    return publish(folder / "results", folder / "site", replays=105, title="</title><i>cup")


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        pytest.skip("not installed: chromium")
    # So that --quick stops here. Stopped inside Playwright, a test leaves its loop running.
    subprocess.run([program, "--version"], capture_output=True, check=True)
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        flags = ["--disable-gpu", "--disable-quic", f"--disable-features={','.join(FEATURES_OFF)}"]
        launched = driver.chromium.launch(executable_path=program, args=flags, timeout=PATIENCE_MS)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a site's page. The test fails on a console error, a dialog or an outside request."""
    contexts, problems = [], []

    def open_page(site, address="index.html", **options):
        base = f"{site.as_uri()}/" if isinstance(site, Path) else site
        contexts.append(browser.new_context(**{"reduced_motion": "reduce"} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(base) or problems.append(sent.url))
        page.goto(base + address)
        return page

    open_page.problems = problems
    yield open_page
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture(scope="session")
def axe_source(request, tmp_path_factory):
    """From the file that ARENA_AXE_JS names, or else from npm, once."""
    if named := os.environ.get("ARENA_AXE_JS"):
        return Path(named).read_text("utf-8")
    cache = getattr(request.config, "cache", None)
    key = f"axe-core/{AXE_VERSION}"
    if cache and (source := cache.get(key, None)):
        return source
    if not shutil.which("npm"):
        pytest.skip("axe-core needs npm, or ARENA_AXE_JS set to its axe.min.js")
    folder = tmp_path_factory.mktemp("axe")
    flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=0"]
    command = ["npm", "install", "--prefix", folder, *flags, f"axe-core@{AXE_VERSION}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    if done.returncode:
        pytest.skip(f"npm could not install axe-core: {done.stderr.strip()[:200]}")
    source = (folder / "node_modules/axe-core/axe.min.js").read_text("utf-8")
    if cache:
        cache.set(key, source)
    return source
