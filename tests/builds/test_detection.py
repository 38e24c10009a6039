"""Hand-ins with no manifest."""

import shutil

import pytest

from arena.builds.logs import gist
from arena.limits import Limits
from tests.submissions.handins import (
    SAYS_OK,
    TOOLS,
    built,
    converse,
    marks_for,
    says,
    write,
    zipped,
)
from tests.support import needs


def in_language(suffix, *values, id=None):
    return pytest.param(suffix, *values, marks=marks_for(*TOOLS[suffix]), id=id or suffix)


@pytest.mark.parametrize("suffix", [in_language(suffix) for suffix in SAYS_OK])
def test_a_source_file_as_windows_saves_it(tmp_path, suffix):
    comment = "#" if suffix in ("py", "pl", "rb", "sh") else "//"
    text = f"\ufeff{SAYS_OK[suffix]}{comment} é\n".replace("\n", "\r\n")
    assert says(write(tmp_path / f"-Zoë's $bot (1).{suffix.upper()}", text)) == "ok"


@pytest.mark.parametrize(
    ("suffix", "shebang"),
    [
        in_language("py", "/usr/bin/env python", id="env python"),
        in_language("py", "/opt/homebrew/bin/python3.13", id="python elsewhere"),
        in_language("js", "/usr/bin/env -S node --no-warnings"),
        in_language("pl", "/usr/bin/perl -w"),
        in_language("sh", " /bin/sh"),
    ],
)
def test_a_shebang_needs_no_suffix_or_run_bit(tmp_path, suffix, shebang):
    text = f"\ufeff#!{shebang}\n{SAYS_OK[suffix]}".replace("\n", "\r\n")
    assert says(write(tmp_path / "bot", text)) == "ok"


def test_any_interpreter_of_the_system_will_do(tmp_path):
    assert says(write(tmp_path / "bot.awk", '#!/usr/bin/awk -f\nBEGIN { print "ok" }\n')) == "ok"


def test_python_is_unbuffered_only_if_its_shebang_asks(tmp_path):
    source = "import os\nprint('ok')\nos._exit(0)\n"
    assert says(write(tmp_path / "a.py", source)) == ""
    assert says(write(tmp_path / "b.py", f"#!/usr/bin/python3 -u\n{source}")) == "ok"


def test_an_executable_needs_no_run_bit(tmp_path):
    shutil.copyfile(shutil.which("uname"), tmp_path / "uname")
    assert says(tmp_path / "uname") == "Linux"


@pytest.mark.parametrize("name", ["random", "json", "arena", "types", "re", "site", "__future__"])
def test_a_python_bot_may_have_the_name_of_a_library(tmp_path, name):
    source = "import json, random, arena.bot\nprint(json.dumps(random.choice([__name__])))\n"
    assert says(write(tmp_path / f"{name}.py", source)) == '"__main__"'


def test_python_sees_the_public_modules_and_nothing_else_of_arena(tmp_path):
    source = "import arena, os\nprint(*sorted(os.listdir(arena.__path__[0])))\n"
    expected = "__init__.py __pycache__ bot errors.py palace text.py"
    assert says(write(tmp_path / "bot.py", source)) == expected


def test_python_repeats_and_starts_from_bytecode(tmp_path):
    source = "import os, helper\nprint(hash('a'), *sorted(os.listdir('__pycache__')))"
    bot = write(tmp_path / "bot", {"main.py": source, "helper.py": "", "old.py": "print 1"})
    assert says(bot) == says(bot)
    assert [name.partition(".")[0] for name in says(bot).split()[1:]] == ["helper", "main"]


