"""The attempt that counts follows from the downloads and the settings, and from nothing else."""

import io
import itertools
import os
import shutil
import zipfile
from pathlib import Path

import pytest

from arena.classroom.attempts import bring_up_to_date, late_policy, out_of_date
from arena.classroom.lateness import LatePolicy
from arena.errors import ArenaError, UsageError
from arena.settings import load_settings
from arena.submissions.register import REGISTER, read_register
from arena.submissions.unpacking import write_tree
from tests.classroom.downloads import files_of, gradescope_metadata, import_files, worksheet

DUE = "2027-03-01 23:59"


def download(system, day):
    """Student A's attempt of that day in March, and the worksheet that goes with it."""
    path = {
        "canvas": f"astudent_{'LATE_' * (day > 1)}1001_5000{day}_bot.py",
        "moodle": "Student A_701_assignsubmission_file/bot.py",
        "blackboard": f"Palace_a_attempt_2027-03-0{day}-10-00-00_bot.py",
        "brightspace": f"9001-555 - Student A - Mar {day}, 2027 1000 AM/bot.py",
        "gradescope": f"submission_{day}/bot.py",
    }[system]
    files = {path: b"# day %d\n" % day}
    if system == "gradescope":
        submission = f"2027-03-0{day} 10:00:00 Z", [("Student A", "1", "a@example.org")]
        files["submission_metadata.yml"] = gradescope_metadata({day: submission})
    return files, worksheet(f"{day} March 2027, 10:00") if system == "moodle" else None


def hand_in(folder, system, *days):
    for day in days:
        files, roster = download(system, day)
        result = import_files(folder, files, roster=roster)
    return result


def in_place(folder):
    """The day of the one bot's files, that of its record, and whether it is late."""
    (bot,) = read_register(folder / "bots").bots
    assert bot.owner.endswith(", late)") == bot.late
    day = int(files_of(folder, bot.name)["bot.py"].split()[-1])
    return day, bot.submitted and int(bot.submitted[8:10]), bot.late


def update(bots, policy):
    return [one.bot.name for one in bring_up_to_date(bots, policy) if one.differs]


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


@pytest.mark.parametrize("days", [(1, 2, 5), (5, 2, 1), (2, 5, 1, 2)])
@pytest.mark.parametrize("system", ["moodle", "blackboard", "brightspace", "gradescope"])
@pytest.mark.not_quick
def test_the_policy_chooses_among_all_attempts_in_any_order(tmp_path, system, days):
    hand_in(tmp_path, system, *days)
    bots, (name,) = tmp_path / "bots", [bot.name for bot in read_register(tmp_path / "bots").bots]
    assert in_place(tmp_path) == (5, 5, False)
    own = {"moodle": "701", "blackboard": "a", "brightspace": "9001", "gradescope": "1"}[system]
    for policy, expected in [
        (LatePolicy(DUE, days=0), (1, 1, False)),
        (LatePolicy(DUE, days=3), (2, 2, True)),
        (LatePolicy(DUE, days=0, extensions={own: "2027-03-06"}), (5, 5, False)),
        (LatePolicy(DUE, days=0), (1, 1, False)),
        (LatePolicy("2027-02-01", days=0), (5, 5, True)),
    ]:
        before = snapshot(bots)
        assert [*out_of_date(bots, policy)] == [name]
        assert snapshot(bots) == before
        assert update(bots, policy) == [name]
        assert in_place(tmp_path) == expected
        before = snapshot(bots)
        assert [*out_of_date(bots, policy)] == update(bots, policy) == []
        assert snapshot(bots) == before


def test_one_download_with_several_attempts_and_a_last_day(tmp_path):
    (tmp_path / "arena.toml").write_text(f'due = "{DUE}"\n[grading]\nlate_days = 1')
    files = {p: data for day in (1, 2, 5) for p, data in download("blackboard", day)[0].items()}
    first, last = import_files(tmp_path, files).skipped.values()
    assert "later attempt, of 2027-03-02" in first
    assert "last day" in last
    assert in_place(tmp_path) == (2, 2, True)


