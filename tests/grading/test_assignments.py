"""Nothing that is done for one assignment changes a mark of another, and marks follow settings."""

import csv
import io
import json
import re
import shutil
import tomllib
from contextlib import chdir
from pathlib import Path

import pytest

from arena.settings import load_settings
from arena.templates import create_bot
from arena.workflows.setup import shipped_bots
from tests.classroom.downloads import BOT
from tests.grading.course import CRASHER
from tests.support import ROOT, arena

SETTINGS = (
    'bots = "bots"\nagainst = ["./staff.py"]\ndeals = 1\njobs = 1\n{top}\n[grading]\n{grading}\n'
)
CANVAS = (
    "Student,ID,SIS Login ID,Section,HW1 (1),HW2 (2)\n    Points Possible,,,,20.00,20.00\n"
    '"A, Student",1001,sa,S,,\n"B, Student",1002,s.b,S,,\n'
)
BLACKBOARD = "Username,Student ID,HW1 [Total Pts: 20 Score] |1\nsa,501,\nsb,502,\n"


@pytest.fixture(autouse=True)
def assignment(tmp_path, monkeypatch):
    (tmp_path / "hw1").mkdir()
    monkeypatch.chdir(tmp_path / "hw1")
    Path("staff.py").write_bytes(BOT)
    configure()


def configure(grading="", top=""):
    Path("arena.toml").write_text(SETTINGS.format(top=top, grading=grading))


def hand_in(files):
    """Against the baseline, which is BOT too, that scores exactly a half."""
    folder = Path(f"download{len(list(Path().iterdir()))}")
    folder.mkdir()
    for name, source in files.items():
        (folder / name).write_bytes(source + f"# {name}\n".encode())
    arena("import", folder)


def fill(book, *flags, status=0):
    """The marks, and the notes."""
    Path("book.csv").write_text(book)
    done = arena("gradebook", "book.csv", *flags, status=status)
    rows = [row for row in csv.reader(io.StringIO(done.stdout)) if "Possible" not in row[0]]
    return [row[-1] for row in rows[1:]], done.stderr


def page(bot, stage="grade"):
    return Path("results/feedback", stage, f"{bot}.html").read_text("utf-8")


def test_a_second_assignment_in_the_same_folder_is_refused_and_the_first_keeps_all_it_had():
    configure("failed = 0.1", 'column = "HW1"')
    hand_in({"astudent_1001_1_bot.py": BOT, "bstudent_1002_2_bot.py": b"def ("})
    arena("grade", "--stage", "hw1")
    assert fill(CANVAS, "--stage", "hw1")[0] == ["10.00", "2.00"]

    configure("scale = [[0, 0], [1, 0.5]]\n[grading.marks]\nsa = 1", 'column = "HW2"')
    hand_in({"astudent_LATE_1001_3_bot.py": CRASHER, "bstudent_1002_4_bot.py": BOT})
    hand_in({"cstudent_1003_5_bot.py": BOT})
    assert re.search(
        r"has not been graded yet(.|\n)*--like", fill(CANVAS, "--stage", "hw1", status=2)[1]
    )
    for _ in range(2):
        assert re.search(
            r"arena init --class \.\./hw2 --like \.",
            arena("grade", "--stage", "hw2", status=2).stderr,
        )
        again = arena("grade", "--stage", "hw1", "--format", "json")
        assert [(bot["owner"], bot["score"]) for bot in json.loads(again.stdout)["bots"]] == [
            ("astudent [1001] (canvas)", 0.5),
            ("bstudent [1002] (canvas)", None),
        ]
        assert "--same-assignment for all: astudent, bstudent, cstudent" in again.stderr
        marks, notes = fill(CANVAS, "--stage", "hw1")
        assert marks == ["10.00", "2.00"]
        assert "in the column HW1" in notes
        assert not re.search(r"\blate\b", notes, re.IGNORECASE)

    arena("grade", "--stage", "hw1", "--regrade", "bstudent")
    assert fill(CANVAS, "--stage", "hw1")[0] == ["10.00", "10.00"]
    arena("grade", "--stage", "hw1", "--same-assignment")
    assert fill(CANVAS, "--stage", "hw1")[0] == ["1.00", "5.00"]


