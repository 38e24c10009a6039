"""Filling in a gradebook, from grades that are made up here."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.classroom import gradebook
from arena.classroom.column import Column
from arena.classroom.lateness import LatePolicy
from arena.classroom.marks import Mark, owner_of, read_marking
from arena.classroom.matching import match_students
from arena.classroom.roster import read_roster
from arena.classroom.sheet import read_sheet
from arena.errors import UsageError
from arena.settings import load_settings
from arena.standings.grades import Grade


def grade(owner, score=0.5, status="ok"):
    name = "-".join(owner.partition("[")[0].lower().split())
    score = score if status == "ok" else None
    return Grade(name, owner, None, "", None, status, "the reason", score=score)


def grading(**table):
    return read_marking(load_settings({"grading": table}), LatePolicy())


@pytest.fixture
def fill(tmp_path):
    def fill(content, *grades, column=None, points=None, **table):
        path = tmp_path / "gradebook.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        roster, marking = read_roster(path), grading(**table)
        marks = [Mark(marking, grade, None, False) for grade in grades]
        filler = gradebook.Filler(roster, Column(roster, column, points), marking, marks, (), {})
        return filler.fill(match_students(roster, list(map(owner_of, grades))))

    return fill


@pytest.fixture
def check(fill):
    def check(template, marks, *grades, **options):
        """Each {} of `template` starts empty and ends as one of `marks`. Nothing else changes."""
        filled = fill(template.replace("{}", ""), *grades, **options)
        assert filled.content.decode() == template.format(*marks)
        return {key: lines for key, lines in filled.notes.items() if key != gradebook.MARKS}

    return check


CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Palace (12)\n"
    ",,,,,Manual Posting\n"
    "    Points Possible,,,,,20.00\n"
    '"A, Student",1001,1002,a,S1,{}\n'
    '"B, Élève",1002,01001,b,S1,{}\n'
)
OWN = 'Name,ID,Quiz,Palace / 20\n"A, Student",1001,4.00,{}\n"B, Élève",1002,,{}\n'
A, B = grade("astudent [1001] (canvas)", 0.615), grade("bélève [1002] (canvas)", 0.2)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("start", "encoding"),
    [
        *((b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (b"", "cp1252"), (b"", "mac_roman")),
        *((codecs.BOM_UTF16_LE, "utf-16-le"), (b"", "utf-16-be"), (b"sep=,\r\n", "cp1252")),
    ],
)
def test_every_other_byte_stays_as_it_was(fill, start, encoding, end):
    def saved(*marks):
        return start + OWN.format(*marks).replace("\n", end).rstrip().encode(encoding)

    assert fill(saved("", ""), A, B, column="palace").content == saved("12.30", "4.00")


@given(st.text(alphabet='a1é,;\t" \r\n', max_size=40))
def test_any_sheet_is_written_back_as_it_was_read(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(text.encode())
    try:
        sheet = read_sheet(path)
    except UsageError:
        assert '"' in text
    else:
        assert sheet.to_bytes() == text.encode()


def test_the_column_is_never_guessed_among_several(fill):
    several = "Student,ID,Section,Quiz (11),Palace (12),Final Score\nA,1001,S1,,,\n"
    for column in (None, "Final Score", "Nothing", "(1"):
        with pytest.raises(UsageError, match=r"--column:\n  Quiz \(11\)\n  Palace \(12\)"):
            fill(several, A, column=column)


@pytest.mark.parametrize(
    ("template", "marks"),
    [
        (
            'Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (grade)"\n'
            '"Participant 7","Student A",Submitted,{},10.00,-\n',
            ["5.00"],
        ),
        (
            "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung)\n"
            "Teilnehmer/in7;Student A;Abgegeben;{};1.000,00;-\n",
            ["500,00"],
        ),
        (
            "Tunniste,Koko nimi,Tila,Arvosana,Suurin arvosana,Muokattu\n"
            'Osallistuja 7,Student A,Palautettu,{},"15,00",-\n',
            ['"7,50"'],
        ),
        ("Marks for spring\n\nid\tname\tScore (out of 8)\n007\tStudent A\t{}\n", ["4.00"]),
        ("Palace,id\n20,Points Possible\n{},7.0\n", ["10.00"]),
        ("First name,Last name,ID,Grade %\nMax,Student,7,{}\n", ["50.00"]),
        ("id;name;Palace / 100\n7;Student A;{}\n;;\n", ["50,00"]),
        ('"id";"hw";"Grade %"\n"7";"1.5";"{}"\n', ["50.00"]),
    ],
)
def test_any_locale(check, template, marks):
    assert not check(template, marks, grade("Student A [7] (moodle)"))


def test_a_code_page_is_detected(fill):
    sheet = "\n".join(["Имя;Бот", "Студент Один;{}"])
    bot = grade("Студент Один [9] (brightspace)")
    filled = fill(sheet.format("").encode("cp1251"), bot, column="бот", points=100)
    assert filled.content == sheet.format("50,00").encode("cp1251")


def test_a_list_with_no_column_for_marks_gains_one(fill):
    bot = grade("A [1, a@example.org] (gradescope)")
    filled = fill("E-mail,hw\nA@Example.org,3\nb@example.org\n", bot, column="=Palace", points=100)
    assert filled.content == b"E-mail,hw,'=Palace\nA@Example.org,3,50.00\nb@example.org,,\n"


def test_a_moodle_groups_number_is_not_a_participants(check):
    template = (
        "Identifier,Full name,Group,Grade,Maximum Grade\n"
        "Participant 1,Student A,Team_2,{},10\nParticipant 2,Student B,Team 1,{},10\n"
        "Participant 3,Student C,Team 1,{},10\nParticipant 4,Student D,,{},10\n"
    )
    bots = grade("Team 1 [1] (moodle)", 0.1), grade("Team 2 [2] (moodle)", 0.2)
    notes = check(template, ["2.00", "1.00", "1.00", ""], *bots, grade("Gone [4] (moodle)"))
    assert notes[gradebook.NO_ROW] == ["Gone [4]: gone scored 50.0%"]


def test_partners_and_ids_that_excel_has_shortened(check):
    template = "SID,Grade %\n123,{}\n007,{}\n7,{}\n"
    pair = grade("A [00123]; B [007] (gradescope, late)")
    notes = check(template, ["50.00", "50.00", ""], pair)
    assert len(notes[gradebook.LATE]) == 2


def test_namesakes_without_ids_are_left_to_the_teacher(check):
    template = (
        "OrgDefinedId,Last Name,First Name,Bot Points Grade <Numeric MaxPoints:10>,End\n"
        "#11,Name,Same,{},#\n#12,Name,Same,{},#\n#13,Name,Other,{},#\n#1,Body,No,{},#\n"
    )
    bots = grade("Same Name [1] (brightspace)"), grade("Other Name [2] (brightspace)")
    notes = check(template, ["", "", "5.00", "0.00"], *bots, missing=0)
    assert len(notes[gradebook.DOUBTFUL]) == 2
    assert notes[gradebook.BY_NAME] == ["row 4, Name Other [13]: other-name"]


def test_a_name_never_overrules_an_id(check):
    notes = check(CANVAS, ["12.30", ""], A, grade("bélève [7] (canvas)"), column="Palace")
    assert notes.keys() == {gradebook.MISSING, gradebook.NO_ROW}


def test_a_canvas_group_without_a_roster_is_pointed_out(check):
    notes = check(CANVAS, ["10.00", ""], grade("team1 [1001] (canvas)"), column="Palace")
    assert notes[gradebook.GROUP] == ["row 4, A, Student [1001]: team1"]


def test_two_bots_for_one_row_wait_until_one_is_excluded(check):
    first = grade("A [1] (canvas)")
    assert gradebook.DOUBTFUL in check("id,Grade %\n1,{}\n", [""], first, grade("B [1] (canvas)"))
    check("id,Grade %\n1,{}\n", ["50.00"], first, grade("B [1] (canvas)", status="excluded"))


def test_no_score_is_never_a_silent_blank_or_zero(check):
    statuses = "build_failed", "excluded", "disqualified", "toolchain_missing", "unfinished"
    bots = [grade(f"S{n} [{n}] (canvas)", status=status) for n, status in enumerate(statuses)]
    template = "id,Grade %\n" + "".join(f"{n},{{}}\n" for n in range(7))
    bots.append(grade("S5 [5] (canvas)", 0.0))
    notes = check(template, ["", "", "", "", "", "0.00", ""], *bots)
    assert notes[gradebook.FAILED] == ["row 2, 0 [0]: left blank; s0 is build_failed (the reason)"]
    assert [len(lines) for lines in notes.values()] == [1, 1, 2, 2]

    marks = {"failed": 0.1, "excluded": "EX", "disqualified": 0, "missing": 0}
    notes = check(template, ["10.00", "EX", "0.00", "", "", "0.00", "0.00"], *bots, **marks)
    assert notes[gradebook.MISSING] == ["row 8, 6 [6]: has 0.00"]


def test_marks_that_were_there(fill):
    bots = grade("A [1] (canvas)"), grade("B [2] (canvas)")
    filled = fill("id,Grade %\n1,40\n2,EX\n3,70\nAverage,\n", *bots, missing=0)
    assert filled.content == b"id,Grade %\n1,50.00\n2,EX\n3,70\nAverage,\n"
    assert filled.notes[gradebook.CHANGED][0].endswith("40 became 50.00")
    assert filled.notes[gradebook.MISSING][0].endswith("keeps 70")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PK\x03\x04", "as CSV"),
        (b"\x89PNG" + b"x" * 200 + b"\0", "not text"),
        (b"id,Grade %\n", "no students"),
        (b"id,Grade,Max Points\n1001,,n/a\n", "not a number of points"),
        (b"", "no students"),
        (b'id,Grade %\n"1001,\n', "row 2: a quotation mark"),
        (b"id,Grade %\n5,\n", r"No row(.|\n)*astudent \[1001\]"),
        (b"\n" * 60_000, "50,000 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_filled_is_explained(fill, content, message):
    with pytest.raises(UsageError, match=message):
        fill(content, A)


def test_the_scale_is_straight_between_its_pairs_and_flat_beyond():
    scale = grading(scale=[[0.2, 0.4], [0.5, 0.8], [0.7, 1]])
    shares = [scale.share(score) for score in (0, 0.2, 0.35, 0.5, 0.6, 1)]
    assert shares == pytest.approx([0.4, 0.4, 0.6, 0.8, 0.9, 1])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"scales": []}, "Did you mean scale"),
        ({"move_time": 1}, "above the first"),
        ({"scale": [0.2, 0.4]}, "pairs"),
        ({"scale": []}, "pairs"),
        ({"scale": [[20, 40]]}, "fractions"),
        ({"scale": [[float("nan"), 1]]}, "fractions"),
        ({"scale": [[0.5, 0.5], [0.5, 0.8]]}, "must rise"),
        ({"failed": "=1+1"}, "a share of the points"),
        ({"missing": True}, "a share of the points"),
    ],
)
def test_a_wrong_grading_table_is_explained(table, message):
    with pytest.raises(UsageError, match=message):
        grading(**table)


def test_a_servers_students_are_found_by_canvass_own_id_or_any_other(check):
    sheet = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Palace (7)\n    Points Possible,,,,,10\n"
        '"Byron, Ada",101,,,A,{}\n"Li, Bo",102,555,,A,{}\n"Oz, Cy",103,102,,A,{}\n'
        '"Wu, Di",104,,,A,{}\n'
    )
    owners = {
        "Ada Byron [101, ada]": 0.1,
        "Bo Li [555, 102, bo]": 0.2,
        "Cy Oz [102, cy]": 0.3,  # which is Bo's in the other column
        "ace [104, ace]": 0.4,
    }
    grades = [grade(f"{owner} (server)", score) for owner, score in owners.items()]
    assert check(sheet, ["1.00", "2.00", "3.00", "4.00"], *grades) == {}
