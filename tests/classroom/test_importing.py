"""What an import does to the bots folder, whichever system the download is from."""

import re
import stat
import tracemalloc
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.classroom import bots_folder, download
from arena.errors import UsageError
from arena.submissions.owners import Owner, has_students, read_owner
from arena.submissions.register import REGISTER, Student
from arena.submissions.tree import MAX_BYTES
from arena.submissions.unpacking import write_tree
from tests.classroom.downloads import (
    BOT,
    bots_in,
    class_download,
    files_of,
    gradescope_metadata,
    import_files,
    import_from,
    zipped,
)

NEWER = BOT + b"# newer\n"


def moodle(*contents):
    return class_download("moodle", *(("bot.py", content) for content in contents))


def test_a_bot_toml_changes_neither_name_nor_owner(tmp_path):
    handed_in = zipped(
        {"bot.py": BOT, "bot.toml": b'name = "student-b"\nauthor = "Student B [702]"'}
    )
    import_files(tmp_path, class_download("moodle", *[("bot.zip", handed_in)] * 3))
    assert {name: bot.owner for name, bot in bots_in(tmp_path).items()} == {
        "student-a": "Student A [701] (moodle)",
        "student-b": "Student B [702] (moodle)",
        "student-c": "Student C [703] (moodle)",
    }


@given(st.text(max_size=30), st.booleans())
def test_no_name_can_pass_for_another_students_id(name, late):
    owner = Owner(
        [Student("007", f"{name} [9] (x);"), Student("a", name, ("b@c",))], "canvas", late
    )
    read = read_owner(str(owner))
    assert [(s.id, s.other_ids) for s in read.students] == [("007", ()), ("a", ("b@c",))]
    assert read[1:] == ("canvas", late)


@given(st.lists(st.sampled_from(["a", " [", "a [a]", "]", ", ", "; ", " (server)", " (x)", "\n"])))
def test_a_damaged_owner_still_counts_as_a_students(parts):
    """The pattern finds a course system, or a second id, anywhere in the line."""
    if re.search(r"\] \((?!server\b)\w|\[[^\[\]]*, .*\] \(server\b", line := "".join(parts)):
        assert has_students([None, line])


@given(st.text(max_size=30))
def test_only_a_member_with_no_id_but_their_name_is_no_student(name):
    member = Student("ada", name.strip())
    assert not has_students(
        [None, "ada", str(Owner([member, Student("O'Neil (2)", "")], "server"))]
    )
    assert has_students([str(Owner([member], "canvas"))])
    assert has_students([str(Owner([member, Student("1", name, ("bob",))], "server"))])


def test_importing_again_lists_changes_and_keeps_what_it_replaces(tmp_path):
    import_files(tmp_path, moodle(BOT, BOT))
    result = import_files(tmp_path, moodle(BOT, NEWER, BOT))
    changes = {"student-a": "unchanged", "student-b": "updated", "student-c": "new"}
    assert result.column("change") == changes
    assert (Path(result.entries["student-b"]["replaced"]) / "student-b/bot.py").read_bytes() == BOT
    assert files_of(tmp_path, "student-b") == {"bot.py": NEWER}
    assert import_files(tmp_path, moodle(BOT)).document["absent"] == ["student-b", "student-c"]
    assert len(bots_in(tmp_path)) == 3


def test_a_name_stays_with_its_student_when_a_namesake_arrives_or_it_changes(tmp_path):
    import_files(tmp_path, {"Same Name_2_assignsubmission_file/bot.py": BOT})
    files = {
        "Same Name_1_assignsubmission_file/bot.py": BOT,
        "Other Name_2_assignsubmission_file/bot.py": BOT,
    }
    assert import_files(tmp_path, files).ids == {"same-name": ["2"], "same-name-1": ["1"]}


def test_a_new_name_has_its_vowel_signs_and_an_old_one_stays(tmp_path, monkeypatch):
    files = {"मीरा जोशी_1_assignsubmission_file/bot.py": BOT}
    with monkeypatch.context() as released:
        released.setattr(bots_folder, "WITH_VOWEL_SIGNS", "")
        import_files(tmp_path, files)
    files["ปิติ ศรีสุข_2_assignsubmission_file/bot.py"] = BOT
    assert import_files(tmp_path, files).ids == {"म-र-ज-श": ["1"], "ปิติ-ศรีสุข": ["2"]}


