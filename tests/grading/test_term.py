"""A term of three assignments, from downloads to uploads, against a calculation of its own."""

import csv
import io
import random
import re
from datetime import datetime
from itertools import chain
from math import ceil

import pytest

from tests.classroom.downloads import BOT, zipped
from tests.grading.course import CRASHER
from tests.support import arena, slow

# The baseline plays move 0. So does TWIN, which therefore scores exactly a half.
TWIN = BOT
BROKEN = b"def (\n"
SCORES = {TWIN: 0.5, CRASHER: 0.0, BROKEN: None}

LOGINS = ["sa", "sb", "sc", "sd", "se", "sf"]
GROUPS = {"se": "Team 1", "sf": "Team 1"}
ROSTER = "username,name,group\n" + "".join(
    f"{login},Student {login[1].upper()},{GROUPS.get(login, '')}\n" for login in LOGINS
)
FIRST = """roster = "roster.csv"
against = ["./staff.py"]
deals = 1
jobs = 1
bots = "bots"
results = "results"
due = "1 Mar 2027 23:59"
column = "HW1"

[grading]
scale = [[0.0, 0.1], [0.5, 0.8], [1.0, 1.0]]
failed = 0
missing = 0
late_penalty = 0.1
late_days = 2

[grading.extensions]
sc = "2027-03-05 23:59"

[grading.marks]
sd = 17.5
"""
# Each download is a list of who handed in, when, and what.
TERM = {
    "hw1": {
        "due": "2027-03-01 23:59",
        "points": 20,
        "half_earns": 0.8,
        "extensions": {"sc": "2027-03-05 23:59"},
        "marks": {"sd": 17.5},
        "downloads": [
            [
                ("sa", "03-01 10:00", CRASHER),
                ("sb", "03-01 11:00", TWIN),
                ("se", "03-01 09:00", TWIN),
            ],
            [("sa", "03-02 00:01", TWIN), ("sb", "03-04 00:00", CRASHER)],
            [("sc", "03-06 12:00", TWIN)],
        ],
    },
    "hw2": {
        "due": "2027-04-01 23:59",
        "points": 50,
        "half_earns": 0.6,
        "extensions": {"sf": "2027-04-03 23:59"},
        "marks": {},
        "downloads": [
            [("sa", "04-01 23:59", TWIN), ("sc", "04-03 12:00", TWIN), ("sd", "04-01 08:00", TWIN)],
            [("sd", "04-01 09:00", BROKEN), ("se", "04-04 10:00", TWIN)],
        ],
    },
    "hw3": {
        "due": "2027-05-01 23:59",
        "points": 10,
        "half_earns": 0.6,
        "seats": 3,
        "extensions": {},
        "marks": {"se": 9},
        "downloads": [
            [("sa", "05-09 10:00", TWIN), ("sb", "05-03 10:00", CRASHER)],
            [("sd", "05-01 10:00", TWIN), ("se", "04-30 10:00", CRASHER)],
            [("se", "05-02 10:00", TWIN)],
        ],
    },
}


def expected(assignment):
    """Each student's mark, worked out with no code of arena's."""
    marks = {}
    for login in LOGINS:
        team = [other for other in LOGINS if GROUPS.get(other, other) == GROUPS.get(login, login)]
        due = max([assignment["due"], *(assignment["extensions"].get(one, "") for one in team)])
        attempts = []
        for who, when, source in chain(*assignment["downloads"]):
            overdue = datetime.fromisoformat(f"2027-{when}") - datetime.fromisoformat(due)
            days = max(ceil(overdue.total_seconds() / 86_400), 0)
            if who in team and days <= 2:
                attempts.append((when, days, SCORES[source]))
        _, days, score = max(attempts, default=("", 0, None))
        share = {None: 0, 0.0: 0.1, 0.5: assignment["half_earns"]}[score]
        mark = max(share - 0.1 * days, 0) * assignment["points"]
        marks[login] = f"{assignment['marks'].get(login, mark):.2f}"
    return marks


