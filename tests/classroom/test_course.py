"""From each system's download to its filled gradebook, with real bots."""

import json
import re

import pytest

from arena.settings import load_settings
from arena.templates import create_bot
from arena.workflows.grade import run_grading
from arena.workflows.gradebook import fill_gradebook
from arena.workflows.progress import Reporter
from arena.workflows.setup import folder_bots
from tests.classroom.downloads import BOT, class_download, import_files, zipped
from tests.support import SEED, arena, needs

# A header, and a row for Student {letter}, whose {mark} is out of 20.
GRADEBOOKS = {
    "canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Palace (12),Final Score\r\n"
        "    Points Possible,,,,,20.00,(read only)\r\n",
        '"{letter}, Student",100{number},000{number},{login},S1,{mark},\r\n',
    ),
    "moodle": (
        'Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (grade)"\n',
        '"Participant 70{number}","Student {letter}",Submitted,{mark},20.00,-\n',
    ),
    "blackboard": (
        '"Last Name"\t"First Name"\t"Username"\t"Palace [Total Pts: 20 Score] |123"\n',
        '"{letter}"\t"Student"\t"{login}"\t"{mark}"\n',
    ),
    "brightspace": (
        "OrgDefinedId,Last Name,First Name,"
        "Palace Points Grade <Numeric MaxPoints:20 Weight:10>,End-of-Line Indicator\r\n",
        "#000{number},{letter},Student,{mark},#\r\n",
    ),
    "gradescope": (
        "Name,SID,Email,Palace,Palace - Max Points\n",
        "Student {letter},000{number},{login}@example.org,{mark},20.0\n",
    ),
    "repositories": ("identifier,github_username,Grade / 20\n", "000{number},{login},{mark}\n"),
}


def gradebook(system, *marks):
    header, row = GRADEBOOKS[system]
    return header + "".join(
        row.format(letter=chr(64 + n), number=n, login=f"login_{chr(96 + n)}", mark=mark)
        for n, mark in enumerate(marks, start=1)
    )


def upload(system, *marks):
    """Canvas gets no column of marks but the assignment's."""
    text = gradebook(system, *marks)
    return re.sub(r",[^,]*\r\n", "\r\n", text) if system == "canvas" else text


@pytest.mark.parametrize("system", GRADEBOOKS)
def test_from_download_to_gradebook(tmp_path, system):
    import_files(tmp_path, class_download(system, ("bot.py", BOT), ("bot.zip", b"PK damaged")))
    flags = {"results": tmp_path / "results", "deals": 3, "seed": SEED, "jobs": 1}
    settings = load_settings(flags, tmp_path / "bots")
    score = run_grading(settings, folder_bots(settings), Reporter()).bots[0].score
    file = tmp_path / "gradebook.csv"
    file.write_bytes(gradebook(system, "", "", "").encode())

    filled = fill_gradebook(file, settings, Reporter())
    assert filled.content.decode() == upload(system, f"{20 * score:.2f}", "", "")
    (failed,), (missing,) = filled.notes["Failed bots"], filled.notes["No graded hand-in"]
    assert "bot.zip is damaged" in failed
    assert int(missing.split()[1][:-1]) == gradebook(system, "", "", "").count("\n")


@pytest.mark.slow
@needs("javac")
def test_the_commands_of_the_guide_with_starters_handed_in_twice(tmp_path):
    course, files = tmp_path / "course", {}
    arena("init", "--class", course)
    create_bot(tmp_path / "java", "java")
    starters = {
        "astudent_1001": course / "handout/starter",
        "bstudent_LATE_1002": tmp_path / "java",
    }
    for student, starter in starters.items():
        for path in starter.iterdir():
            files[f"{student}_{50_000 + len(files)}_{path.stem}-1{path.suffix}"] = path.read_bytes()
    (course / "submissions.zip").write_bytes(zipped(files))
    (course / "gradebook.csv").write_text(gradebook("canvas", "", "", ""))

    importing = "import", "submissions.zip", "--to", "bots", "--roster", "gradebook.csv"
    assert "Handed in nothing:\n  C, Student [1003" in arena(*importing, cwd=course).stdout
    again = json.loads(arena(*importing, "--format", "json", cwd=course).stdout)
    assert [entry["change"] for entry in again["entries"]] == ["unchanged"] * 2
    graded = json.loads(arena("grade", "--deals", 4, "--format", "json", cwd=course).stdout)
    assert [(bot["status"], bot["faults"]) for bot in graded["bots"]] == [("ok", 0)] * 2

    done = arena("gradebook", "course/gradebook.csv", "--results", "course/results", cwd=tmp_path)
    mark = re.search(r"S1,(\d+\.\d\d)", done.stdout)[1]
    share = min(graded["bots"][0]["score"], 0.5)  # the most that a starter earns
    assert float(mark) == pytest.approx(20 * share, abs=0.01)
    assert done.stdout == upload("canvas", mark, mark, "").replace("\r", "")
    assert "row 5, C, Student [1003]: left blank" in done.stderr
    assert "arena takes nothing off:\n  row 4" in done.stderr
