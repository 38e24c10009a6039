"""Each course system's layout, and its quirks."""

import os
import subprocess
import time
import unicodedata
from datetime import datetime

import pytest

from arena.classroom.lateness import LatePolicy
from arena.classroom.systems.canvas import undo_numbering
from arena.errors import UsageError
from arena.settings import load_settings
from arena.submissions.unpacking import write_tree
from arena.templates import MAIN_FILES, create_bot
from arena.workflows.setup import languages_of
from tests.classroom.downloads import (
    BOT,
    class_download,
    files_of,
    gradescope_metadata,
    import_files,
    import_from,
    zipped,
)
from tests.support import needs

SUFFIXES = languages_of(load_settings({})).suffixes
IDS = {
    "canvas": {"astudent": ["1001"], "bstudent": ["1002"]},
    "moodle": {"student-a": ["701"], "student-b": ["702"]},
    "blackboard": {"student-a": ["login_a"], "student-b": ["login_b"]},
    "brightspace": {"student-a": ["9001"], "student-b": ["9002"]},
    "gradescope": {"student-a": ["0001"], "student-b": ["0002"]},
    "repositories": {"login_a": ["login_a"], "login_b": ["login_b"]},
}


@pytest.mark.parametrize("wrapper", ["", "Downloads/cs_101_2027_palace/"])
@pytest.mark.parametrize("unpacked", [False, True])
@pytest.mark.parametrize("system", IDS)
def test_each_system_is_told_by_itself(tmp_path, system, unpacked, wrapper):
    files = class_download(system, ("my_bot.py", BOT), ("a - b.py", BOT))
    files = {wrapper + path: data for path, data in files.items()}
    litter = {"__MACOSX/._x": b"", ".DS_Store": b"", "notes.txt": b""}
    result = import_files(tmp_path, files | litter, unpacked=unpacked)
    assert result.document["source"] == system
    assert result.ids == IDS[system]
    assert [files_of(tmp_path, name) for name in IDS[system]] == [
        {"my_bot.py": BOT},
        {"a - b.py": BOT},
    ]
    assert "notes.txt" in result.skipped


@pytest.mark.parametrize("system", [system for system in IDS if system != "repositories"])
def test_one_hand_in_alone_is_not_taken_for_a_wrapper(tmp_path, system):
    result = import_files(tmp_path, class_download(system, ("bot.py", BOT)))
    assert result.ids == dict([next(iter(IDS[system].items()))])


@pytest.mark.parametrize("files", [{"a.py": BOT}, {"bot/main.py": BOT, "b.py": BOT}, {}, b"text"])
def test_what_is_no_download_is_refused_and_nothing_is_made(tmp_path, files):
    with pytest.raises(UsageError, match="is not a"):
        import_files(tmp_path, files)
    assert not (tmp_path / "bots").exists()


def test_a_folder_of_downloads_is_not_taken_for_repositories(tmp_path):
    files = class_download("canvas", ("bot.py", BOT))
    with pytest.raises(UsageError, match="several downloads"):
        import_files(tmp_path, {f"{part}/{path}": BOT for part in "ab" for path in files})


def test_canvas_names_with_digits_underscores_and_marks(tmp_path):
    files = {
        "plain_1001_50001_bot.py": BOT,
        "team_2_1002_50002_bot.py": BOT,
        "dated_1003_50003_2027_03_bot.py": BOT,
        "too_late_LATE_1004_50004_1_2_bot.py": BOT,
        "7_1005_50005_bot.py": BOT,
        "LATE_anon_Ab3dE_50006_bot.py": BOT,
        "anon_zZ9yX_50007_bot.py": BOT,
        "typed_1008_text.html": b"",
        "linked_LATE_1009_link.html": b"",
    }
    result = import_files(tmp_path, files)
    assert result.ids == {
        "plain": ["1001"],
        "team_2": ["1002"],
        "dated": ["1003"],
        "too_late": ["1004"],
        "7": ["1005"],
        "anon-ab3de": ["Ab3dE"],
        "anon-zz9yx": ["zZ9yX"],
    }
    assert {name for name, late in result.column("late").items() if late} == {
        "too_late",
        "anon-ab3de",
    }
    assert list(files_of(tmp_path, "dated")) == ["2027_03_bot.py"]
    assert result.skipped.keys() == {"typed_1008_text.html", "linked_LATE_1009_link.html"}
    assert "anonymous" in result.said


