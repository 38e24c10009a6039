import gzip
import stat
import tarfile
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.submissions.archives import read_archive
from arena.submissions.tree import MAX_BYTES, MAX_DEPTH, MAX_FILES, Unreadable
from arena.submissions.unpacking import MAX_NESTED_ARCHIVES
from tests.submissions.handins import read, tarred, write, zipped

BOT = {"main.py": "print(1)\n" * 20, "lib/hélper.py": "x = 1\n"}


def symlink(target):
    return {"type": tarfile.SYMTYPE, "linkname": target}


def zip_link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def tar_header(name, size, kind=tarfile.REGTYPE):
    info = tarfile.TarInfo(name)
    info.size, info.type = size, kind
    return info.tobuf(tarfile.GNU_FORMAT)


ESCAPES = {
    "zip parent": lambda outside: zipped({"../../canary": "x"}),
    "zip absolute": lambda outside: zipped({str(outside): "x"}),
    "zip backslashes": lambda outside: zipped({"a\\..\\..\\canary": "x"}),
    "zip drive": lambda outside: zipped({"C:\\canary": "x"}),
    "zip link": lambda outside: zipped({zip_link("main.py"): str(outside)}),
    "tar parent": lambda outside: tarred({"a/../../canary": "x"}),
    "tar absolute": lambda outside: tarred({str(outside): "x"}),
    "tar link": lambda outside: tarred({"a/main.py": symlink("../../canary")}),
    "tar through link": lambda outside: tarred(
        {"a": symlink(str(outside.parent)), "a/canary": "x"}
    ),
    "tar hard link": lambda outside: tarred(
        {"main.py": {"type": tarfile.LNKTYPE, "linkname": str(outside)}}
    ),
}


@pytest.mark.parametrize("escape", ESCAPES)
def test_an_archive_can_neither_write_nor_link_outside(tmp_path, escape):
    canary = write(tmp_path / "canary", "untouched")
    bot = read(write(tmp_path / "bot.zip", ESCAPES[escape](canary)))
    assert "outside the submission" in bot.problem
    assert (bot.files, canary.read_text()) == ((), "untouched")


def test_links_inside_an_archive_become_copies_and_devices_are_dropped():
    members = {
        "lib/a": "1",
        "lib/b": symlink("a"),
        "c": {"type": tarfile.LNKTYPE, "linkname": "lib/a"},
        "pipe": {"type": tarfile.FIFOTYPE},
    }
    assert read_archive("x", tarred(members)) == dict.fromkeys(["lib/a", "lib/b", "c"], b"1")
    assert read_archive("x", zipped({"a": "1", zip_link("b"): "a"})) == {"a": b"1", "b": b"1"}


def test_accents_survive_zips_that_do_not_declare_utf_8():
    data = zipped({"caf12.py": "", "zo3.py": ""})
    data = data.replace(b"caf12", "café".encode()).replace(b"zo3", "zoë".encode("cp437"))
    assert sorted(read_archive("x", data)) == ["café.py", "zoë.py"]


def nested(levels):
    data = zipped(BOT)
    for _ in range(levels - 1):
        data = zipped({"inner.zip": data})
    return data


