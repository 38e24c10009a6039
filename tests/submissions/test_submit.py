"""`arena submit`: what it installs, what it keeps, and what it leaves alone."""

import errno
import itertools
import json
import os
import shutil
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from arena.builds import load_languages
from arena.errors import ArenaError
from arena.submissions import find_submissions, read_submission, swap
from arena.submissions.install import install, private_copy
from tests.support import ROOT, arena, slow

ZOO = ROOT / "tests" / "referee" / "zoo"
GOOD = (ZOO / "steady.py").read_text()
LANGUAGES = load_languages()


def hand_in_as(path, mark="", manifest=None):
    """A good bot as a source file, a zip or a folder, as `path` suggests."""
    files = {"main.py": f"{GOOD}# {mark}\n"} | ({"bot.toml": manifest} if manifest else {})
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".py":
        path.write_text(files["main.py"])
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, text in files.items():
                archive.writestr(f"wrapper/{name}", text)
    else:
        path.mkdir()
        for name, text in files.items():
            (path / name).write_text(text)
    return path


def put(source, bots):
    """The install without the check."""
    with private_copy(read_submission(source), LANGUAGES.suffixes) as bot:
        return install(bot, bots, LANGUAGES.suffixes)


def by_ada(name):
    return f'name = "{name}"\nauthor = "Ada"'


def version(path):
    return read_submission(path).version


def playing(bots):
    return {bot.name: bot.version for bot in find_submissions(bots, LANGUAGES.suffixes)}


def kept(bots):
    return [version(path) for path in sorted(bots.glob("_replaced/*/*/*"))]


def contents(folder):
    return {p: (p.is_file() and p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*")}


def test_a_good_bot_is_installed_byte_for_byte(tmp_path):
    source = tmp_path / "Zoë's bot.py"
    source.write_bytes(b"\xef\xbb\xbf" + GOOD.replace("\n", "\r\n").encode())
    done = arena("submit", source.name, "--to", "bots", cwd=tmp_path)
    assert "Installed Zoë's bot as bots/Zoë's bot.py" in done.stdout
    assert [path.read_bytes() for path in (tmp_path / "bots").iterdir()] == [source.read_bytes()]


def test_a_failed_check_changes_nothing(tmp_path):
    hand_in_as(tmp_path / "club" / "bots" / "mine.py")
    (tmp_path / "club" / "arena.toml").write_text("memory = 1\n")
    hand_in_as(tmp_path / "mine.py", "new")
    before = contents(tmp_path)
    done = arena("submit", "mine.py", "--to", "club/bots", cwd=tmp_path, status=1)
    assert "held over 1 MiB of memory" in done.stdout
    assert "Nothing was submitted" in done.stderr
    assert contents(tmp_path) == before


def test_an_unreadable_archive_does_not_even_make_the_folder(tmp_path):
    (tmp_path / "mine.zip").write_bytes(b"not a zip")
    assert "unreadable" in arena("submit", "mine.zip", "--to", "b", cwd=tmp_path, status=1).stdout
    assert not (tmp_path / "b").exists()


@pytest.mark.parametrize(
    ("source", "bots", "words"),
    [
        ("_mine.py", "bots", "would skip _mine.py"),
        ("mine.py", "mine.py", "is not a folder"),
        ("mine.py", "no/such", "There is no folder no"),
        ("mine", "mine/bots", "is inside mine"),
    ],
)
def test_wrong_usage(tmp_path, source, bots, words):
    hand_in_as(tmp_path / source)
    before = contents(tmp_path)
    assert words in arena("submit", source, "--to", bots, cwd=tmp_path, status=2).stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize("can_exchange", [True, False])
def test_every_replaced_version_is_kept_where_a_tournament_skips_it(
    tmp_path, monkeypatch, can_exchange
):
    if not can_exchange:
        monkeypatch.setattr(swap, "_exchange", lambda *_: False)
    bots, versions = tmp_path / "bots", []
    notes = hand_in_as(bots / "rival.py").with_name("mine.md")
    notes.write_text("The organiser's notes")
    for number, name in enumerate(["mine.py", "mine.py", "mine", "mine", "mine.zip", "MINE.PY"]):
        source = hand_in_as(tmp_path / str(number) / name, number)
        put(source, bots)
        assert sorted(kept(bots)) == sorted(versions)
        versions.append(version(source))
        assert playing(bots) == {source.stem: versions[-1], "rival": version(bots / "rival.py")}
    assert {path.name for path in bots.iterdir()} == {"_replaced", "MINE.PY", "mine.md", "rival.py"}


def test_the_same_version_again_changes_nothing(tmp_path):
    source = hand_in_as(tmp_path / "mine")
    put(source, tmp_path / "bots")
    before = contents(tmp_path)
    assert not put(source, tmp_path / "bots").changed
    assert contents(tmp_path) == before


def test_the_manifest_names_the_entry(tmp_path):
    bots, names = tmp_path / "bots", ["ada", "../up", "_quiet"]
    for number, name in enumerate(names):
        put(hand_in_as(tmp_path / str(number) / "submission.zip", "", by_ada(name)), bots)
    assert set(playing(bots)) == set(names)
    assert (bots / "ada.zip").is_file()
    replaced = put(hand_in_as(tmp_path / "second try", "", by_ada("Ada")), bots).replaced
    assert [bot.source.name for bot in replaced] == ["ada.zip"]


def test_another_bot_in_an_entry_of_that_name_is_not_replaced(tmp_path):
    hand_in_as(tmp_path / "bots" / "mine", "", 'name = "theirs"')
    with pytest.raises(ArenaError, match="is already there, and is not mine"):
        put(hand_in_as(tmp_path / "mine"), tmp_path / "bots")
    assert set(playing(tmp_path / "bots")) == {"theirs"}


@pytest.mark.parametrize("name", ["mine.py", "mine"])
def test_an_edit_during_the_check_is_not_installed(tmp_path, name):
    source = hand_in_as(tmp_path / name)
    checked = version(source)
    with private_copy(read_submission(source), LANGUAGES.suffixes) as bot:
        shutil.copy(ZOO / "spins.py", source / "main.py" if source.is_dir() else source)
        install(bot, tmp_path / "bots", LANGUAGES.suffixes)
    assert playing(tmp_path / "bots") == {"mine": checked}


def test_a_failure_half_way_puts_the_old_version_back(tmp_path, monkeypatch):
    bots = hand_in_as(tmp_path / "bots" / "mine.py").parent
    before, rename = playing(bots), Path.rename

    def failing(path, target):
        if target == bots / "mine":
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(OSError, match="No space"):
        put(hand_in_as(tmp_path / "mine", "new"), bots)
    assert (playing(bots), kept(bots)) == (before, [])


def test_submits_at_the_same_time_lose_nothing(tmp_path):
    forms = ["mine.py", "mine", "mine.zip"] * 8
    sources = [hand_in_as(tmp_path / str(n) / name, n) for n, name in enumerate(forms)]
    bots = tmp_path / "bots"
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda source: put(source, bots), sources))
    assert sorted([*playing(bots).values(), *kept(bots)]) == sorted(map(version, sources))


