"""No hand-in goes to the wrong student, and none vanishes."""

import pytest

from arena.classroom.attempts import bring_up_to_date
from arena.classroom.lateness import LatePolicy
from arena.errors import UsageError
from tests.classroom.downloads import (
    BOT,
    bots_in,
    class_download,
    files_of,
    import_files,
    worksheet,
)

GROUPS = "id,name,group\n1001,Student A,Team 1\n1002,Student B,Team 1\n1003,Student C,Team 1\n"
BOOK = "Student,ID,SIS Login ID,Section\n" + "".join(
    f'"{x}, Student",100{n},login_{x.lower()},S1\n' for n, x in enumerate("ABC", start=1)
)
MOODLE = class_download("moodle", ("bot.py", b"# a"), ("bot.py", b"# b"))
ON_TIME, LATE = "1 March 2027, 14:05", "3 March 2027, 09:30"


def missing(result):
    return [student["id"] for student in result.document["missing"]]


def test_a_canvas_quiz(tmp_path):
    files = {
        "a_student1001_question_70_5001_bot.py": b"# a",
        "a_student1001_question_71_5004_cards.py": b"",
        "student_21002_question_70_5002_bot.py": b"# a name that ends in a digit",
        "_11002_question_70_5003_1_2_bot.py": b"# not in the roster",
    }
    result = import_files(tmp_path, files, roster="id,name\n1001,Student A\n1002,Student 2\n")
    assert result.ids == {"a_student": ["1001"], "student_2": ["1002"], "student": ["11002"]}
    assert files_of(tmp_path, "a_student").keys() == {"bot.py", "cards.py"}


def test_canvas_markers_in_any_case_and_a_file_named_like_a_quizs(tmp_path):
    files = {
        "a_late_1001_5001_bot.py": BOT,
        "b-late_1002_5002_bot.py": BOT,
        "plate_1003_5003_question_1_2_bot.py": BOT,
    }
    result = import_files(tmp_path, files)
    assert result.ids == {"a": ["1001"], "b": ["1002"], "plate": ["1003"]}
    assert result.column("late") == {"a": True, "b": True, "plate": False}


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    "name",
    ["5-7 - Student {} - Mar 1, 2027 100 PM - {}.py", "Student {}_5_assignsubmission_file_{}.py"],
)
def test_one_number_with_two_names_is_two_students(tmp_path, name, together):
    a, b = ({name.format(x, x): x.encode()} for x in "AB")
    for files in [a | b, b] if together or "assign" in name else [a, b, a]:
        import_files(tmp_path, files)
    assert [files_of(tmp_path, bot) for bot in bots_in(tmp_path)] == [
        {"A.py": b"A"},
        {"B.py": b"B"},
    ]


@pytest.mark.parametrize(
    "folder",
    [
        "9-7 - login_a Student A - Mar 1, 2027 100 PM",
        "9-7 - A, Student (0042) - Mar 1, 2027 100 PM",
        "9-7 - Student A - login_a - Mar 1, 2027 100 PM",
        "Student A_0042_9_assignsubmission_file",
        "login_a Student A_9_assignsubmission_file",
    ],
)
def test_an_id_in_the_name_tells_namesakes_apart(tmp_path, folder):
    roster = (
        "Username,OrgDefinedId,Name\nlogin_a,0042,Student A\nstudent,0043,Student B\nx,1,Student A"
    )
    assert missing(import_files(tmp_path, {f"{folder}/bot.py": BOT}, roster=roster)) == [
        "student",
        "x",
    ]


def test_the_worksheet_says_which_number_is_the_participants(tmp_path):
    files = {f"Student {x}_70{n}_2027_assignsubmission_file/a.py": BOT for n, x in ("1A", "2B")}
    import_files(tmp_path, files)
    import_files(tmp_path, files, roster=worksheet(ON_TIME, LATE))
    assert [bot.owner[-15:] for bot in bots_in(tmp_path).values()] == [
        " [701] (moodle)",
        " [702] (moodle)",
    ]


def test_a_number_of_another_kind_does_not_beat_the_name(tmp_path):
    result = import_files(
        tmp_path, {"astudent_1002_5001_bot.py": BOT}, roster=GROUPS.replace("Team 1", "")
    )
    assert missing(result) == ["1002", "1003"]


def test_partners_share_a_hand_in_until_they_have_their_own(tmp_path):
    first = {"astudent_1001_5001_bot.py": BOT}
    everybody = {"astudent": ["1001", "1002", "1003"]}
    assert import_files(tmp_path, first, roster=GROUPS).ids == everybody
    for roster in (BOOK, None, GROUPS):
        result = import_files(tmp_path, first, roster=roster)
        assert (result.ids, result.document["missing"] or []) == (everybody, [])
        assert "[1002, login_b]" in bots_in(tmp_path)["astudent"].owner
    assert import_files(tmp_path, {"bstudent_1002_5002_bot.py": b"# b"}).ids == {
        "bstudent": ["1002"]
    }
    result = import_files(tmp_path, first, roster=GROUPS)
    assert (result.ids, missing(result)) == ({"astudent": ["1001"]}, ["1003"])