def set_up(term, name, assignment):
    if name == "hw1":
        (term / name).mkdir()
        (term / name / "arena.toml").write_text(FIRST)
        (term / name / "roster.csv").write_text(ROSTER)
        (term / name / "staff.py").write_bytes(TWIN)
        arena("init", "--class", term / name)
    else:
        arena("init", "--class", term / name, "--like", term / f"hw{int(name[2]) - 1}")
        file = term / name / "arena.toml"
        text = file.read_text().replace("[0.5, 0.8]", "[0.5, 0.6]")
        top = f'due = "{assignment["due"]}"\ncolumn = "{name}"\n'
        top += "seats = 3\n" * ("seats" in assignment)
        for table in ("extensions", "marks"):
            lines = (f"{login} = {value!r}\n" for login, value in assignment[table].items())
            text += f"\n[grading.{table}]\n{''.join(lines)}"
        file.write_text(top + text)
    for number, download in enumerate(assignment["downloads"]):
        files = {}
        for who, when, source in download:
            path = f"{name}_{who}_attempt_2027-{re.sub('[ :]', '-', when)}-00_bot.py"
            files[path] = source + f"# {path}\n".encode()
        (term / name / f"{number}.zip").write_bytes(zipped(files))


def marks_in(book, name):
    rows = list(csv.DictReader(io.StringIO(book.read_text())))
    (heading,) = [heading for heading in rows[0] if heading.lower().startswith(name)]
    return {row["Username"]: row[heading] for row in rows}


def test_the_calculation_has_every_kind_of_mark():
    assert [list(expected(assignment).values()) for assignment in TERM.values()] == [
        ["14.00", "16.00", "14.00", "17.50", "16.00", "16.00"],
        ["30.00", "0.00", "20.00", "0.00", "25.00", "25.00"],
        ["0.00", "0.00", "0.00", "6.00", "9.00", "5.00"],
    ]


@pytest.mark.parametrize("order", [slow(0), 1, slow(2)])
def test_every_mark_is_right_in_any_order_of_commands(tmp_path, monkeypatch, order):
    monkeypatch.setattr("arena.workflows.preview.earnings", lambda settings: [])
    book = tmp_path / "book.csv"
    headings = [f"{n.upper()} [Total Pts: {a['points']} Score] |{n[2]}" for n, a in TERM.items()]
    book.write_text(f"Username,{','.join(headings)}\n" + "".join(f"{s},,,\n" for s in LOGINS))
    for name, assignment in TERM.items():
        set_up(tmp_path, name, assignment)

    def command(name, word, number=None, status=0):
        monkeypatch.chdir(tmp_path / name)
        rest = {"import": [f"{number}.zip"], "grade": [], "gradebook": [book, "--output", book]}
        return arena(word, *rest[word], status=status)

    steps = [(n, "import", k) for n, a in TERM.items() for k in range(len(a["downloads"]))]
    if order:
        steps = 2 * steps + [(name, word) for name in TERM for word in 2 * ["grade", "gradebook"]]
        random.Random(order).shuffle(steps)
    too_early = {"grade": "There are no bots in", "gradebook": ".* Run `arena"}
    for step in steps:
        if (done := command(*step, status=None)).returncode:
            assert done.returncode == 2
            assert re.search(f"^Error: {too_early[step[1]]}", done.stderr, re.MULTILINE)
    for word in ("grade", "gradebook"):
        for name in random.Random(order).sample(sorted(TERM), 3):
            notes = command(name, word).stderr
            if (name, word) == ("hw1", "gradebook"):
                assert (
                    "[sa]: score 50.0%, scale 16.00 of 20 points (80.0%), penalty 2.00 of 20 "
                    "points (10.0%) off, for being 1 day late, mark 14.00 of 20 points (70.0%)"
                ) in notes
    for name, assignment in TERM.items():
        assert marks_in(book, name) == expected(assignment), name
    page = (tmp_path / "hw1/results/feedback/grade/sa.html").read_text("utf-8")
    for step in ("50.0%", "16.00 of 20 points", "1 day late", "14.00 of 20 points"):
        assert step in page
