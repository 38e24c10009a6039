import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.submissions.manifest import KEYS, Manifest, read_manifest
from arena.submissions.tree import Unreadable
from tests.submissions.handins import SAYS_OK, built, read, says, write
from tests.support import needs

PLAIN = 'name = "zoë"\nauthor = "Ann, Bob"\nbuild = "make"\nrun = ["./greedy", "a b"]\n'
SHOWS_ARGUMENTS = "import sys\nprint(*sys.argv[1:], sys.stdout.write_through)\n"


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("cp1252"),
        "[bot]\n" + PLAIN,
        PLAIN.replace("name", "Name").replace('"zoë"', '" zoe\u0308 "'),
        PLAIN.replace('author = "Ann, Bob"', 'authors = ["Ann", "Bob"]'),
        PLAIN.replace('["./greedy", "a b"]', "\"./greedy 'a b'\"").replace('"make"', '["make"]'),
    ],
)
def test_a_manifest_reads_alike_however_it_was_saved(tmp_path, saved):
    bot = read(write(tmp_path / "bot", {"Bot.TOML": saved}))
    assert bot.manifest == Manifest("zoë", "Ann, Bob", ("make",), ("./greedy", "a b"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\nname = greedy", "line 2"),
        ("\n\nname = 4", "line 3: name must be text"),
        ("run = [1]", "line 1: run must be a command"),
        ('run = "a \'b"', "never closed"),
        ('run = [""]', "empty word"),
        ('run = "a\\u0000"', "NUL"),
        ('biuld = "make"', "Did you mean build?"),
        ('rnu = "./a"', "Did you mean run?"),
        ('name = "a"\nName = "b"', "set twice"),
        (f'name = "{"x" * 101}"', "over 100 characters"),
        ("a" + ".a" * 30_000 + "=1", "over 8 KiB"),
        ("a=" + "[" * 4000, "too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_a_broken_manifest_is_named_with_its_line(tmp_path, text, words):
    folder = write(tmp_path / "ann", {"bot.toml": text, "main.py": ""})
    result = built(folder)
    assert (read(folder).name, result.status) == ("ann", "unreadable")
    assert result.reason.startswith("bot.toml")
    assert words in result.reason


def test_other_keys_are_ignored_with_a_note(tmp_path):
    manifest = 'version = "1"\ndescription = "x"\nlanguage = "c"\nteam = 4\nemail = "x"\ndate = 1'
    result = built(write(tmp_path / "bot", {"bot.toml": manifest, "main.py": ""}))
    assert result.status == "ok"
    assert "ignored version, description" in result.log


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        (["python3", "b.py", "x y"], "x y False"),
        ("python -u ./b.py z", "z True"),
        ("/home/ann/venv/bin/python3.12 b.py", "False"),
        ("./b.py 1", "1 False"),
        ("python3 -m b 2", "2 False"),
        ("X=3; python3 b.py $X", "3 False"),
        ("sh start.sh", "4 False"),
        ("./start.sh", "4 False"),
        ("./bare", "4 False"),
    ],
)
def test_run_reaches_the_tournaments_python_however_it_is_written(tmp_path, run, expected):
    files = {"a.py": "print('wrong')", "b.py": "import arena.palace\n" + SHOWS_ARGUMENTS}
    files |= dict.fromkeys(["start.sh", "bare"], "exec python3 b.py 4\n")
    assert (
        says(write(tmp_path / "bot", files | {"bot.toml": f"run = {json.dumps(run)}"})) == expected
    )


@needs("gcc", "make")
@pytest.mark.parametrize(
    "manifest",
    [
        'build = "make"\nrun = ["./greedy", "--fast"]',
        'build = ["gcc", "-o", "greedy", "x.c"]\nrun = "greedy"',
        'build = "mkdir out && cc x.c -o out/any"',
        'build = "./compile.sh"',
        'run = "./greedy"',
        'run = "./start.sh"',
    ],
)
def test_what_a_manifest_leaves_out_is_detected(tmp_path, manifest):
    files = {"x.c": SAYS_OK["c"], "Makefile": "greedy: x.c\n\t$(CC) -o $@ $<\n"}
    files |= {"compile.sh": "gcc x.c\n", "start.sh": "exec ./greedy\n", "bot.toml": manifest}
    assert says(write(tmp_path / "bot", files)) == "ok"


@needs("gcc")
def test_the_compiler_makes_the_file_that_run_names(tmp_path):
    assert (
        says(write(tmp_path / "a", {"x.c": SAYS_OK["c"], "bot.toml": 'run = "./greedy"'})) == "ok"
    )


def test_a_build_may_write_the_bot(tmp_path):
    manifest = "build = \"echo 'print(6 * 7)' > made.py\""
    assert says(write(tmp_path / "bot", {"bot.toml": manifest})) == "42"


@pytest.mark.parametrize(
    ("manifest", "status", "words"),
    [
        ('run = "./gone"', "unreadable", "./gone, but there is no such file"),
        ('build = "true"\nrun = "./gone"', "build_failed", "no such file after the build"),
        ('build = "true"', "build_failed", "made no program"),
        ('build = "exit 3"', "build_failed", "exit status 3"),
        ('build = "echo no luck >&2; false"', "build_failed", "no luck"),
        ('run = "no-such-tool x"', "toolchain_missing", "no-such-tool was not found"),
        ('build = "cd . && no-such-tool"', "toolchain_missing", "no-such-tool was not found"),
    ],
)
def test_a_command_that_cannot_work_says_why(tmp_path, manifest, status, words):
    result = built(write(tmp_path / "bot", {"bot.toml": manifest}))
    assert (result.status, result.program) == (status, None)
    assert words in result.reason


@pytest.mark.parametrize("run", ["", "./x.sh", "sh x.sh", "python3 y.py"])
def test_a_build_that_removes_the_bot_stops_nobody_else(tmp_path, run):
    manifest = f'build = "rm x.sh y.py; mkdir y.py"\nrun = "{run}"'
    result = built(write(tmp_path / "bot", {"bot.toml": manifest, "x.sh": "", "y.py": ""}))
    assert result.status == ("ok" if " " in run else "build_failed")


def test_naming_an_outside_program_does_not_open_it(tmp_path, monkeypatch):
    canary = write(tmp_path / "private/bin/canary", "#!/bin/sh\necho secret\n", mode=0o755)
    monkeypatch.setenv("PATH", str(canary.parent), prepend=":")
    for i, run in enumerate([str(canary), "canary"]):
        result = built(write(tmp_path / str(i), {"bot.toml": f'run = ["{run}"]'}))
        assert result.status == "toolchain_missing"
        assert str(tmp_path) not in result.reason
    assert built(write(tmp_path / "script", f"#!{canary}\n")).status == "toolchain_missing"


VALUES = st.recursive(
    st.text(max_size=12) | st.text("a '\"\\$#\n\0\x1b", max_size=6) | st.integers() | st.booleans(),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)
LINES = st.tuples(
    st.sampled_from([*KEYS, "Run", "authors", "bot.name", "name.a", "x"]), VALUES
).map(lambda pair: f"{pair[0]} = {json.dumps(pair[1], ensure_ascii=False)}".encode())


@pytest.mark.not_quick
@settings(max_examples=300)
@given(st.lists(LINES | LINES | st.binary(max_size=8) | st.just(b"[bot]"), max_size=4))
def test_fuzzed_manifests(tmp_path_factory, lines):
    path = write(tmp_path_factory.getbasetemp() / "fuzzed.toml", b"\n".join(lines))
    try:
        manifest = read_manifest(path)
    except Unreadable as error:
        manifest, problem = Manifest(), str(error)
        assert problem.startswith("bot.toml")
    for text in (manifest.name, manifest.author):
        assert text is None or (text == text.strip() != "" and not set(text) & set("\0\n\x1b"))
    assert all(isinstance(word, str) and "\0" not in word for word in manifest.build + manifest.run)
