"""Archives that are not what they seem: a whole class, names in a code page, one huge file."""

import pytest

from arena.submissions import tree
from tests.submissions.handins import read, tarred, write, zipped

BOT = 'import sys\nfor line in sys.stdin: print({"id": 0, "move": 0})'
PACKED = zipped({"main.py": BOT})
STAMP = "attempt_2026-01-02-03-04-05"
CLASSES = {
    "Canvas": {"leeann_12_901_bot.py": BOT, "roybo_LATE_13_902_bot.zip": PACKED},
    "Canvas, anonymous": {"anon_a1_901_bot.py": BOT, "LATE_anon_b2_902_x.c": ""},
    "Moodle": {f"{who}_assignsubmission_file/main.py": BOT for who in ("Ann Lee_7", "Bo Roy_8")},
    "Moodle, flat": {f"{who}_assignsubmission_file_x.kt": "" for who in ("Ann_7", "Bo_8")},
    "Blackboard": {f"HW_{who}_{STAMP}{end}": "" for who in "ab" for end in (".txt", "_main.py")},
    "Brightspace": {f"{n}-77 - Ann - Sep 7, 2018 237 PM/x.py": BOT for n in (1, 2)}
    | {"index.html": ""},
    "Gradescope": {f"assignment_1_export/submission_{n}/x.py": BOT for n in (1, 2)}
    | {"assignment_1_export/submission_metadata.yml": ""},
    "folders": {"class/ann/x.py": BOT, "class/bo/src/main.c": "", "class/cy/bot.zip": PACKED},
    "archives": {"ann.zip": PACKED, "bo.zip": PACKED, "marks.csv": ""},
    "both": {"ann.zip": PACKED, "bo/x.py": BOT, "cy/y.py": BOT},
}
PROJECTS = {
    "opponents": {"x.py": BOT, "a/main.py": BOT, "b/main.py": BOT, "c/main.py": BOT},
    "usual folders": {"src/main.py": BOT, "greedy/main.py": BOT, "random/main.py": BOT},
    "own folder": {"ann/main.py": BOT, "greedy/main.py": BOT, "random/main.py": BOT},
    "packages": {"cli/main.py": BOT, "cards/deck.py": "", "search/tree.py": "", "net/io.py": ""},
    "project file": {"go.mod": "", "a/main.go": "", "b/main.go": "", "c/main.go": ""},
    "numbered data": {"main.py": BOT, "net_1_2_a.bin": "", "old_3_4_b.bin": ""},
    "numbered tries": {"submission_1.py": BOT, "submission_2.py": BOT},
    "numbered folders": {"run_1_2_a/main.py": BOT, "old_3_4_b/cards.py": ""},
    "backups": {"code/main.py": BOT, "week1.zip": PACKED, "week2.zip": PACKED},
    "one student's files": {"leeann_12_901_main.py": BOT, "leeann_12_902_cards.py": ""},
}


@pytest.mark.parametrize("files", CLASSES.values(), ids=CLASSES)
def test_a_whole_class_is_refused(tmp_path, files):
    for path in (write(tmp_path / "all.zip", zipped(files)), write(tmp_path / "all", files)):
        assert "whole class" in read(path).problem
        assert "arena import" in read(path).problem


@pytest.mark.parametrize("files", PROJECTS.values(), ids=PROJECTS)
def test_a_project_is_not_taken_for_a_class(tmp_path, files):
    assert read(write(tmp_path / "ann.zip", zipped(files))).problem is None


def legacy_zip(name, code_page, source):
    """zipfile would mark any name that is not ASCII as UTF-8, so the bytes are put in after."""
    raw = name.encode(code_page)
    return zipped({"main.py": source, "Q" * len(raw): "1"}).replace(b"Q" * len(raw), raw)


@pytest.mark.parametrize(
    ("name", "code_page"),
    [
        ("données.txt", "cp437"),
        ("données.txt", "cp1252"),
        ("højde/vægte.txt", "cp850"),
        ("wagi_ł.txt", "cp852"),
        ("веса.txt", "cp866"),
        ("权重.txt", "gbk"),
        ("表示.txt", "cp932"),  # which has a byte that is a backslash in ASCII
        ("가중치.txt", "cp949"),
    ],
)
def test_an_old_zips_names_are_read_as_its_source_spells_them(tmp_path, name, code_page):
    source = f"open({name!r})"
    bot = read(write(tmp_path / "a.zip", legacy_zip(name, code_page, source)))
    assert bot.version == read(write(tmp_path / "a", {"main.py": source, name: "1"})).version


def test_a_name_that_no_source_uses_keeps_its_old_reading_and_hash(tmp_path):
    bot = read(write(tmp_path / "a.zip", legacy_zip("веса.txt", "cp866", "pass")))
    assert bot.files == ("main.py", "веса.txt".encode("cp866").decode("cp437"))


@pytest.mark.parametrize("pack", [dict, zipped, tarred])
def test_the_file_that_makes_it_too_big_is_named(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(tree, "MAX_BYTES", 1 << 20)
    files = {"main.py": "", "logs/games.db": bytes(1 << 20), "small.bin": "1"}
    path = write(tmp_path / ("a" if pack is dict else "a.zip"), pack(files))
    assert "its largest file is logs/games.db" in read(path).problem


def test_the_folder_with_too_many_files_is_named(tmp_path):
    files = {f"web/node_modules/{n % 9}/{n}": "" for n in range(tree.MAX_FILES)} | {"x.js": ""}
    assert "in web/node_modules." in read(write(tmp_path / "a.zip", zipped(files))).problem
