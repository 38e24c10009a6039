import pytest

from arena.errors import UsageError
from arena.files import file_stem
from arena.web.names import Names, tidy_name

REAL = ["Nuala O'Brien", "D\u2019Arcy", "मीरा जोशी", "ปิติ น้ำใส", "علی\u200cپور", "王伟", "'t Hart"]


@pytest.mark.parametrize("name", [*REAL, "M. L. King Jr.", "Rob (Bob) Li", "R&D", "Gal·la"])
def test_a_name_is_kept_as_written(name):
    assert tidy_name(f" {name}\u200e") == name
    assert Names().take_near(name) == name


def test_files_are_named_in_any_script():
    assert [file_stem(name) for name in REAL[:4]] == REAL[:4]


@pytest.mark.parametrize("name", ["", "\u3164", "\u2800", "\u200d", "\u115f\u1160", " \ufe0f "])
def test_a_blank_name_is_refused(name):
    with pytest.raises(UsageError, match="blank"):
        tidy_name(name)


@pytest.mark.parametrize("name", ["a/b", "_a", "<b>", "a\x1b", "a" * 41, "x" + "\u0301" * 9, "a;b"])
def test_what_is_no_name_is_refused_or_mended(name):
    with pytest.raises(UsageError, match="cannot be a name"):
        tidy_name(name)
    mended = Names().take_near(name)
    assert tidy_name(mended) == mended


@pytest.mark.parametrize(
    ("taken", "wanted"),
    [
        ("ada", "\u0430da"),
        ("ada", "\u0410DA"),
        ("Bob", "\u0412ob"),
        ("paul", "pauI"),
        ("Tom", "T\u200dom"),
        ("O'Brien", "O\u2019Brien"),
        ("Otto", "0tto"),
        ("ada", "\uff41da"),
    ],
)
def test_a_name_that_looks_like_another_is_refused(taken, wanted):
    with pytest.raises(UsageError, match="taken"):
        Names([taken]).require_free(wanted)


def test_names_that_can_be_told_apart_are_free():
    names = Names()
    for name in ["Ian", "Lan", "Zoe", "Zoë", "मीरा", "मार", "Team 1", "Team 11", *REAL]:
        names.add(names.require_free(name))


def test_namesakes_get_numbers():
    names = Names(["ada"])
    assert [names.take_near("Ada") for _ in range(2)] == ["Ada 2", "Ada 3"]
