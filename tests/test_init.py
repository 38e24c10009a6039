"""`arena init`"""

import re
import shlex
import shutil

import pytest

from arena.settings import load_settings
from arena.workflows.init import WORKFLOW_PATH, set_up_class
from tests.support import BOTS, arena


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_it_makes_a_club_and_a_second_time_changes_nothing(tmp_path):
    club = tmp_path / "new" / "café club"
    assert f"Next: arena tournament '{club}/bots'" in arena("init", club).stdout
    assert {path.name for path in club.iterdir()} == {"arena.toml", "bots"}
    shipped = {p: data for p, data in contents(BOTS).items() if not p.parts[0].startswith("_")}
    assert contents(club / "bots") == shipped

    (club / "arena.toml").rename(club / "Arena.toml")
    (club / "bots" / "random.py").rename(club / "bots" / "Random.zip")
    (club / "bots" / "lowest.c").write_text("mine")
    before = contents(club)
    assert "Made" not in arena("init", club).stdout
    assert contents(club) == before


@pytest.mark.parametrize("path", ["club", "club/bots", "club/arena.toml/file", "club/.github"])
def test_something_in_the_way_is_named_and_nothing_is_made(tmp_path, path):
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    said = arena("init", "club", "--github", cwd=tmp_path, status=2).stderr
    assert f"{path.removesuffix('/file')} is in the way" in said
    assert sorted(tmp_path.rglob("*")) == before


def test_the_folder_must_be_named(tmp_path):
    assert "arena init club" in arena("init", cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_club_that_adds_the_workflow_keeps_its_bots_as_they_are(tmp_path):
    arena("init", tmp_path)
    (tmp_path / "bots" / "random.py").unlink()
    before = contents(tmp_path)
    assert "ARENA_RESULTS_KEY" in arena("init", "--github", cwd=tmp_path).stdout
    added = contents(tmp_path).keys() - before.keys()
    assert set(map(str, added)) == {str(WORKFLOW_PATH), ".gitignore"}


COURSE = """
seed = "a secret seed"
cluster = "tcp://secret-host:8786"
roster = "secret-roster.csv"
against = ["/secret/baseline.py", "tactician"]
due = 2027-03-01T23:59:00
move_time = 0.125
rules = "pressure"
seats = 3
[rule]
powers.7 = "lower"
[languages.python]
run = "/secret/python {entry}"
"""


def test_the_handout_has_the_rules_and_limits_in_force_and_no_secret(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "arena.toml").write_text("move_time = 9")
    course = tmp_path / "course"
    course.mkdir()
    (course / "arena.toml").write_text(COURSE)
    list(set_up_class(course))
    handout = {str(path): data.decode() for path, data in contents(course / "handout").items()}
    assert {"handout.md", "arena.toml", "protocol.md", "starter/main.py"} <= handout.keys()
    for text in "0.125 s", "three players", "2027-03-01 23:59", "`tactician`", "somebody else's":
        assert text in handout["handout.md"]
    assert not re.search(rf"secret[ /-]|{re.escape(str(tmp_path))}|\]\(docs/", str(handout))
    teachers, students = (
        load_settings({}, path=f / "arena.toml") for f in (course, course / "handout")
    )
    assert (students.rules, students.limits) == (teachers.rules, teachers.limits)


def test_a_refreshed_handout_keeps_what_the_teacher_wrote(tmp_path):
    def refresh(seconds):
        (tmp_path / "arena.toml").write_text(f"move_time = {seconds}")
        return {path.name: change for path, change in set_up_class(tmp_path) if change != "Kept"}

    page = tmp_path / "handout" / "handout.md"
    refresh(0.25)
    assert refresh(0.25) == {}
    page.write_text(f"Before.\n{page.read_text()}After.\n", newline="\r\n")
    assert refresh(0.75) == {"handout.md": "Updated", "arena.toml": "Updated"}
    assert re.fullmatch(r"Before\..*0\.75 s.*After\.\n", page.read_text(), re.DOTALL)

    page.write_text(edited := page.read_text().replace("## Install", "## Install at home"))
    assert refresh(0.375)["handout.new.md"] == "Made"
    assert page.read_text() == edited
    assert "0.375 s" in page.with_name("handout.new.md").read_text()


def test_the_handouts_commands_work_as_printed_and_its_languages_can_be_built(tmp_path):
    (tmp_path / "arena.toml").write_text('[languages.rust]\ntool = "no-such-compiler"')
    list(set_up_class(tmp_path))
    page = (tmp_path / "handout/handout.md").read_text()
    languages = re.search(r"can be\s+graded: (.*)\.", page)[1].split(", ")
    assert "python" in languages
    assert "rust" not in languages
    lines = re.findall(r"^arena (?!doctor).*|(?<=`)arena new [^`]*", page, re.MULTILINE)
    assert len(lines) == 5
    for line in lines:
        words = shlex.split(line.replace("LANGUAGE", "python"), comments=True)
        words += {"compare": ["--max-games", 4], "review": ["--deals", 1]}.get(words[1], [])
        arena(*words[1:], cwd=tmp_path / "handout", input="quit\n")


def test_the_settings_that_it_makes_are_trusted_and_a_hand_ins_are_not_copied(tmp_path):
    arena("init", tmp_path / "club")
    with (file := tmp_path / "club/arena.toml").open("a") as settings:
        settings.write('\n[languages.lua]\ntool = "lua"\n')
    assert load_settings({}, named=[tmp_path / "club/mybot"], near=file).languages

    (tmp_path / "main.py").touch()
    shutil.copy(file, tmp_path)
    assert "come with a bot" in arena("init", "next", "--like", ".", cwd=tmp_path, status=2).stderr