@pytest.mark.parametrize("flags", [("--stage", "hw2"), ("--results", "second")])
def test_other_rules_do_not_make_room_for_a_second_assignment(flags):
    hand_in({"astudent_1001_1_bot.py": BOT, "bstudent_1002_2_bot.py": BOT})
    arena("grade")
    hand_in({"astudent_1001_3_bot.py": CRASHER})
    arena("grade", "--results", "just-the-same-again")
    assert re.search(
        r"--class \.\./hw2 --like", arena("grade", "--seats", 3, *flags, status=2).stderr
    )
    arena("grade")
    assert fill(CANVAS, "--column", "HW1")[0] == ["10.00", "10.00"]


def test_fresh_deals_for_the_same_hand_ins_leave_the_first_stage_its_scale():
    hand_in({"astudent_1001_1_bot.py": BOT})
    arena("grade")
    configure("scale = [[0, 0], [1, 0.5]]")
    arena("grade", "--stage", "again")
    assert fill(CANVAS, "--column", "HW1")[0] == ["10.00", ""]
    assert fill(CANVAS, "--column", "HW1", "--stage", "again")[0] == ["5.00", ""]


def test_another_folder_of_bots_does_not_replace_the_graded_ones():
    for folder, source in ("bots", BOT), ("next", CRASHER):
        Path(folder).mkdir()
        Path(folder, "sa.py").write_bytes(source)
    arena("grade")
    assert "Each assignment needs a folder of its own" in arena("grade", "next", status=2).stderr
    assert fill(BLACKBOARD)[0] == ["10.00", ""]


def test_another_assignments_folder_is_worked_on_with_its_own_settings(monkeypatch):
    hand_in({"astudent_1001_1_bot.py": BOT})
    shutil.copytree(".", "../hw2", ignore=shutil.ignore_patterns("bots"))
    monkeypatch.chdir("../hw2")
    configure("scale = [[0, 0], [1, 0.5]]")
    Path("staff.py").write_bytes(CRASHER)
    arena("grade", "../hw1/bots")
    assert fill(CANVAS, "--column", "HW1", "--results", "../hw1/results")[0] == ["10.00", ""]
    assert not Path("results").exists()


def test_an_extension_needs_no_new_import_and_takes_an_id_that_only_the_gradebook_has():
    policy, due = "late_penalty = '10%'\nlate_days = '1'\n", 'due = "2027-03-01"'
    configure(policy, due)
    hand_in(
        {
            "HW_sa_attempt_2027-03-01-10-00-00_bot.py": CRASHER,
            "HW_sa_attempt_2027-03-04-10-00-00_bot.py": BOT,
            "HW_sb_attempt_2027-03-03-10-00-00_bot.py": BOT,
        }
    )
    arena("grade")
    marks, notes = fill(BLACKBOARD)
    assert marks == ["0.00", ""]
    assert "after the last day, and so taken as missing:\n  row 3" in notes
    assert "2 days late, which is past the last day" in page("sb")

    configure(policy + "[grading.extensions]\n501 = 2027-03-03\nSB = '2 March 2027'", due)
    assert "has not been graded yet for: sa" in fill(BLACKBOARD, status=2)[1]
    arena("grade")
    assert "8.00 of 20 points" in page("sa")
    assert fill(BLACKBOARD)[0] == ["8.00", "8.00"]


def test_an_edit_that_hides_a_newer_hand_in_gets_no_mark_until_it_is_moved():
    hand_in({"HW_sa_attempt_2027-03-01-10-00-00_bot.py": b"def ("})
    Path("bots/sa/bot.py").write_bytes(CRASHER)
    hand_in({"HW_sa_attempt_2027-03-02-10-00-00_bot.py": BOT})
    assert "Move it" in arena("grade").stderr
    assert "Move it" in fill(BLACKBOARD, status=2)[1]
    Path("bots/sa").rename("edited")
    arena("grade")
    assert fill(BLACKBOARD)[0] == ["10.00", ""]