LOOP = "import sys\nsys.stdin.read()\n"
WRONG = "print('wrong')\n"
OK = SAYS_OK["py"]
C_HELPER = '#include "word.h"\n// main() is elsewhere\nconst char *word(void) { return "ok"; }\n'
C_MAIN = '#include <stdio.h>\n#include "word.h"\nint main(void) { puts(word()); }\n'
C_FILES = {"src/x.c": C_MAIN, "src/word.c": C_HELPER, "include/word.h": "const char *word(void);"}
JAVA_IN_PACKAGE = """package edu.ann; // class Wrong { void main(
class Other { String s = "}"; }
public final class Greedy {
    static class Inner {}
    public static void main(String... a) { System.out.println(Word.class.getSimpleName().length() == 4 ? "ok" : ""); }
}"""  # noqa: E501
FOLDERS = {
    "main": ("py", {"main.py": "import bot\n" + OK, "bot.py": LOOP}),
    "own name": ("py", {"greedy.py": OK, "bot.py": WRONG}),
    "reads stdin": ("py", {"play.py": LOOP + OK, "bot.py": "", "z.py": WRONG}),
    "imports the loop": ("py", {"x.py": "import talk\n" + OK, "talk.py": LOOP, "z.py": WRONG}),
    "beside tests": ("py", {"x.py": OK, "test_x.py": LOOP, "tests/main.py": "", "setup.py": ""}),
    "beside a Makefile": ("py", {"x.py": OK, "Makefile": "test:\n\tfalse\n", "build.sh": "false"}),
    "helper in capitals": ("py", {"MAIN.PY": "import h\n" + OK, "h.PY": ""}),
    "helper shadows": ("py", {"main.py": "import statistics", "statistics.py": OK}),
    "in Latin-1": ("py", {"main.py": ("# café\n" + OK).encode("cp1252")}),
    "data": ("py", {"src/x.py": "print(open('w.txt').read())", "w.txt": "ok"}),
    "package": (
        "py",
        {"p/__init__.py": "", "p/__main__.py": "from . import a\nimport p.a", "p/a.py": OK},
    ),
    "script": ("py", {"run.sh": "exec python3 x.py ok", "x.py": LOOP + "print(sys.argv[1])"}),
    "node modules": (
        "js",
        {
            "package.json": '{"main": "x.js"}',
            "x.js": 'require("w")',
            "bot.js": "",
            "node_modules/w/index.js": SAYS_OK["js"],
        },
    ),
    "ES module": ("js", {"x.js": 'import "./w.js";', "w.js": "export {};" + SAYS_OK["js"]}),
    "perl module": ("pl", {"x.pl": "use W;", "W.pm": SAYS_OK["pl"] + "1;"}),
    "ruby helper": ("rb", {"x.rb": 'require_relative "w"', "w.rb": SAYS_OK["rb"]}),
    "C folders": ("c", C_FILES | {"tests/t.c": "broken", "run.sh": "gcc src/*.c; exec ./a.out"}),
    "C library": (
        "c",
        {"x.c": C_MAIN, "vendor/setup.c": C_HELPER, "word.h": "const char *word();"},
    ),
    "called test": ("py", {"bot.toml": 'name = "test_1"', "test_1.py": OK, "z.py": WRONG}),
    "C includes C": ("c", {"x.c": '#include "w.c"\n' + SAYS_OK["c"], "w.c": "int w = 1;"}),
    "C with two mains": ("c", {"greedy.c": SAYS_OK["c"], "bench.c": "int main() {}", "a.py": ""}),
    "C++ with C": ("cpp", {"x.cc": C_MAIN, "word.c": C_HELPER, "word.h": "const char *word();"}),
    "C++ as .C": ("cpp", {"x.C": SAYS_OK["cpp"]}),
    "Java package": (
        "java",
        {"src/edu/ann/Old.java": JAVA_IN_PACKAGE, "Word.java": "package edu.ann; class Word {}"}
        | {"GreedyTest.java": "import org.junit.Test;"},
    ),
    "Cargo": (
        "rs",
        {
            "Cargo.toml": '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/main.rs": "fn main() { if !cfg!(debug_assertions) { x::say() } }",
            "src/lib.rs": 'pub fn say() { println!("ok") }',
            "target/release/x": "stale",
        },
    ),
    "go.mod": (
        "go",
        {
            "go.mod": "module x\n\ngo 1.18\n",
            "cmd/x/x.go": 'package main\nimport "x/word"\nfunc main() { println(word.It) }',
            "word/word.go": 'package word\nconst It = "ok"',
        },
    ),
}


@pytest.mark.parametrize(
    ("suffix", "files"), [in_language(*case, id=name) for name, case in FOLDERS.items()]
)
def test_the_entry_of_a_folder_is_found(tmp_path, suffix, files):
    assert says(write(tmp_path / "greedy", files)) == "ok"