@pytest.mark.parametrize("days", [(1, 5), (5, 1), (1, 5, 1)])
def test_canvas_goes_by_its_attachment_ids_and_ignores_nothing(tmp_path, days):
    hand_in(tmp_path, "canvas", *days)
    assert update(tmp_path / "bots", LatePolicy(DUE, days=0)) == []
    assert in_place(tmp_path) == (5, None, True)


@pytest.mark.parametrize(
    "pairs", [[(1, 1), (2, 2), (1, 2)], [(1, 1), (2, 1), (2, 2)], [(1, 2), (2, 2), (1, 1), (2, 1)]]
)
def test_a_worksheet_that_is_older_or_newer_than_its_download(tmp_path, pairs):
    for files, sheet in pairs:
        import_files(tmp_path, download("moodle", files)[0], roster=download("moodle", sheet)[1])
    assert in_place(tmp_path) == (2, 2, False)
    update(tmp_path / "bots", LatePolicy(DUE, days=0))
    assert in_place(tmp_path) == (1, 1, False)


def test_earlier_files_that_are_handed_in_again_count_from_then(tmp_path):
    hand_in(tmp_path, "moodle", 1, 2)
    for _ in range(2):
        import_files(tmp_path, download("moodle", 1)[0], roster=download("moodle", 5)[1])
        assert in_place(tmp_path) == (1, 5, False)
        hand_in(tmp_path, "moodle", 2, 1)
        assert in_place(tmp_path) == (1, 5, False)
    update(tmp_path / "bots", LatePolicy(DUE, days=1))
    assert in_place(tmp_path) == (2, 2, True)


def test_with_no_times_the_date_of_the_zip_decides(tmp_path):
    for day in (2, 1):
        with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
            for path, content in download("moodle", day)[0].items():
                archive.writestr(zipfile.ZipInfo(path, (2027, 3, day, 12, 0, 0)), content)
        result = import_files(tmp_path, data.getvalue())
    assert result.column("change") == {"student-a": "kept"}
    assert in_place(tmp_path) == (2, None, False)


def test_an_edit_stays_and_a_newer_hand_in_waits(tmp_path):
    bots, policy = tmp_path / "bots", LatePolicy(DUE)
    hand_in(tmp_path, "brightspace", 1)
    (bots / "student-a/bot.py").write_text("# mended 9")
    assert [*out_of_date(bots, policy)] == []
    assert "Move it" in hand_in(tmp_path, "brightspace", 2).said
    assert update(bots, policy) == []
    assert ([*out_of_date(bots, policy)], in_place(tmp_path)) == (["student-a"], (9, 1, False))
    (bots / "student-a").rename(tmp_path / "mended")
    assert update(bots, policy) == ["student-a"]
    assert in_place(tmp_path) == (2, 2, True)


def test_kept_attempts_that_were_deleted_are_asked_for(tmp_path):
    hand_in(tmp_path, "brightspace", 1, 2)
    shutil.rmtree(tmp_path / "bots/_attempts")
    with pytest.raises(ArenaError, match="Import the download that has it again"):
        update(tmp_path / "bots", LatePolicy(DUE, days=0))
    hand_in(tmp_path, "brightspace", 1)
    update(tmp_path / "bots", LatePolicy(DUE, days=0))
    assert in_place(tmp_path) == (1, 1, False)


def test_the_flag_is_the_deadline_until_the_files_is_changed(tmp_path):
    def in_force(written):
        (tmp_path / "arena.toml").write_text(f'due = "{written}"')
        policy = late_policy(load_settings({}, tmp_path / "bots"), read_register(tmp_path / "bots"))
        update(tmp_path / "bots", policy)
        return policy.due

    files = download("brightspace", 2)[0]
    assert in_force(DUE) == DUE
    import_files(tmp_path, files, due="2027-03-03")
    import_files(tmp_path, files)
    assert (in_force(DUE), in_place(tmp_path)) == ("2027-03-03", (2, 2, False))
    assert (in_force("2027-02-01"), in_place(tmp_path)) == ("2027-02-01", (2, 2, True))
    assert in_force(DUE) == DUE
    import_files(tmp_path, files, due="2027-03-03")
    import_files(tmp_path, files, due=DUE)
    assert in_force(DUE) == DUE


