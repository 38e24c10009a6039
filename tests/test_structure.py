import re
import subprocess
import sys
from pathlib import Path

import pytest

from arena.cli.main import SECTIONS
from tests.support import ROOT, arena, arena_process

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "results" / "README.md"]


def test_imports_point_one_way():
    linter = Path(sys.executable).with_name("lint-imports")
    done = subprocess.run([linter, "--no-cache"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_help_loads_no_library_but_click():
    imports = arena_process("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "click" in imports
    assert not re.search(r"numpy|msgspec|rich|multiprocess|jinja2|sqlite3|dask", imports)


@pytest.mark.parametrize("name", [name for section in SECTIONS.values() for name in section])
def test_every_command_has_help(name):
    assert f"Usage: arena {name}" in arena(name, "--help").stdout


def without_code_blocks(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """Those that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", without_code_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", without_code_blocks(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name} has no #{anchor}"


# A folder called arena is fine if it is written as a path, and so is `arena[extra] @ URL`.
INSTALLS_BY_NAME = re.compile(
    r"\b(?:(?:pip[3x]?|uv|tool|conda|mamba|poetry|pdm) +(?:install|add|run)|uvx)"
    r"(?: +[^\s`#&;]+)*?"  # flags and other packages
    r""" +["']?arena(?![\w/-]|\.\w|(?:\[[\w,]+\])? *@)""",
    re.IGNORECASE,
)


@pytest.mark.parametrize(
    ("line", "by_name"),
    [
        ("Run pip install arena.", True),
        ("python -m pip install -U 'arena[cluster]'", True),
        ("`uv tool install numpy arena==1.0`", True),
        ("uvx arena", True),
        ("pip install '.[cluster]'  # in arena's folder", False),
        ("pip install -e . && arena doctor", False),
        ("pip install ./arena arena-1.0-py3-none-any.whl", False),
        ("pip install 'arena[cluster] @ git+https://HOST/arena.git'", False),
    ],
)
def test_an_install_by_name_is_recognised(line, by_name):
    assert bool(INSTALLS_BY_NAME.search(line)) == by_name


def test_nothing_says_to_install_arena_by_name():
    """The package of that name on PyPI is somebody else's."""
    suffixes = {".py", ".md", ".toml", ".yml", ".html", ".txt"}
    folders = ("arena", "benchmarks", "examples")
    sources = [path for name in folders for path in (ROOT / name).rglob("*")]
    paths = [*PAGES, ROOT / ".ci" / "run", *(path for path in sources if path.suffix in suffixes)]
    found = {path: INSTALLS_BY_NAME.findall(path.read_text(encoding="utf-8")) for path in paths}
    assert {path: lines for path, lines in found.items() if lines} == {}