def test_canvas_takes_nothing_off_and_says_so():
    configure("late_penalty = 0.5\nlate_days = 0", 'due = "2027-03-01"')
    hand_in({"astudent_LATE_1001_1_bot.py": BOT})
    arena("grade")
    marks, notes = fill(CANVAS, "--column", "HW1")
    assert marks == ["10.00", ""]
    assert "arena takes nothing off:\n  row 3" in notes
    assert "Canvas applies its own late policy" in page("astudent")


def test_a_hand_in_with_no_time_gets_no_mark_under_a_late_policy():
    configure("late_penalty = 0.5", 'due = "2027-03-01"')
    hand_in({"Student A_701_assignsubmission_file_bot.py": BOT})
    arena("grade")
    marks, notes = fill("name,Grade / 20\nStudent A,\n")
    assert marks == [""]
    assert "No time is known" in notes


def test_the_teachers_own_marks_last_and_go_with_their_setting():
    hand_in({"astudent_1001_1_bot.py": BOT})
    configure("missing = 0\n[grading.marks]\nsa = '17,5'\ns.b = 3", 'column = "HW1"')
    arena("grade")
    Path("own.csv").write_text(CANVAS)
    for _ in range(2):
        arena("gradebook", "own.csv", "--output", "own.csv")
        assert re.findall(r"S,(.*)", Path("own.csv").read_text()) == ["17.50", "3.00"]
        arena("grade")
        assert "17.50 of 20 points, set by your teacher" in page("astudent")
    configure()
    assert fill(Path("own.csv").read_text())[0] == ["10.00", ""]
    assert "10.00 of 20 points (50.0%)" in page("astudent")
    assert "teacher" not in re.search(r'id="mark".*?</section>', page("astudent"), re.DOTALL)[0]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("graded")):
        Path("staff.py").write_bytes(BOT)
        configure()
        hand_in({"astudent_1001_1_bot.py": BOT})
        arena("grade")
        return Path.cwd()


@pytest.mark.parametrize(
    ("grading", "message"),
    [
        ("[grading.marks]\nnobody = 1", "nobody is the id of nobody"),
        ("[grading.extensions]\n1003 = 2027-03-04", "1003 is the id of nobody"),
        ("[grading.marks]\nsa = 1\n1001 = 2", "are one student"),
        ("[grading.marks]\nsa = 1\nSA = 1", "twice"),
        ("[grading.marks]\nsa = '50%'", "a number of points"),
        ("[grading.extensions]\nsa = '03/04/2027'", "the extension of sa"),
        ("late_penalty = 10", "as in 0.1"),
        ("late_days = 1.5", "a whole number"),
        ("marks = 3", r"under a heading \[grading.marks\]"),
    ],
)
def test_a_wrong_setting_is_explained(graded, grading, message):
    shutil.copytree(graded, ".", dirs_exist_ok=True)
    configure(grading)
    assert re.search(message, fill(CANVAS, "--column", "HW1", status=2)[1])


@pytest.mark.parametrize("submitted", [False, True])
def test_a_bot_toml_cannot_choose_its_row(submitted):
    (folder := Path("sa" if submitted else "bots/sa")).mkdir(parents=True)
    (folder / "main.py").write_bytes(BOT)
    (folder / "bot.toml").write_text('name = "sb"')
    if submitted:
        arena("submit", folder, "--to", "bots")
    arena("grade")
    assert fill(BLACKBOARD)[0] == ["10.00", ""]

    next(Path("bots").glob("s?/bot.toml")).write_text('name = "renamed"')
    if not submitted:  # its earlier name keeps a grade, which gives way
        arena("grade")
        assert fill(BLACKBOARD)[0] == ["10.00", ""]


