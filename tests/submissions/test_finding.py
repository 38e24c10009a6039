import fcntl
import hashlib
import os
import pickle
import shutil
import unicodedata
import zlib
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from arena.cluster.tasks import pack, unpack
from arena.errors import HostError, UsageError
from arena.submissions import find_submissions, read_submission, renamed, require_distinct_names
from tests.submissions.handins import LANGUAGES, SAYS_OK, read, tarred, write, zipped

BOT = {"main.py": "import helper\nprint(1)\n", "helper.py": "x = 1\n", "data/table.bin": b"\r\n\0"}


def names(folder):
    return [bot.name for bot in find_submissions(folder, LANGUAGES.suffixes)]


def test_each_entry_is_a_bot_named_by_its_stem_or_manifest(tmp_path):
    entries = {
        "b.PY": "",
        "a.tar.gz": tarred(BOT),
        "c.v2": BOT,
        "d.ZIP": zipped(BOT),
        unicodedata.normalize("NFD", "zoë k.js"): "",
        "hand-in 17": BOT | {"bot.toml": 'name = "e"\nauthor = "team 4"'},
    }
    bots = find_submissions(write(tmp_path, entries), LANGUAGES.suffixes)
    assert [bot.name for bot in bots] == ["a", "b", "c.v2", "d", "e", "zoë k"]
    assert [bot.author for bot in bots] == [None, None, None, None, "team 4", None]
    assert bots[4].source == tmp_path / "hand-in 17"


def test_clutter_is_skipped_but_a_mistaken_hand_in_is_listed(tmp_path):
    skipped = ["README.md", "README", "Thumbs.db", ".x.py", "_x.py", "marks.csv", "a.py~", "a.txt"]
    write(tmp_path, dict.fromkeys([*skipped, "ann.pdf", "bob.py.txt", "readme.py"], "text"))
    assert names(tmp_path) == ["ann", "bob.py", "readme"]


def test_names_that_could_steer_a_terminal_are_spelled_out(tmp_path):
    write(tmp_path, {"a\x1b[2J.py": "", os.fsdecode(b"caf\xe9.py"): ""})
    assert names(tmp_path) == ["a\\x1b[2J", "café"]


@pytest.mark.parametrize(
    "entries",
    [
        {"greedy.py": "", "Greedy.java": ""},
        {"é.py": "", unicodedata.normalize("NFD", "É.js"): ""},
    ],
)
def test_two_bots_of_one_name_are_refused_naming_both(tmp_path, entries):
    with pytest.raises(UsageError, match="Two bots are named") as refusal:
        names(write(tmp_path, entries))
    assert all(entry in str(refusal.value) for entry in entries)


def test_a_folder_without_bots_is_refused(tmp_path):
    readme = write(tmp_path / "README.md", "")
    for folder, words in [(tmp_path / "x", "no folder"), (tmp_path, "no bots"), (readme, "a file")]:
        with pytest.raises(UsageError, match=words):
            names(folder)
    with pytest.raises(UsageError, match="no file or folder"):
        read_submission(tmp_path / "x")


def test_a_broken_entry_is_listed_and_stops_nobody(tmp_path):
    write(tmp_path, {"good.py": "", "empty": {}, "cut.zip": zipped(BOT)[:40], "r.rar": "Rar!"})
    os.mkfifo(tmp_path / "pipe.py")
    problems = {bot.name: bot.problem for bot in find_submissions(tmp_path, LANGUAGES.suffixes)}
    assert problems.pop("good") is None
    expected = {"empty": "no files", "cut": "damaged", "r": "RAR", "pipe": "neither a file"}
    for name, words in expected.items():
        assert words in problems[name]
        assert str(tmp_path) not in problems[name]


