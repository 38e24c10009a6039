"""Which column is filled, out of how much, and whether its course system takes it as meant."""

import pytest

from arena.classroom.column import Column
from arena.classroom.headings import kind_of
from arena.classroom.roster import read_roster
from arena.errors import UsageError

CANVAS = (
    "Student,ID,SIS Login ID,Section,Notes,Homework 10 (11),Palace (12),GitHub Final Score\r\n"
    ",,,,,Manual Posting,,\r\n"
    "    Points Possible,,,,,5.00,20.00,(read only)\r\n"
    '"A, Student",1001,a,S1,quiet,4.00,{},80.00\r\n'
)
MOODLE = (
    "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade)\n"
    "Participant 7,Student A,Submitted,{},20.00,Yes,-\n"
)
BLACKBOARD = (
    "Username,Total [Total Pts: up to 20 Score] |1,Palace [Total Pts: 20 Score] |2\na,,{}\n"
)
BRIGHTSPACE = (
    "Username,Palace Weighted Grade <Numeric MaxPoints:20 Weight:5>,"
    "Palace Points Grade <Numeric MaxPoints:20 Weight:5>,End-of-Line Indicator\n#a,,{},#\n"
)


@pytest.fixture
def opened(tmp_path):
    def opened(content, wanted=None, points=None):
        path = tmp_path / "book.csv"
        path.write_bytes(content.replace("{}", "").encode() if type(content) is str else content)
        roster = read_roster(path)
        return Column(roster, wanted, points), roster.rows[0]

    return opened


@pytest.fixture
def halved(opened):
    def halved(*arguments):
        column, row = opened(*arguments)
        assert column.put(row, column.maximum(row) / 2) is None
        return column.upload()

    return halved


@pytest.mark.parametrize(
    "template",
    [
        *(MOODLE, BLACKBOARD, BRIGHTSPACE),
        "Username,Last Access,Palace [Total Pts: 20 Score]\na,,{}\n",
        "starter_code_url,github_username,points_awarded,points_available\n,a,{},20\n",
        "ID number,Assignment: Palace (Real),Course total (Real)\nPoints Possible,20,\n1,{},\n",
        "Student,ID,Section,Quiz,Grade / 20\nA,1,S1,4,{}\n",
        "id,Remarks on work,Grade/20\n1,,{}\n",
        "id,Grade,Max Points\n1,{},20\n2,absent,20\n",
    ],
)
def test_only_the_marks_change(halved, template):
    assert halved(template).decode() == template.format("10.00")


def test_canvas_gets_no_other_column_and_can_be_filled_again(halved):
    upload = halved(CANVAS, "Palace")
    assert upload == (
        b"Student,ID,SIS Login ID,Section,Palace (12)\r\n,,,,\r\n"
        b'    Points Possible,,,,20.00\r\n"A, Student",1001,a,S1,10.00\r\n'
    )
    assert halved(upload, "Palace") == halved(upload) == upload


def test_canvas_may_split_the_names(halved):
    book = "LastName,FirstName,ID,Section,{}B (2)\nPoints Possible,,,,{}8\nA,Student,1,S1,{}{}\n"
    upload = halved(book.format("A (1),", "5,", "3,", ""), "B")
    assert upload.decode() == book.format("", "", "", "4.00")


def test_an_unrelated_empty_column_is_never_taken(halved):
    assert halved("id,Seat\n1,\n", None, 8) == b"id,Seat,Grade\n1,,4.00\n"
    assert halved("id,Seat\n1,\n", "seat", 8) == b"id,Seat\n1,4.00\n"


def test_a_markdown_fence_is_left_out(halved):
    assert halved("```csv\nid,Grade %\n1,\n```\n") == b"id,Grade %\n1,50.00\n"