def test_a_partners_own_repository_needs_no_roster_again(tmp_path):
    roster = "login,team\na,T\nb,T\nc,\n"
    assert import_files(tmp_path, {"hw-a/x.py": BOT, "hw-c/x.py": BOT}, roster=roster).ids == {
        "a": ["a", "b"],
        "c": ["c"],
    }
    files = {f"hw-{login}/x.py": BOT for login in "abc"}
    assert import_files(tmp_path, files).ids == {login: [login] for login in "abc"}


def test_a_roster_that_comes_later_joins_earlier_hand_ins(tmp_path):
    import_files(tmp_path, {"team1_1002_5002_bot.py": b"# newer"})
    import_files(tmp_path, older := {"team1_1001_5001_bot.py": b"# older"})
    ((name, ids),) = import_files(tmp_path, older, roster=GROUPS).ids.items()
    assert (list(bots_in(tmp_path)), ids) == ([name], ["1001", "1002", "1003"])
    assert files_of(tmp_path, name) == {"bot.py": b"# newer"}


def test_a_partners_extension_holds_for_the_group(tmp_path):
    files = {f"9-7 - Student A - Mar {day}, 2027 100 PM/bot.py": b"%d" % day for day in (1, 4)}
    assert import_files(tmp_path, files, roster=GROUPS).ids == {
        "student-a": ["1001", "1002", "1003"]
    }
    for extensions, content in ({}, b"1"), ({"1003": "2027-03-04"}, b"4"):
        bring_up_to_date(tmp_path / "bots", LatePolicy("2027-03-01", 0, 0, extensions))
        assert files_of(tmp_path, "student-a") == {"bot.py": content}


@pytest.mark.parametrize(
    ("second", "ids"), [(BOT, [["701", "702"]]), (b"# differs", [["701"], ["702"]])]
)
def test_moodles_copy_for_each_member_is_one_bot(tmp_path, second, ids):
    roster = (
        "Identifier,Full name,Group\nParticipant 701,Student A,T-1\nParticipant 702,Student B,T-1"
    )
    name = "T-1-Student {}_assignsubmission_file_/bot.py".format
    result = import_files(tmp_path, {name("A_701"): BOT, name("B_702"): second}, roster=roster)
    assert (list(result.ids.values()), result.skipped, missing(result)) == (ids, {}, [])


@pytest.mark.parametrize(
    ("headings", "statuses"),
    [
        (
            "Status,Last modified (submission)",
            ["Submitted - 2 days (late)", "Draft (not submitted)"],
        ),
        (
            "Status,Zuletzt geändert (Abgabe)",
            ["Zur Bewertung abgegeben", "Entwurf (nicht abgegeben)"],
        ),
        ("Unknown word,Unknown (words)", ["評定のため提出", "下書き (未提出) - 2"]),
    ],
)
def test_a_draft_is_no_hand_in_until_it_is_handed_in(tmp_path, headings, statuses):
    drafted = worksheet(ON_TIME, ON_TIME, statuses=statuses, headings=headings)
    import_files(tmp_path, MOODLE)
    result = import_files(tmp_path, MOODLE, roster=drafted, due="2027-03-01")
    assert (list(bots_in(tmp_path)), missing(result)) == (["student-a"], ["702"])
    assert "draft" in result.skipped["Student B_702_assignsubmission_file"]
    assert list(import_files(tmp_path, MOODLE).ids) == ["student-a"]
    for roster in (worksheet(ON_TIME, LATE), drafted):
        late = import_files(tmp_path, MOODLE, roster=roster).column("late")
        assert late == {"student-a": False, "student-b": True}


@pytest.mark.parametrize("cell", ["03/04/2027 10:00", "-", "soon"])
def test_a_time_that_cannot_be_read_is_not_on_time(tmp_path, cell):
    flags = {"roster": worksheet(ON_TIME, cell), "due": "2027-03-01"}
    assert f"Student B [702] (row 3 has {cell!r})" in import_files(tmp_path, MOODLE, **flags).said
    (tmp_path / "arena.toml").write_text("[grading]\nlate_penalty = 0.1")
    with pytest.raises(UsageError, match="row 3"):
        import_files(tmp_path, MOODLE, **flags)


def test_a_name_with_other_vowels_is_somebody_else(tmp_path):
    files = {"मीरा_1_assignsubmission_file/bot.py": BOT}
    assert missing(import_files(tmp_path, files, roster="Username,Name\nmore,मोरे")) == ["more"]