@needs("gcc", "make")
def test_make_optimises_and_replaces_a_program_that_was_handed_in(tmp_path):
    source = "#ifdef __OPTIMIZE__\n" + SAYS_OK["c"] + "#endif\n"
    with open(shutil.which("false"), "rb") as stale:
        files = {"x.c": source, "x": stale.read(), "test_x.c": "int main() {}"}
    assert says(write(tmp_path / "bot", files | {"Makefile": "all: x test_x\r\n"})) == "ok"


@pytest.mark.slow
@needs("javac")
def test_java_as_a_jar_or_by_command_gets_a_heap_and_a_tmpdir_that_fit(tmp_path):
    source = """public class Bot { public static void main(String[] a) throws Exception {
        java.io.File.createTempFile("bot", null);
        Runtime it = Runtime.getRuntime();
        System.out.println(it.maxMemory() / 1048576 + " " + it.availableProcessors()); }}"""
    by_command = built(write(tmp_path / "a", {"Bot.java": source, "bot.toml": 'run = "java Bot"'}))
    compiled = (by_command.program.folder / "Bot.class").read_bytes()
    jar = zipped({"META-INF/MANIFEST.MF": "Main-Class: Bot\n", "Bot.class": compiled})
    by_script = {"b.jar": jar, "run.sh": "exec java -jar b.jar 2>/dev/null"}
    for bot in (
        by_command,
        built(write(tmp_path / "b.jar", jar)),
        built(write(tmp_path / "c", by_script)),
    ):
        out, err = converse(bot, limits=Limits(memory=200))
        heap, cores = map(int, out.split())
        assert (100 < heap <= 120, cores, err) == (True, 1, "")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"a.py": "", "b.py": ""}, "Any of a.py, b.py could start the bot"),
        ({"report.pdf": "%PDF"}, "No program was found in report.pdf"),
        ({"bot.xyz": "main() {}", "README.md": ""}, "No program was found in bot.xyz"),
        ({"bot.exe": b"MZ\x90\0"}, "bot.exe was compiled for Windows"),
    ],
)
def test_a_folder_with_no_clear_program_is_unreadable(tmp_path, content, words):
    result = built(write(tmp_path / "greedy", content))
    assert result.status == "unreadable"
    assert words in result.reason


@pytest.mark.parametrize(
    ("suffix", "source", "words"),
    [
        in_language("py", "\nprint 'x'", "x.py:2: SyntaxError: Missing parentheses"),
        in_language("c", "int main() {\nreturn y; }", "x.c:2:8: error: "),
        in_language("c", "int f();\nint main() { f(); }", "undefined reference to `f'", id="link"),
        in_language("cpp", "#include <absent>\nint main() {}", "x.cpp:1:10: fatal error: absent"),
        in_language("rs", "fn main() {\ny }", "x.rs:2:1: error[E0425]: cannot find value `y`"),
        in_language("java", "class x {\nint y }", "x.java:2: error: ';' expected"),
        in_language("go", "package main\nfunc main() { y() }", "x.go:2:15: undefined: y"),
    ],
)
def test_a_failed_build_gives_the_compilers_words_and_no_path(tmp_path, suffix, source, words):
    result = built(write(tmp_path / f"x.{suffix}", source))
    assert result.status == "build_failed"
    assert words in result.reason
    assert "/" not in result.reason


@pytest.mark.parametrize(
    ("suffix", "source", "words"),
    [
        in_language("py", "\nraise ValueError('y')", "x.py:2: ValueError: y"),
        in_language("py", "import absent", "x.py:1: ModuleNotFoundError: No module", id="import"),
        in_language("js", "\nthrow new Error('y')", "x.js:2: Error: y"),
        in_language("js", "require('absent')", "Error: Cannot find module 'absent'", id="require"),
        in_language("rb", "require 'absent'", "cannot load such file -- absent"),
        in_language("pl", "use Absent;", "Can't locate Absent.pm"),
        in_language("sh", "absent", "absent: command not found"),
    ],
)
def test_a_failed_start_gives_the_interpreters_words(tmp_path, suffix, source, words):
    result = built(write(tmp_path / f"x.{suffix}", source))
    stderr = result.program.without_paths(converse(result)[1])
    assert words in gist(stderr)
    assert "_arena_launch" not in stderr
    assert str(result.program.folder.parent) not in stderr
