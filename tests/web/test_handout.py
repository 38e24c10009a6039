import io
import re
import subprocess
import sys
import tomllib
import zipfile
from urllib.parse import urljoin

import pytest
from django.test import Client

from arena.templates import MAIN_FILES
from arena.trust import trust
from tests.web.clients import configure, text_of


def test_the_handout_has_this_servers_rules_and_address_and_not_its_seed(folder):
    settings = 'seed = "top secret"\nmove_time = 0.25\n[rule]\njump_in = true\n'
    (folder.root / "arena.toml").write_text(settings)
    configure(address="https://handout.test")
    page, file = (text_of(Client().get(f"/handout/{name}")) for name in ("", "arena.toml"))
    assert "0.25 s" in page
    assert "--to https://handout.test" in page
    assert tomllib.loads(file)["rule"] == ["jump_in=true"]
    assert "top secret" not in page + file
    assert "How it is graded" not in page

    marks = 'against = "tactician"\n[grading]\nlate_penalty = 0.1\nscale = [[0.37, 1]]\n'
    (folder.root / "arena.toml").write_text(marks)
    page = text_of(Client().get("/handout/"))
    assert all(text in page for text in ("loses 10%", "<code>tactician</code> on", "37%"))
    assert "Canvas" not in page


@pytest.mark.parametrize("name", ["", "protocol.md"])
def test_the_handouts_links_lead_somewhere(log_in, name):
    ada = log_in("ada")
    page = text_of(ada.get(f"/handout/{name}"))
    links = re.findall(r'href="([^"]+)"', page.partition("<main")[2])
    assert links
    for link in links:
        if link.startswith("#"):
            assert f'id="{link[1:]}"' in page
        else:
            assert ada.get(urljoin("/handout/", link)).status_code == 200, link


def test_there_is_a_starter_for_every_language(folder):
    for language, main in MAIN_FILES.items():
        archive = zipfile.ZipFile(io.BytesIO(Client().get(f"/starters/{language}.zip").content))
        assert f"starter/{main}" in archive.namelist()
    assert Client().get("/starters/club.zip").status_code == 404


def test_the_rules_come_first_and_only_languages_that_can_be_built(folder):
    (folder.root / "arena.toml").write_text('[languages.go]\ntool = "no-such-go"\n')
    trust(folder.root)
    page = text_of(Client().get("/handout/"))
    assert page.index("The deal") < page.index(">Install<") < page.index("Download a starter")
    assert "/starters/python.zip" in page
    assert "/starters/go.zip" not in page


@pytest.mark.not_quick
def test_the_wheel_that_it_names_can_be_had_and_installed(folder, tmp_path):
    (name,) = re.findall(r"pip install \./(\S+)", text_of(Client().get("/handout/")))
    (tmp_path / name).write_bytes(Client().get(f"/handout/{name}").content)
    pip = sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-deps", "--target=lib"
    subprocess.run([*pip, name], cwd=tmp_path, check=True)
    assert not list(tmp_path.rglob("*.so"))
    script = "from arena import api, __file__; print(__file__, api.check('tactician', games=1))"
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / "lib", text=True)
    assert said.startswith(f"{tmp_path}/lib/arena/__init__.py OK")
    assert "arena.cli.main" in (tmp_path / "lib/bin/arena").read_text()