def test_it_never_overwrites_what_it_did_not_put_there(tmp_path):
    own = {"Student-A.py": b"mine", "x/bot.py": b"", "x/bot.toml": b'name = "student-b"'}
    write_tree(own, tmp_path / "bots")
    result = import_files(tmp_path, moodle(BOT, BOT, BOT))
    assert list(result.ids) == ["student-a-701", "student-b-702", "student-c"]

    (tmp_path / "bots/student-c/bot.py").write_bytes(b"mended")
    assert (
        import_files(tmp_path, moodle(BOT, BOT, BOT)).column("change")["student-c"] == "unchanged"
    )
    result = import_files(tmp_path, moodle(BOT, BOT, NEWER))
    assert result.column("change")["student-c"] == "kept"
    assert "Move it" in result.skipped["Student C_703_assignsubmission_file"]
    assert files_of(tmp_path, "student-c") == {"bot.py": b"mended"}
    assert (tmp_path / "bots/Student-A.py").read_bytes() == b"mine"


def test_an_older_download_does_not_undo_a_newer(tmp_path):
    name = "1-5 - Student A - Mar {}, 2027 100 PM - bot.py"
    import_files(tmp_path, {name.format(2): NEWER})
    assert import_files(tmp_path, {name.format(1): BOT}).column("change") == {"student-a": "kept"}
    assert files_of(tmp_path, "student-a") == {"bot.py": NEWER}


def test_an_interrupted_import_is_finished_by_the_next(tmp_path, monkeypatch):
    def interrupted(entry, *rest):
        install(entry, *rest)
        raise KeyboardInterrupt

    install = bots_folder.put_in_place
    with monkeypatch.context() as patch:
        patch.setattr(bots_folder, "put_in_place", interrupted)
        with pytest.raises(KeyboardInterrupt):
            import_files(tmp_path, moodle(BOT, BOT))
    assert bots_in(tmp_path)["student-a"].owner == "Student A [701] (moodle)"
    result = import_files(tmp_path, moodle(BOT, BOT))
    assert result.column("change") == {"student-a": "unchanged", "student-b": "new"}


def test_partners_who_join_and_split_have_one_bot_each(tmp_path):
    def export(day, *groups):
        people = [[(f"Student {x}", x, f"{x}@example.org") for x in group] for group in groups]
        metadata = {n: (f"2027-03-0{day} 10:00:00 Z", group) for n, group in enumerate(people)}
        files = {f"submission_{n}/bot.py": BOT for n in metadata}
        return files | {"submission_metadata.yml": gradescope_metadata(metadata)}

    import_files(tmp_path, export(1, "A", "B"))
    assert import_files(tmp_path, export(2, "BA")).ids == {"student-b": ["B", "A"]}
    assert list(bots_in(tmp_path)) == ["student-b"]
    assert len(list(tmp_path.glob("bots/_replaced/student-a/*/student-a/bot.py"))) == 1
    apart = {"student-a": ["A"], "student-b": ["B"]}
    assert import_files(tmp_path, export(3, "A", "B")).ids == apart
    assert import_files(tmp_path, export(2, "BA")).ids == apart

    import_files(tmp_path, export(4, "ABC"))
    import_files(tmp_path, export(4, "AB"))  # the same hand-in, with one partner taken off
    assert [bot.owner.count(";") for bot in bots_in(tmp_path).values()] == [1]


def test_a_roster_adds_partners_and_ids_and_the_next_import_remembers(tmp_path):
    roster = (
        "name,canvas_user_id,login_id,group_name\n"
        '"A, Student",1001,a,Team 1\n"B, Student",1002,b,Team 1\n'
        '"C, Student",1003,c,Team 2\n"D, Student",1004,d,Team 3\n'
    )
    files = {"team1_1002_50001_bot.py": BOT, "cstudent_1003_50002_bot.py": BOT}
    result = import_files(tmp_path, files | {"x_1009_50003_bot.py": BOT}, roster=roster)
    assert result.ids == {"team1": ["1001", "1002"], "cstudent": ["1003"], "x": ["1009"]}
    assert [student["id"] for student in result.document["missing"]] == ["1004"]
    assert "x [1009] handed in, but is not in" in result.said

    late = {"team1_LATE_1001_50009_bot.py": NEWER}
    import_files(tmp_path, late)
    owner = "A, Student [1001, a]; B, Student [1002, b] (canvas, late)"
    assert bots_in(tmp_path)["team1"].owner == owner
    assert len(import_files(tmp_path, late, roster=roster).document["missing"]) == 1