@pytest.mark.not_quick
def test_an_import_that_is_cut_short_at_any_write_is_mended_by_the_next(tmp_path, monkeypatch):
    def version(number):
        return {f"s{n}_100{n}_50{number}{n}_bot.py": b"# %d %d" % (n, number) for n in (1, 2)}

    def failing(original):
        def call(*args, **keywords):
            if next(calls) >= last:  # and so does all tidying up, as after a kill
                raise OSError(28, "No space left on device")
            return original(*args, **keywords)

        return call

    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    for last in itertools.count():
        (folder := tmp_path / str(last)).mkdir()
        import_files(folder, dict([next(iter(version(1).items()))]))
        calls = itertools.count()
        with monkeypatch.context() as patch:
            for name in ("mkdir", "rename", "replace", "unlink", "rmdir", "fsync"):
                patch.setattr(os, name, failing(getattr(os, name)))
            try:
                import_files(folder, version(2))
                break
            except OSError:
                pass
        stale = out_of_date(folder / "bots", LatePolicy())
        for bot in read_register(folder / "bots").bots:
            assert bot.name in stale or files_of(folder, bot.name)
        assert "kept" not in import_files(folder, version(3)).column("change").values()
        assert [files_of(folder, f"s{n}")["bot.py"] for n in (1, 2)] == [b"# 1 3", b"# 2 3"]
    assert last > 20
    assert not os.listdir(temporary)


def test_a_register_of_the_first_release_opens_whole(tmp_path):
    bots = tmp_path / "bots"
    sources = {"team1": b"team", "cstudent": b"c", "student-d": b"d", "student-f": b"e"}
    write_tree({f"{name}/bot.py": b"# %s\n" % text for name, text in sources.items()}, bots)
    shutil.copy(Path(__file__).with_name("first_register.json"), bots / REGISTER)
    old, before = read_register(bots), snapshot(bots)
    policy = late_policy(load_settings({}, bots), old)
    assert policy.due == DUE
    assert [*out_of_date(bots, policy)] == update(bots, policy) == []
    assert snapshot(bots) == before

    later = {"9004-555 - Student D - Mar 5, 2027 1000 AM/bot.py": b"# later\n"}
    assert import_files(tmp_path, later).column("change") == {"student-d": "updated"}
    assert [bot.owner for bot in read_register(bots).bots] == [bot.owner for bot in old.bots]
    assert update(bots, LatePolicy(DUE, days=1)) == ["student-d"]
    assert files_of(tmp_path, "student-d") == {"bot.py": b"# d\n"}
    result = import_files(tmp_path, {"team1_1001_50009_bot.py": b"# again\n"})
    assert (result.ids, result.column("change")) == (
        {"team1": ["1001", "1002"]},
        {"team1": "updated"},
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("HW1_{}_attempt_2027-03-01-10-00-00_a.py", "HW2_{}_attempt_2027-04-01-10-00-00_a.py"),
        ("HW_{}_attempt_2027-03-01-10-00-00_a.py", "HW_2_{}_attempt_2027-04-01-10-00-00_a.py"),
        ("{0}-555 - S {0} - Mar 1, 2027 100 PM/a.py", "{0}-556 - S {0} - Apr 1, 2027 100 PM/a.py"),
        ("palace-{}/a.py", "palace-two-{}/a.py"),
        ("s{0}_question_70_5{0}_a.py", "s{0}_question_71_6{0}_a.py"),
        ("S {0}_1{0}_assignsubmission_file/a.py", "S {0}_2{0}_assignsubmission_file/a.py"),
    ],
)
def test_another_assignments_download_is_refused_and_changes_nothing(tmp_path, first, second):
    for content in (b"# one", b"# all hand in again"):
        import_files(tmp_path, {first.format(n): content for n in (11, 22)})
    import_files(tmp_path, {first.format(33): b"# alone"})
    before = snapshot(tmp_path / "bots")
    with pytest.raises(UsageError, match=r"(?s)another assignment.*--class \.\./hw2 --like \."):
        import_files(tmp_path, {second.format(n): b"# two" for n in (11, 22)})
    assert snapshot(tmp_path / "bots") == before


def test_an_assignment_that_was_renamed_is_known_by_its_attempts(tmp_path):
    for name in ("Old", "New"):
        result = import_files(tmp_path, {f"{name}_a_attempt_2027-03-01-10-00-00_a.py": b"# 1"})
    assert result.column("change") == {"a": "unchanged"}
