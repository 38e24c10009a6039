import re
import subprocess
import sys
from pathlib import Path

import pytest

from arena.cli.main import SECTIONS
from tests.support import ROOT, arena

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "results" / "README.md"]


def test_imports_point_one_way():
    linter = Path(sys.executable).with_name("lint-imports")
    done = subprocess.run([linter, "--no-cache"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_help_loads_no_library_but_click():
    imports = arena("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "click" in imports
    assert not re.search(r"numpy|msgspec|rich|multiprocess|jinja2|sqlite3|dask", imports)


@pytest.mark.parametrize("name", [name for section in SECTIONS.values() for name in section])
def test_every_command_has_help(name):
    assert f"Usage: arena {name}" in arena(name, "--help").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