def test_reading_waits_for_a_submit_to_finish(tmp_path):
    descriptor = os.open(write(tmp_path / "bots", {"old.py": ""}), os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(names, tmp_path / "bots")
        wait([reading], timeout=0.2)
        (tmp_path / "bots/old.py").rename(tmp_path / "bots/new.py")
        os.close(descriptor)
        assert reading.result() == ["new"]


def test_the_version_depends_on_content_alone(tmp_path):
    litter = {".git/HEAD": "x", "__pycache__/a.pyc": "x", "data/.DS_Store": "x", "._main.py": "x"}
    litter |= {"env/pyvenv.cfg": "", "env/lib/a.py": ""}
    wrapped = {f"week 3/bot/{path}": text for path, text in (BOT | litter).items()}
    forms = {
        "littered": BOT | litter,
        "windows": BOT | {"main.py": "\ufeffimport helper\r\nprint(1)\r\n"},
        "utf-16": BOT | {"helper.py": "x = 1\r\n".encode("utf-16")},
        "wrapped": wrapped,
        "a.zip": zipped(wrapped | {"__MACOSX/bot/._main.py": "x", "report.pdf": "x"}),
        "b.zip": zipped({path.replace("/", "\\"): text for path, text in wrapped.items()}),
        "c.zip": zipped({"upload/comments.txt": "x", "upload/bot.tgz": tarred(wrapped)}),
        "renamed.zip": tarred(BOT),
        "d.tar": tarred({f"./{path}": text for path, text in BOT.items()}, ""),
        "e.tar.bz2": tarred(BOT, "bz2"),
        "f.tar.xz": tarred(BOT, "xz"),
    }
    plain = read(write(tmp_path / "plain", BOT))
    for name, content in forms.items():
        for _ in ("unpacked", "remembered"):
            bot = read(write(tmp_path / name, content, mode=0o755))
            assert (bot.version, bot.files) == (plain.version, plain.files), name
    assert (plain.snapshot / "data/table.bin").read_bytes() == b"\r\n\0"


def test_the_version_never_changes_between_releases(tmp_path):
    """Stored games count only while their bots' versions match."""
    expected = hashlib.sha256(b"a.py\x002\x001\nb/c\x000\x00").hexdigest()
    assert read(write(tmp_path / "bot", {"a.py": "1\n", "b/c": ""})).version == expected


def test_any_change_is_a_new_version(tmp_path):
    changed = [BOT, BOT | {"helper.py": "x = 2\n"}, BOT | {"more": ""}, {"a": "bc"}, {"ab": "c"}]
    versions = {read(write(tmp_path / str(i), bot)).version for i, bot in enumerate(changed)}
    assert len(versions) == len(changed)


def test_an_edit_after_reading_does_not_reach_the_snapshot(tmp_path):
    bot = read(write(tmp_path / "bot.py", "before"))
    write(tmp_path / "bot.py", "after")
    assert bot.read_files() == {"bot.py": b"before"}


def test_a_manifest_is_found_beside_a_cover_note(tmp_path):
    files = {"Ann Lee.txt": "x", "code/bot.toml": 'name = "ann"', "code/main.py": ""}
    assert read(write(tmp_path / "upload.zip", zipped(files))).name == "ann"


@pytest.mark.parametrize("target", ["../secret", "{secret}", "inner/../../secret", ".."])
def test_a_link_cannot_pull_in_an_outside_file(tmp_path, target):
    secret = write(tmp_path / "secret", "canary")
    folder = write(tmp_path / "bot", {"main.py": "", "inner/x": ""})
    (folder / "data").symlink_to(target.format(secret=secret))
    bot = read(folder)
    assert "data is a link that leads outside" in bot.problem
    assert bot.files == ()


def test_a_link_in_the_bots_folder_is_followed_only_when_named(tmp_path):
    write(tmp_path, {"elsewhere.py": SAYS_OK["py"], "bots": {}})
    (link := tmp_path / "bots/bot.py").symlink_to("../elsewhere.py")
    (listed,) = find_submissions(tmp_path / "bots", LANGUAGES.suffixes)
    assert "is a link" in listed.problem
    assert read(link).read_files() == {"bot.py": SAYS_OK["py"].encode()}


def test_links_within_a_submission_become_copies(tmp_path):
    folder = write(tmp_path / "bot", {"main.py": "1", "lib/a": "2"})
    links = {"b": "lib/a", "c": "b", "d": "lib", "e": folder / "main.py", "loop": "loop", "up": "."}
    for name, target in (links | {"gone": "nothing"}).items():
        (folder / name).symlink_to(target)
    expected = {"main.py": b"1", "e": b"1"} | dict.fromkeys(["lib/a", "b", "c", "d/a"], b"2")
    assert read(folder).read_files() == expected


def test_a_submission_travels_to_a_machine_with_another_cache(tmp_path, monkeypatch):
    bot = read(write(tmp_path / "zoë", BOT | {"bot.toml": 'author = "é"\nrun = "./main.py -x"'}))
    parcel = pack(pickle.loads(pickle.dumps(bot)))
    shutil.rmtree(tmp_path / "zoë")
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "worker"))
    arrived = unpack(parcel)
    assert vars(arrived) == vars(bot) | {"source": arrived.source}
    assert (arrived.snapshot / "helper.py").is_relative_to(tmp_path / "worker")
    assert read(arrived.snapshot).version == bot.version


def test_a_damaged_parcel_is_the_hosts_fault(tmp_path):
    parcel = pack(read(write(tmp_path / "bot", BOT)))
    altered = zlib.compress(zlib.decompress(parcel).replace(b"x = 1", b"x = 2"))
    for data in (parcel[:-9], altered):
        with pytest.raises(HostError, match="damaged"):
            unpack(data)


def test_a_bot_can_be_given_another_name(tmp_path):
    bot = read(write(tmp_path / "a.py", "pass"))
    zoe = renamed(bot, " Zoe\u0308 \t two ")
    assert (zoe.name, zoe.version) == ("Zoë two", bot.version)
    require_distinct_names([bot, zoe])
    for twins in ([bot, bot], [zoe, renamed(bot, "ZOË TWO")]):
        with pytest.raises(UsageError, match="Two bots are named"):
            require_distinct_names(twins)
    for name, words in [(" ", "is empty"), ("x" * 101, "over 100 characters"), (4, "must be text")]:
        with pytest.raises(UsageError, match=words):
            renamed(bot, name)