def put_but_die(source, bots, step):
    """Ends as after `kill -9`, just before that change to the disk. Returns whether it did."""
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (0, 9)
        return status == 9
    steps = itertools.count()

    def die(event, _):
        changes = ("os.rename", "os.mkdir", "os.rmdir", "os.remove", "ctypes.dlsym")
        if event in changes and next(steps) == step:
            os._exit(9)

    try:
        with private_copy(read_submission(source), LANGUAGES.suffixes) as bot:
            sys.addaudithook(die)
            install(bot, bots, LANGUAGES.suffixes)
            os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.parametrize("can_exchange", [True, False])
@pytest.mark.parametrize(
    ("old", "new"),
    [("mine.py", "mine"), slow("mine", "mine.zip"), ("mine", "mine"), slow("mine.py", "mine.py")],
)
def test_a_kill_at_any_step_leaves_one_version(tmp_path, monkeypatch, old, new, can_exchange):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    if not can_exchange:
        monkeypatch.setattr(swap, "_exchange", lambda *_: False)
    source, seen = hand_in_as(tmp_path / new, "new"), set()
    for step in itertools.count():
        bots = tmp_path / str(step)
        before = version(hand_in_as(bots / old, "old"))
        if not put_but_die(source, bots, step):
            break
        assert not can_exchange or [*bots.glob("mine*")]
        ((name, found),) = playing(bots).items()
        seen.add((name, found))
        put(source, bots)
        assert playing(bots) == {"mine": version(source)}
        assert before in kept(bots)
    assert seen == {("mine", before), ("mine", version(source))}


def test_a_plan_that_leads_out_of_the_folder_moves_nothing(tmp_path):
    bots = hand_in_as(tmp_path / "bots" / "mine.py").parent
    (tmp_path / "secret.py").write_text("secret")
    (bots / ".incoming").mkdir()
    plan = {"new": "absent", "old": ["secret.py"], "backup": ".."}
    (bots / ".incoming" / ".plan").write_text(json.dumps(plan))
    assert set(playing(bots)) == {"mine"}