@pytest.mark.slow
def test_by_default_a_crash_earns_nothing_and_the_starter_at_most_half(monkeypatch):
    quick = {name: path for name, path in shipped_bots().items() if name != "champion"}
    monkeypatch.setattr("arena.workflows.preview.shipped_bots", lambda _: quick)
    Path("arena.toml").unlink()
    printed = arena("init", "--class").stdout
    earns = dict(re.findall(r"^(\w+) +\d+% +(\d+)% ", printed, re.MULTILINE))
    assert int(earns["random"]) < int(earns["starter"]) <= 50 < int(earns["tactician"])
    assert earns["rank_order"] == "50"

    Path("bots/sa.py").write_bytes(CRASHER)
    create_bot(Path("bots/sb"), "python")
    graded = arena("grade", "--against", "random", "--deals", 4, "--format", "json")
    assert json.loads(graded.stdout)["bots"][0]["score"] > 0.7
    assert "are the untouched starter: sb" in graded.stderr
    marks, notes = fill(BLACKBOARD)
    assert marks == ["0.00", "10.00"]
    assert "Handed in the untouched starter:\n  row 3" in notes


EARLIER = """# Our own settings
Seed = "the first assignment's"
due = 2027-03-01T23:59:00
column = "HW1"
stage = "hw1"
bots = "../hand-ins"
results = "/somewhere/else"
roster = "lists/worksheet.csv"
against = ["tactician", "./staff.py", "../common.py"]
move_time = 0.25 # as announced
[rule]
jump_in = true
[languages.python]
tool = "venv/python"
[grading]
late_penalty = 0.2
[grading.Extensions]
sa = "2027-03-04"
[grading.marks]
sb = 3
"""


def test_the_next_assignment_has_the_settings_and_roster_and_nothing_else(monkeypatch):
    monkeypatch.setattr("arena.workflows.preview.earnings", lambda settings: [])
    Path("arena.toml").write_text(EARLIER)
    for path in map(Path, ("lists/worksheet.csv", "venv/python", "../common.py", "results/x")):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    Path("lists/worksheet.csv").write_text(
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n"
        'Participant 701,Student A,Submitted,,20.00,"Monday, 1 March 2027, 2:05 PM"\n'
    )
    arena("init", "../hw2", "--like", ".")
    text = Path("../hw2/arena.toml").read_text()
    assert "move_time = 0.25 # as announced" in text
    assert tomllib.loads(text) == {
        "bots": "bots",
        "results": "results",
        "roster": "worksheet.csv",
        "against": ["tactician", "staff.py", "../common.py"],
        "move_time": 0.25,
        "rule": {"jump_in": True},
        "languages": {"python": {"tool": "../hw1/venv/python"}},
        "grading": {"late_penalty": 0.2},
    }
    made = {path.name for path in Path("../hw2").iterdir()}
    assert made == {"arena.toml", "bots", "handout", "staff.py", "worksheet.csv"}
    assert not list(Path("../hw2/bots").iterdir())
    assert 'Participant 701,Student A,,,20.00,""' in Path("../hw2/worksheet.csv").read_text()
    assert "loses 20% of the points" in Path("../hw2/handout/handout.md").read_text()

    Path("arena.toml").write_text("move_time = 9")
    assert "--like changes none" in arena("init", "../hw2", "--like", ".").stderr
    assert load_settings({}, path=Path("../hw2/arena.toml")).limits.move_time == 0.25
    assert re.search(
        r"has no arena\.toml", arena("init", "../hw3", "--like", "lists", status=2).stderr
    )
    assert not Path("../hw3").exists()


def test_grades_of_format_2_open_whole_and_a_second_assignment_among_them_is_stopped(monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/store/format_2_grades", "sample"))
    assert fill(BLACKBOARD)[0] == ["10.00", "0.00"]
    assert "fault-1.jsonl" not in page("sb")
    for command in (["gradebook", "book.csv"], ["grade"]):
        assert "marked twice: sb" in arena(*command, "--stage", "hw2", status=2).stderr

    Path("bots/sc.py").write_bytes(BOT + b"# late")
    done = arena("grade", "--stage", "hw2", "--same-assignment", "--format", "json")
    scores = {bot["name"]: bot["score"] for bot in json.loads(done.stdout)["bots"]}
    assert scores == {"sa": 0.5, "sb": 0, "sc": 0.5}
    assert "first feedback showed. To rule that out, grade the class in a new" in done.stderr
    assert "fault-1.jsonl" in page("sb", "hw2")
    assert fill(BLACKBOARD, "--stage", "hw2")[0] == ["10.00", "0.00"]
    arena("verify", "--rerun", "bots")