@pytest.mark.parametrize(
    ("content", "wanted", "points", "message"),
    [
        ("id,Grade\n1,\n", None, None, "--points N"),
        ("id,Grade,Max Points,Palace\n1,,5,\n", "Palace", None, "--points N"),
        ("id,Grade,Max Points\n1,,\n2,,5\n", None, None, "in row 2"),
        ("id,Grade / 20\n1,\n", None, 10, "--points is 10.*out of 20"),
        ("id,Grade\n1,\n", None, float("nan"), "--points is nan"),
        (CANVAS.replace("20.00", "0.00"), "Palace", 20, "0 points"),
        (CANVAS, "Homework 1", None, "no column"),
        (CANVAS.format("complete"), "Palace", None, "in words, such as 'complete'"),
        ("id,Grade / 20\n1,B+\n", None, None, "in words"),
        (MOODLE.replace("Maximum Grade", "Scale").replace("20.00", "Good"), None, 20, "scale"),
        ('Tunniste,Nimi,Tila,Arvosana,Asteikko,X\nOsallistuja 7,A,-,,"a\nb",-', None, 9, "scale"),
        (BLACKBOARD.replace("20 Score] |2", "20 Letter] |2"), None, None, "display to Score"),
        (BLACKBOARD, "Total", None, "is a total"),
        (BRIGHTSPACE.replace("Palace Points", "Quiz Points"), "Palace", None, "Points Grade"),
        (BRIGHTSPACE.replace("Palace Points", "Quiz Points"), None, None, "more than one"),
        ("Username,A Points Grade <PassFail MaxPoints:1>\na,\n", None, None, "in words"),
        ("Username,End-of-Line Indicator\n#a,#\n", None, 20, "grade item"),
    ],
)
def test_nothing_is_guessed(halved, content, wanted, points, message):
    with pytest.raises(UsageError, match=message):
        halved(content, wanted, points)


@pytest.mark.parametrize(
    ("content", "mark", "reason"),
    [
        (MOODLE, "EX", "read it as 0"),
        (BLACKBOARD, "EX", "wants a number"),
        (BRIGHTSPACE, "EX", "wants a number"),
        (CANVAS, "absent", "no word but EX"),
        (CANVAS.format("N/A"), 5.0, "until you assign"),
        (CANVAS, "EX", None),
        ("id,Palace\n1,\n", "absent", None),
    ],
)
def test_a_cell_holds_only_what_the_system_reads(opened, content, mark, reason):
    column, row = opened(content, None if content == MOODLE else "Palace")
    before, said = row[column.index], column.put(row, mark)
    assert (reason in said and row[column.index] == before) if reason else row[column.index] == mark


def test_what_moodle_would_drop_is_named(opened):
    column, row = opened(MOODLE.replace("Yes", "No").replace("20.00", "7.1250"))
    assert column.put(row, 9.0).startswith("9.00 is above the maximum, which is written")
    assert row[column.index] == "7.12"
    stale, locked = column.advice()
    assert "Allow updating records" in stale
    assert locked.endswith("before you upload: row 2, Student A.")


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (CANVAS.replace("Palace", "Palace Final Score"), "Canvas ignores"),
        (CANVAS.format("").encode("utf-16"), "in UTF-16-LE, and Canvas wants UTF-8"),
        ("Username,Quiz |1,Palace [Total Pts: 20 Score] |2\na,,\n", "also uploads Quiz |1"),
        ("Username,Palace [Total Pts: 20 Score]\na,\n", "lacks the column's id"),
        (BLACKBOARD.format("").encode("utf-16"), ""),
        (CANVAS, ""),
    ],
)
def test_advice_for_the_upload(opened, content, advice):
    given = list(opened(content, "Palace")[0].advice())
    assert [advice in line for line in given] == [True] * bool(advice)


@pytest.mark.parametrize(
    ("start", "encoding"),
    [
        *(("", name) for name in ("cp1251", "koi8-r", "utf-16-be")),
        *(("\ufeff", name) for name in ("utf-8", "utf-16-be", "utf-16-le")),
    ],
)
def test_the_other_cells_keep_their_bytes(halved, start, encoding):
    text = start + "Имя;Оценка\r\nСтудент Один;{}\r\n"  # noqa: RUF001
    assert halved(text.format("").encode(encoding), None, 9) == text.format("4,50").encode(encoding)


def test_moodles_headings_in_other_languages():
    for hand_in, grade in [
        ("Última modificação (envio)", "Última modificação (nota)"),
        ("Ultima modifica (consegna)", "Ultima modifica (valutazione)"),
        ("Laatst gewijzigd (inzending)", "Laatst gewijzigd (beoordeling)"),
        ("Последнее изменение (ответ)", "Последнее изменение (оценка)"),
    ]:
        assert (kind_of(hand_in), kind_of(grade)) == ("submitted", "")
    assert {kind_of(heading) for heading in ("Status", "Statut", "Stato", "Estado")} == {"status"}