def test_moodles_worksheet_gives_the_times_and_the_deadline_is_remembered(tmp_path):
    roster = (
        "Identifier,Full name,Last modified (submission)\n"
        'Participant 701,Student A,"Monday, 1 March 2027, 11:59 PM"\n'
        'Participant 702,Student B,"Tuesday, 2 March 2027, 12:01 AM"\n'
    )
    for flags in ({"roster": roster, "due": "2027-03-01 23:59"}, {}):
        result = import_files(tmp_path, moodle(BOT, BOT), **flags)
        assert result.column("late") == {"student-a": False, "student-b": True}


def test_each_bad_hand_in_is_a_failed_bot_and_stops_no_other(tmp_path):
    folder = "{}_assignsubmission_file/".format
    export = tmp_path / "class.zip"
    with zipfile.ZipFile(export, "w") as archive:
        archive.writestr(folder("good_1") + "bot.py", BOT)
        archive.writestr(folder("damaged_2") + "bot.zip", b"PK nonsense")
        archive.writestr(folder("escaping_3") + "../../canary", b"")
        archive.writestr(folder("nested_4") + "bot.zip", zipped({"../canary": b""}))
        archive.writestr(folder("huge_5") + "x", bytes(MAX_BYTES + 1), zipfile.ZIP_DEFLATED, 1)
        archive.writestr(folder("checksum_6") + "bot.py", b"as it was")
        link = zipfile.ZipInfo(folder("linked_7") + "bot.py")
        link.external_attr = stat.S_IFLNK << 16
        archive.writestr(link, f"../{folder('good_1')}bot.py")
        archive.writestr(f"{tmp_path}/canary", b"")
    export.write_bytes(export.read_bytes().replace(b"as it was", b"as it is "))
    result = import_from(export, tmp_path)
    bots = bots_in(tmp_path)
    assert bots.pop("good").problem is None
    reasons = {
        "damaged": "damaged",
        "escaping": "outside",
        "nested": "outside",
        "huge": "64 MiB",
        "checksum": "CRC",
        "linked": "link",
    }
    assert bots.keys() == reasons.keys()
    for name, bot in bots.items():
        assert reasons[name] in bot.problem
        assert bot.problem == result.entries[name]["problem"]
        assert bot.owner.startswith(f"{name} [")
    assert len(result.skipped) == 7
    assert not list(tmp_path.rglob("canary"))


def test_links_in_an_unpacked_download_are_not_followed(tmp_path):
    write_tree({"secret/bot.py": BOT, "clones/hw-a/bot.py": BOT}, tmp_path)
    (tmp_path / "clones/hw-b").symlink_to(tmp_path / "secret")
    assert "link" in import_from(tmp_path / "clones", tmp_path).entries["b"]["problem"]
    assert "bot.py" not in files_of(tmp_path, "b")


def test_only_one_hand_in_is_in_memory_at_a_time(tmp_path):
    files = {f"s_{n}_{n}_weights.bin": bytes(1 << 20) for n in range(100, 130)}
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    tracemalloc.start()
    try:
        assert len(import_from(tmp_path / "class.zip", tmp_path).entries) == 30
        assert tracemalloc.get_traced_memory()[1] < 10 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("limit", ["MAX_ENTRIES", "MAX_ZIP_READ"])
def test_a_zip_that_lists_too_much_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(download, limit, 100 if limit == "MAX_ZIP_READ" else 1)
    with pytest.raises(UsageError, match="in parts"):
        import_files(tmp_path, moodle(BOT, BOT))


def test_a_register_that_names_a_path_is_refused(tmp_path):
    import_files(tmp_path, moodle(BOT))
    register = tmp_path / "bots" / REGISTER
    register.write_text(register.read_text().replace('"student-a"', '"../student-a"'))
    with pytest.raises(UsageError, match="is damaged"):
        import_files(tmp_path, moodle(BOT))