@pytest.mark.parametrize("language", MAIN_FILES)
def test_every_starter_survives_canvas_numbering(tmp_path, language):
    create_bot(tmp_path / "bot", language)
    tree = {path.name: path.read_bytes() for path in (tmp_path / "bot").iterdir()}
    for chosen in (*([name] for name in tree), tree):
        numbered = {n.replace(".", "-2.") if n in chosen else n: data for n, data in tree.items()}
        assert undo_numbering(numbered, SUFFIXES) == tree


@pytest.mark.parametrize(
    ("tree", "names"),
    [
        ({"bot-2.py": b""}, None),
        ({"bot-2.py": b"from arena.bot import run", "protocol.py": b""}, None),
        ({"bot-2.py": b"", "bot.py": b"import bot"}, None),
        ({"main-2.py": b"", "a.py": b"__import__('main-2')"}, None),
        ({"main-1.py": b"", "main-2.py": b""}, None),
        ({"main.js": b"require('./protocol-2')", "protocol-2.js": b""}, None),
        ({"bot-2.py": b"", "bot-1.toml": b"run = 'python bot-2.py'"}, ["bot-2.py", "bot.toml"]),
        ({"bot-2-1.py": b"", "bot.toml": b"run = 'python bot-2.py'"}, ["bot-2.py", "bot.toml"]),
        ({"a-1.py": b"import cards", "cards-3.py": b""}, ["a.py", "cards.py"]),
        ({"main-1.py": b"", "level-1.json": b""}, ["main.py", "level-1.json"]),
        ({"a.py": b"open('w.json')", "w-1.json": b""}, ["a.py", "w.json"]),
        ({"x.tar-1.gz": b""}, ["x.tar.gz"]),
        ({"Makefile-1": b""}, ["Makefile"]),
        ({"A-0a1b2c3d-0000-4000-8000-0123456789ab.java": b""}, ["A.java"]),
    ],
)
def test_a_number_is_only_taken_off_where_something_shows_it_is_canvass(tree, names):
    assert list(undo_numbering(tree, SUFFIXES)) == (names or list(tree))


def test_moodle_old_flat_anonymous_and_default_group(tmp_path):
    files = {
        "Student A_1_assignsubmission_file_/src/bot.py": BOT,
        "Student A_2_assignsubmission_file_main.py": BOT,
        "Student A_2_assignsubmission_file_my_cards.py": b"",
        "Teilnehmerin_3_assignsubmission_file/bot.py": BOT,
        "Default group_assignsubmission_file/bot.py": BOT,
        "Student C_4_assignsubmission_onlinetext/onlinetext.html": b"",
    }
    result = import_files(tmp_path, files)
    assert list(result.ids) == ["default-group", "student-a-1", "student-a-2", "teilnehmerin"]
    assert list(files_of(tmp_path, "student-a-1")) == ["src/bot.py"]
    assert files_of(tmp_path, "student-a-2").keys() == {"main.py", "my_cards.py"}
    assert list(result.skipped) == ["Student C_4_assignsubmission_onlinetext"]


def test_blackboard_in_dutch_takes_the_latest_attempt_with_files(tmp_path):
    first, second, third = (f"Op_1_s_01_poging_2027-03-0{day}-12-00-00" for day in "123")
    receipt = (
        "Naam: Student É (s_01)\nBestanden:\n"
        f"\tOorspronkelijke bestandsnaam: c++ bot.py\n\tBestandsnaam: {second}_c2b2b bot.py\n"
    )
    files = {
        f"{first}_old.py": b"",
        f"{second}_c2b2b bot.py": BOT,
        f"{second}.txt": receipt.encode("cp1252"),
        f"{third}.txt": "Naam: Student É (s_01)\n".encode(),
        "Op_1_s_02_poging_2027-03-01-12-00-00_bot.txt": b"",
    }
    result = import_files(tmp_path, files, due="2027-03-01")
    assert result.ids == {"student-é": ["s_01"], "s_02": ["s_02"]}
    assert result.column("late") == {"student-é": True, "s_02": False}
    assert files_of(tmp_path, "student-é") == {"c++ bot.py": BOT}
    assert "later attempt" in result.skipped[f"{first}_old.py"]
    assert "no files" in result.skipped[f"{third}.txt"]


def test_brightspace_attempts_are_ordered_by_time_and_not_by_name(tmp_path):
    files = {
        "1-5 - Student A - Sep 7, 2018 1155 AM - bot.py": b"old",
        "1-5 - Student A - Sep 10, 2018 1205 AM - bot.py": b"older than it looks",
        "1-5 - Student A - Sep 10, 2018 237 AM - bot - 2018 11.py": BOT,
        "1-5 - Student A - Sep 10, 2018 237 AM - cards.py": b"",
        "index.html": b"",
    }
    result = import_files(tmp_path, files)
    assert files_of(tmp_path, "student-a") == {"bot - 2018 11.py": BOT, "cards.py": b""}
    assert len(result.skipped) == 3