def with_password():
    data = bytearray(zipped({"a.py": "x"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


def doubling_links():
    links = {f"{i + 1}/{side}": symlink(f"../{i}") for i in range(7) for side in "abcdefgh"}
    return tarred({"0/file": "x"} | links)


REFUSED = {
    "zip bomb": (lambda: zipped({"a": bytes(MAX_BYTES + 1)}), "over 64 MiB"),
    "tar bomb": (lambda: gzip.compress(tar_header("a", 1 << 40)), "over 64 MiB"),
    "header bomb": (lambda: tar_header("a", 1 << 32, tarfile.XHDTYPE), "header is too long"),
    "slow header": (lambda: tar_header("a", 8192, tarfile.XHDTYPE) + b"1" * 8192, "endless"),
    "endless tar": (lambda: tar_header("a", 0) + tar_header("b", -512) + bytes(1024), "Pack it"),
    "damaged tar": (lambda: tar_header("a.py", 0) + b"x" * 512 + bytes(1024), "header is damaged"),
    "many files": (lambda: zipped({str(i): "" for i in range(MAX_FILES + 1)}), "over 5,000 files"),
    "link bomb": (doubling_links, "over 5,000 files"),
    "deep": (lambda: zipped({"a/" * MAX_DEPTH + "x": ""}), "nested over 32 deep"),
    "long name": (lambda: zipped({"a" * 300: ""}), "too long"),
    "nested": (lambda: nested(MAX_NESTED_ARCHIVES + 1), "nested over 3 deep"),
    "bzip2 zip": (lambda: zipped(BOT, zipfile.ZIP_BZIP2), "unusual compression"),
    "password": (with_password, "password"),
    "clash": (lambda: zipped({"a": "", "a/b": ""}), "both a file and a folder"),
    "text": (lambda: b"<html>Please sign in</html>", "not an archive"),
    "empty": (lambda: zipped({}), "no files"),
}


@pytest.mark.not_quick
@pytest.mark.parametrize("case", REFUSED)
def test_past_a_limit_an_archive_is_refused_without_being_unpacked(tmp_path, case):
    make, words = REFUSED[case]
    path = write(tmp_path / "bot.zip", make())
    tracemalloc.start()
    try:
        assert words in read(path).problem
        assert tracemalloc.get_traced_memory()[1] < MAX_BYTES // 4
    finally:
        tracemalloc.stop()


def test_archives_may_nest_up_to_the_limit(tmp_path):
    assert read(write(tmp_path / "a.zip", nested(MAX_NESTED_ARCHIVES))).files == tuple(sorted(BOT))


def test_files_and_folders_have_the_same_limits(tmp_path):
    write(tmp_path, {"big.py": "", "big": {"a": "", "b": ""}, "deep": {"a/" * 40 + "x": ""}})
    for path, size in {"big.py": MAX_BYTES + 1, "big/a": MAX_BYTES, "big/b": 1}.items():
        with (tmp_path / path).open("wb") as file:
            file.truncate(size)
    assert "over 64 MiB" in read(tmp_path / "big.py").problem
    assert "over 64 MiB" in read(tmp_path / "big").problem
    assert "nested over 32 deep" in read(tmp_path / "deep").problem


def check_reads_safely(data):
    """The files, or None if it was refused. Any error but Unreadable fails the test."""
    try:
        tree = read_archive("x", data)
    except Unreadable:
        return None
    for path in tree:
        assert not {"", ".", ".."} & set(path.split("/"))
        assert b"\0" not in path.encode()
        assert not any(other.startswith(f"{path}/") for other in tree)
    return tree


def fixed_dates(files):
    return {zipfile.ZipInfo(name): text for name, text in files.items()}


SOUND = [
    zipped(fixed_dates(BOT) | {zip_link("link"): "main.py"}),
    tarred(BOT | {"link": symlink("lib")}, "")[:4096],
    gzip.compress(tarred(BOT, ""), mtime=0),
    tarred(BOT, "xz"),
]


@pytest.mark.parametrize("sound", SOUND, ids=["zip", "tar", "gz", "xz"])
def test_the_archives_to_be_damaged_are_sound(sound):
    tree = check_reads_safely(sound)
    assert {path: tree[path].decode() for path in BOT} == BOT


@pytest.mark.not_quick
@settings(max_examples=600)
@given(
    st.sampled_from(SOUND),
    st.lists(st.tuples(st.integers(0, 4095), st.binary(max_size=4), st.integers(0, 4)), max_size=4),
)
def test_fuzzed_bytes(sound, edits):
    data = bytearray(sound)
    for position, inserted, removed in edits:
        position %= len(data)
        data[position : position + removed] = inserted
    tree = check_reads_safely(bytes(data))
    if tree and sound.startswith(b"PK"):  # only a zip has a checksum for each file's content
        assert set(tree.values()) <= {b"", b"main.py", *(text.encode() for text in BOT.values())}


PARTS = st.sampled_from(["a", "b", "..", ".", "", "é", "\\", "C:", ".git", "\udce9", "x" * 120])
PATHS = st.lists(PARTS, min_size=1, max_size=4).map("/".join)
MEMBERS = st.one_of(
    st.just("text"),
    st.fixed_dictionaries(
        {
            "type": st.sampled_from(
                [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.DIRTYPE, b"3", b"Z"]
            ),
            "linkname": PATHS,
        }
    ),
)


@settings(max_examples=200)
@given(st.dictionaries(PATHS, MEMBERS, max_size=5))
@pytest.mark.not_quick
def test_fuzzed_paths_and_links(members):
    check_reads_safely(tarred(members, ""))
    check_reads_safely(zipped({f"z/{path}".replace("\udce9", "e"): "" for path in members}))
