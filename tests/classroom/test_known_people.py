import pytest

from arena.classroom.known_people import Known, match_known
from arena.classroom.roster import read_roster
from tests.classroom.downloads import bots_in, class_download, import_files

MIRA = Known(("Mira Joshi",), ("4101", "mira@example.org"), "Otters")
TOMAS = Known(("Tomas Berg",), ("4102",), "Otters")


@pytest.fixture
def match(tmp_path):
    def match(text, *people):
        (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
        return match_known(read_roster(tmp_path / "roster.csv"), people)

    return match


def found(students):
    return ["doubt" if s.doubt else "new" if s.known is None else s.known for s in students]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("id,First name,Last name\n1,Jo,Jones", "Jo Jones"),
        ("id,Last name,First name\n1,Jones,Jo", "Jo Jones"),
        ("id,First name,Last name\n1,Li,Li", "Li Li"),
        ("id,Vorname,Name\n1,Jo,Jones", "Jo Jones"),
        ("id,Name,First name,Last name\n1,王伟,伟,王", "王伟"),
        ('id,Name,Sortable name\n1,Jo Jones,"Jones, Jo"', "Jo Jones"),
        ('id,Student\n1,"Jones, Jo"', "Jo Jones"),
        ('id,Student\n1,"Jo Jones, Jr."', "Jo Jones Jr."),
        ("email\njo@example.org", "jo"),
        ("Jo Jones", "Jo Jones"),
    ],
)
def test_a_name_is_read_whole(match, text, name):
    assert [student.name for student in match(text)] == [name]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("email,name\nMIRA@example.org,Mira Rao", [0]),
        ("id,name\n04101,Mirabel\n4103,Ines", [0, "new"]),
        ('Student,ID,SIS User ID,Section\n"Joshi, Mira",77,4101,A', [0]),
        # One student's number in Canvas is another's in the registry.
        ('Student,ID,SIS User ID,Section\n"Joshi, Mira",4102,4101,A', [0]),
        ('Student,ID,SIS User ID,Section\n"Lund, Ines",4102,4103,A', ["doubt"]),
        ("id,name\n4102,Mira Joshi", ["doubt"]),
        ("id,email,name\n4102,mira@example.org,Tomas Berg", ["doubt"]),
        ("login,name\nmjoshi,Joshi Mira\ntberg,Tomas Berg", [0, 1]),
        ("id,name\n4102,Tomas Berg\n4107,Mira Joshi", [1, "new"]),
        ("id,name\n4107,Mira Joshi", ["doubt"]),
        ("id,name\n4103,Ines\n4103,Oskar", ["doubt", "doubt"]),
        ("id,name,section\n4103,Ines,A\n4103,Ines,B", ["new"]),
        ("id,name,group\n4103,Ines,A\n4103,Ines,B", ["doubt"]),
        ("id,name,User role\n4101,Mira Joshi,student\n4103,Ines,student", [0, "new"]),
        ("id,name\nn/a,Ines\nn/a,Oskar", ["new", "new"]),
    ],
)
def test_who_is_known(match, text, wanted):
    assert found(match(text, MIRA, TOMAS)) == wanted


@pytest.mark.parametrize(
    ("before", "now", "wanted"),
    [
        ("", "AA", ["new", "new"]),
        ("AA", "AA", [0, 1]),
        ("A", "AA", [0, "new"]),
        ("AB", "BA", [1, 0]),
        ("AB", "CA", [1, 0]),
        ("A", "BA", ["new", 0]),
        ("A", "BC", ["doubt", "doubt"]),
        ("AA", "A", ["doubt"]),
    ],
)
def test_namesakes_without_ids(match, before, now, wanted):
    people = [Known(("Li Wei",), (), group) for group in before]
    text = "name,group\n" + "".join(f"Li Wei,{group}\n" for group in now)
    assert found(match(text, *people)) == wanted


def test_a_bot_keeps_its_name_when_its_student_is_named_in_full(tmp_path):
    files = class_download("repositories", ("bot.py", b"# a"))
    import_files(tmp_path, files, roster="login,name\nlogin_a,Jones\n")
    before = bots_in(tmp_path)
    result = import_files(tmp_path, files, roster="login,first name,last name\nlogin_a,Jo,Jones\n")
    assert bots_in(tmp_path) == before
    assert not result.document["missing"]