def test_gradescope_partners_zeros_and_zones(tmp_path):
    pair = [("Student A", "00123", "a@example.org"), ("No", "''", "b@example.org")]
    metadata = {
        1: ("2027-03-01 14:59:00.123456000 -08:00", pair),
        2: ("2027-03-01 15:00:01.000000000 -08:00", [("Student C", "0777", "c@example.org")]),
        3: ("2027-03-01 10:00:00 Z", [("Student D", "4", "d@example.org")]),
    }
    files = {f"submission_{number}/bot.py": BOT for number in (1, 2, 9)}
    with pytest.raises(UsageError, match=r"submission_metadata\.yml"):
        import_files(tmp_path, files)
    files["submission_metadata.yml"] = gradescope_metadata(metadata)
    result = import_files(tmp_path, files, due="2027-03-02 00:00 Europe/Paris")
    assert result.ids["student-a"] == ["00123", "b@example.org"]
    assert result.ids["student-c"] == ["0777"]
    assert [name for name, late in result.column("late").items() if late] == ["student-c"]
    assert "no files" in result.entries["student-d"]["problem"]
    assert "whose submission_9" in result.said


def test_a_deadline_without_a_zone_is_in_this_machines(monkeypatch):
    handed_in = datetime.fromisoformat("2027-07-01T22:30Z")
    with monkeypatch.context() as patch:
        for zone, late in ("UTC0", False), ("EET-2", True):
            patch.setenv("TZ", zone)
            time.tzset()
            assert LatePolicy("2027-07-01").days_late([], handed_in) == late
    time.tzset()
    assert LatePolicy("2027-07-01 23:59 +02:00").days_late([], handed_in)
    assert not LatePolicy("2027-07-01T22:30:00Z").days_late([], handed_in)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("Élève Ü", "cp437"), ("Élève Søn", "cp850"), ("Élève Un", "cp1252")),
        *(("Студент Один", "cp866"), (unicodedata.normalize("NFD", "Élève Un"), "utf-8")),
    ],
)
def test_accents_in_a_zip_that_does_not_name_its_encoding(tmp_path, name, encoding):
    written = name.encode(encoding)
    data = zipped({f"{'?' * len(written)}_1_assignsubmission_file/bot.py": BOT})
    result = import_files(tmp_path, data.replace(b"?" * len(written), written))
    (entry,) = result.entries.values()
    assert entry["students"][0]["name"] == unicodedata.normalize("NFC", name)


@pytest.mark.parametrize(
    ("folders", "roster", "ids"),
    [
        (["hw-1-user-a", "hw-1-other", "scripts"], None, ["other", "scripts", "user-a"]),
        (["hw-user-a", "hw-user-b"], "login\nuser-a\nuser-b\n", ["user-a", "user-b"]),
        (["hw-submissions/hw-user-a", "hw-submissions/hw-user-b"], None, ["user-a", "user-b"]),
        (["one", "two"], None, ["one", "two"]),
    ],
)
def test_the_prefix_of_repositories(tmp_path, folders, roster, ids):
    files = {f"{folder}/{file}": BOT for folder in folders for file in ("bot.py", ".git/HEAD")}
    assert import_files(tmp_path, files, roster=roster).ids == {id: [id] for id in ids}
    assert files_of(tmp_path, ids[0]) == {"bot.py": BOT}


@needs("git")
def test_a_clone_was_handed_in_at_its_last_commit(tmp_path):
    write_tree(class_download("repositories", ("a.py", BOT), ("b.py", BOT)), tmp_path / "clones")
    clone = tmp_path / "clones" / "palace-bot-login_a"
    git = ["git", "-C", clone, "-c", "user.name=A", "-c", "user.email=a@example.org"]
    environment = os.environ | {"GIT_COMMITTER_DATE": "2027-03-02T00:30:00+01:00"}
    for command in (["init"], ["commit", "--allow-empty", "--no-gpg-sign", "-m", "Bot"]):
        subprocess.run([*git, *command], env=environment, check=True, capture_output=True)
    result = import_from(tmp_path / "clones", tmp_path, due="2027-03-01 23:00 UTC")
    assert result.column("submitted") == {"login_a": "2027-03-01T23:30:00+00:00", "login_b": None}
    assert result.column("late") == {"login_a": True, "login_b": False}
    assert "no time for 1" in result.said
