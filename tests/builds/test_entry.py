"""Which file plays, in layouts like those of public starter kits."""

import re
import shutil
import tomllib

import pytest

from arena import api, templates
from arena.builds import load_languages
from arena.builds.entry import search
from arena.cluster.tasks import pack, unpack
from arena.limits import Limits
from arena.referee.table import Conditions, try_starting
from arena.scheduling.prepare import prepare, prepare_all
from arena.submissions import find_submissions
from tests.palace.games import palace
from tests.submissions.handins import LANGUAGES, marks_for, read, sandbox, write
from tests.support import needs

SERVE = """import json, sys
def serve():
    for line in sys.stdin:
        m = json.loads(line)
        if "id" in m:
            print(json.dumps({"id": m["id"], "move": 0}), flush=True)
"""
BOT = SERVE + "serve()\n"
BROKEN = SERVE + "raise SystemExit('a slip')\n"
KIT = {"kit/__init__.py": "from .wire import serve", "kit/wire.py": SERVE}
USES_KIT = "import kit\nkit.serve()\n"
RUNS_MATCHES = """import subprocess
if __name__ == "__main__":
    child = subprocess.Popen(["./engine"], stdin=subprocess.PIPE)
    child.stdin.write(b'{"id": 1, "move": 0}')
"""
JS_SERVE = """exports.serve = () => require("readline").createInterface(process.stdin)
.on("line", l => {
  const { id } = JSON.parse(l); if (id !== undefined) console.log(JSON.stringify({ id, move: 0 }));
});"""
C_BOT = r"""#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int fits(void);
int main(void) {
  static char l[1 << 17];
  while (fgets(l, sizeof l, stdin)) {
    char *p = strstr(l, "\"id\":");
    if (p) { printf("{\"id\":%d,\"move\":%d}\n", atoi(p + 5), MOVE); fflush(stdout); }
  }
}"""
C_ALONE, C_NEEDY = C_BOT.replace("MOVE", "0"), C_BOT.replace("MOVE", "fits()")
FITS = "int fits(void) { return 0; }"
JAVA_BOT = r"""import java.util.Scanner;
public class Smart { public static void main(String[] a) {
  for (Scanner in = new Scanner(System.in); in.hasNextLine(); in.nextLine())
    System.out.println("{\"id\":0,\"move\":0}"); }}"""
SHELL_BOT = f"exec python3 -c '{BOT}'"
NEEDS_GSON = {
    "build.gradle": "implementation 'com.google:gson:2.1'",
    "Smart.java": f"import com.google.gson.Gson;\n{JAVA_BOT}",
}


def conditions(mode="auto", **limits):
    return Conditions(palace(), Limits(**limits), sandbox(mode))


def prepared(tmp_path, files, mode="auto", **limits):
    return prepare(read(write(tmp_path / "ann", files)), LANGUAGES, conditions(mode, **limits))


def case(name, *values, tools=()):
    return pytest.param(*values, id=name, marks=marks_for(*tools))


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        case(
            "a library's player.py", KIT | {"MyBot.py": USES_KIT, "kit/player.py": ""}, "MyBot.py"
        ),
        case(
            "main.py only defines", {"main.py": SERVE, "x.py": "import main\nmain.serve()"}, "x.py"
        ),
        case("main.py is no bot", {"main.py": "x = 1", "smart.py": BOT}, "smart.py"),
        case("a helper script", {"run.py": RUNS_MATCHES, "smart.py": BOT}, "smart.py"),
        case(
            "setup.py", {"setup.py": "import setuptools_x", "conftest.py": "", "x.py": BOT}, "x.py"
        ),
        case(
            "__main__.py",
            {"p/__init__.py": "", "p/main.py": SERVE}
            | {"p/__main__.py": "from .main import serve\nserve()"},
            "p/__main__.py",
        ),
        case(
            "many modules above it",
            {f"m{i}.py": "" for i in range(40)} | {"code/x.py": BOT},
            "code/x.py",
        ),
        case("itself a package", KIT | {"main.py": "from .kit import serve\nserve()"}, "main.py"),
        case(
            "a package by another name",
            {"__init__.py": "", "wire.py": SERVE, "main.py": "from pal.wire import serve\nserve()"},
            "main.py",
        ),
        case(
            "a package in src",
            {"pyproject.toml": "", "src/pal/__init__.py": "", "src/pal/wire.py": SERVE}
            | {"src/pal/__main__.py": "from pal.wire import serve\nserve()"},
            "src/pal/__main__.py",
        ),
        case(
            "a library's index.js, and jest",
            {"MyBot.js": 'require("./hlt").serve()', "hlt/index.js": JS_SERVE}
            | {"jest.config.js": "module.exports = {}"},
            "MyBot.js",
            tools=["node"],
        ),
        case(
            "gradlew, and a test beside the source",
            {
                "gradlew": "#!/bin/sh\nexec java -cp gradle/w.jar Wrapper",
                "code/Smart.java": JAVA_BOT,
            }
            | {"code/Checks.java": "import org.junit.Test;\nclass Checks {}"},
            "code/Smart.java",
            tools=["javac"],
        ),
        case(
            "a test project",
            {"checks/main.c": "int main() {}", "engine/smart.c": C_ALONE},
            "engine/smart.c",
            tools=["gcc"],
        ),
        case(
            "named like a test", {"main.c": C_NEEDY, "legal_test.c": FITS}, "main.c", tools=["gcc"]
        ),
        case(
            "make makes two",
            {"smart.c": C_ALONE, "main.c": "int main() {}", "Makefile": "all: smart main"},
            "smart",
            tools=["gcc", "make"],
        ),
    ],
)
def test_the_one_file_that_answers_plays_without_a_warning(tmp_path, files, expected):
    bot = prepared(tmp_path, files)
    assert (bot.entrant.status, bot.entrant.entry, bot.warnings) == ("ok", expected, ()), bot.log


@pytest.mark.parametrize(
    ("files", "expected", "other"),
    [
        (KIT | {"MyBot.py": USES_KIT, "sparring/agent.py": BOT}, "MyBot.py", "sparring/agent.py"),
        ({"main.py": BOT, "old.py": BOT}, "main.py", "old.py"),
        ({"src/x.py": BOT, "rivals/main.py": BOT}, "src/x.py", "rivals/main.py"),
        ({"code/x.py": BOT, "examples/main.py": BOT}, "code/x.py", "examples/main.py"),
        ({"code/x.py": BOT, "run.py": RUNS_MATCHES}, "code/x.py", "run.py"),
        (KIT | {"train.py": "import kit, absent", "bot/x.py": USES_KIT}, "bot/x.py", "train.py"),
        case(
            "Maven",
            {"src/main/java/Smart.java": JAVA_BOT, "sparring/Smart.java": JAVA_BOT, "pom.xml": ""},
            "src/main/java/Smart.java",
            "sparring/Smart.java",
            tools=["javac"],
        ),
        ({"a.py": BROKEN, "b.py": BOT}, "b.py", "a.py"),
        case(
            "a rival with its own copy of a source",
            {
                "x.c": C_NEEDY,
                "f.c": FITS,
                "rival/main.c": C_NEEDY,
                "rival/f.c": FITS,
                "y/z.py": BOT,
            },
            "x.c",
            "y/z.py",
            tools=["gcc"],
        ),
    ],
)
def test_a_file_that_was_passed_over_is_named(tmp_path, files, expected, other):
    bot = prepared(tmp_path, files)
    assert (bot.entrant.status, bot.entrant.entry) == ("ok", expected), bot.log
    (warning,) = bot.warnings
    assert warning.startswith(f"{expected} plays")
    assert other in warning
    assert warning in bot.log


@pytest.mark.parametrize(
    ("files", "status", "words"),
    [
        (KIT | {"x.py": "import kit\nraise SystemExit('a slip')"}, "startup_failed", "a slip"),
        ({"x.py": SERVE}, "startup_failed", "exited"),
        ({"MyBot.py": "print 'x'"}, "build_failed", "MyBot.py:1: SyntaxError"),
        ({"x.swift": 'readLine(); print("id", "move")'}, "toolchain_missing", "is Swift source"),
        case("C", {"x.c": C_BOT}, "build_failed", "MOVE", tools=["gcc"]),
    ],
)
def test_a_sparring_partner_does_not_play_for_a_broken_bot(tmp_path, files, status, words):
    bot = prepared(tmp_path, files | {"sparring/agent.py": BOT})
    assert (bot.entrant.status, bot.entrant.entry, bot.program) == (status, [*files][-1], None)
    assert words in bot.entrant.reason
    assert "sparring/agent.py could start the bot too" in bot.warnings[0]


def test_an_old_version_does_not_play_for_a_broken_main(tmp_path):
    entrant = prepared(tmp_path, {"main.py": BROKEN, "old.py": BOT}).entrant
    assert (entrant.status, entrant.entry) == ("startup_failed", "main.py")


@pytest.mark.parametrize(
    "files",
    [
        {"a b.py": BOT, "c.py": BOT},
        {"a/main.py": BOT, "b/main.py": BOT},
        case("C", {"a.c": C_ALONE, "b.c": C_ALONE}, tools=["gcc"]),
        case(
            "make", {"a.c": C_ALONE, "b.c": C_ALONE, "Makefile": "all: a b"}, tools=["gcc", "make"]
        ),
    ],
)
def test_a_tie_is_refused_with_advice_that_works(tmp_path, files):
    entrant = prepared(tmp_path, files).entrant
    assert entrant.status == "unreadable"
    line = re.search(r"run = \[.*?\]", entrant.reason)[0]
    bot = prepared(tmp_path, {"bot.toml": line})
    assert (bot.entrant.status, bot.warnings) == ("ok", ())
    assert [f"./{bot.entrant.entry}"] == tomllib.loads(line)["run"]


@pytest.mark.parametrize(
    ("files", "language", "words"),
    [
        ({"Bot.scala": "", "run_game.sh": "./engine"}, "scala", "Bot.scala is Scala source"),
        (
            {"w.ipynb": "{}", "plot.py": "import absent"},
            "notebook",
            "w.ipynb is a Jupyter notebook",
        ),
        ({"main.py": "", "bot.toml": 'run = "python3 Main.py"'}, "python", "is called main.py"),
        ({"go.sh": "", "bot.toml": 'run = "./Go.sh"'}, "shell", "is called go.sh"),
        ({"wire.py": SERVE, "main.py": "import wire\n1 / 0"}, "python", "main.py:2: ZeroDivision"),
        case(
            "left out",
            {"x.c": C_NEEDY, "tests/f.c": FITS},
            "c",
            "Left out as a test or another program: tests/f.c",
            tools=["gcc"],
        ),
    ],
)
def test_a_bot_that_cannot_play_hears_the_real_cause(tmp_path, files, language, words):
    entrant = prepared(tmp_path, files).entrant
    assert words in entrant.reason
    assert entrant.language == language
    assert entrant.entry in files


JS_BOT = f"{JS_SERVE}\nexports.serve()"
KOTLIN_BOT = 'fun main() { readLine(); print("id move") }'


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        case("dist", {"src/x.ts": JS_BOT, "dist/all.js": JS_BOT}, "dist/all.js", tools=["node"]),
        case("beside", {"main.ts": JS_BOT, "main.js": JS_BOT}, "main.js", tools=["node"]),
        ({"Main.kt": KOTLIN_BOT, "run.sh": SHELL_BOT}, "run.sh"),
        ({"Bot.swift": 'readLine(); "id move"', "bin/go.sh": SHELL_BOT}, "bin/go.sh"),
        case("a missing library", NEEDS_GSON | {"run.sh": SHELL_BOT}, "run.sh", tools=["javac"]),
        ({"main.ipynb": BOT, "x.py": BOT}, "x.py"),
        ({"w.ipynb": BOT, "code/x.py": BOT}, "code/x.py"),
    ],
)
def test_the_authors_build_plays_for_source_that_this_machine_cannot_build(
    tmp_path, files, expected
):
    languages = load_languages({name: {"tool": "absent"} for name in ("typescript", "kotlin")})
    entrant = prepare(read(write(tmp_path / "ann", files)), languages, conditions()).entrant
    assert (entrant.status, entrant.entry) == ("ok", expected)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        case("tsc", {"main.js": JS_BOT, "main.ts": JS_BOT}, "main.ts", tools=["tsc", "node"]),
        case("Lua", {"main.lua": 'io.read("id", "move")', "x.py": BOT}, "main.lua", tools=["lua"]),
    ],
)
def test_every_language_has_the_same_order(tmp_path, files, expected):
    assert prepared(tmp_path, files).entrant.entry == expected


@pytest.mark.slow
@needs("javac")
@pytest.mark.parametrize(
    "files",
    [
        {"Smart.java": f"{JAVA_BOT} slip", "run.sh": SHELL_BOT},
        NEEDS_GSON | {"opponent.sh": SHELL_BOT},
    ],
)
def test_no_build_plays_for_a_mistake_and_no_other_bot_for_a_lack(tmp_path, files):
    entrant = prepared(tmp_path, files).entrant
    assert (entrant.status, entrant.entry) == ("build_failed", "Smart.java")


def test_a_command_that_starts_a_finished_program_has_no_kotlin_compiled(tmp_path):
    files = {"Main.kt": "fun main() { slip", "x.txt": SHELL_BOT, "bot.toml": 'run = "sh x.txt"'}
    assert prepared(tmp_path, files).entrant.status == "ok"


@pytest.fixture
def started(monkeypatch):
    """The last word of each command that is sent hello."""
    words = []

    def counting(program, conditions):
        words.append(program.launch.argv[-1])
        return try_starting(program, conditions)

    monkeypatch.setattr("arena.scheduling.prepare.try_starting", counting)
    return words


def test_the_search_has_bounds(tmp_path, monkeypatch, started):
    files = {f"{name}.py": BROKEN for name in "abcdef"}
    monkeypatch.setattr(search, "MAX_TRIES", 3)
    assert "d.py, e.py, f.py went untried" in prepared(tmp_path / "1", files).warnings[-1]
    assert len(started) == 3
    monkeypatch.setattr(search, "MAX_SECONDS", 0)
    prepared(tmp_path / "2", files | {"more": ""})
    assert len(started) == 4


def test_an_unchanged_bot_is_not_started_again(tmp_path, started):
    unique = f"# {tmp_path}\n"
    entries = {
        "one.py": BOT + unique,
        "many": KIT | {"MyBot.py": USES_KIT + unique, "sparring/agent.py": BOT},
        "broken": {"main.py": BROKEN + unique, "old.py": BOT},
    }

    def run(**limits):
        started.clear()
        bots = find_submissions(write(tmp_path, entries), LANGUAGES.suffixes)
        return prepare_all(bots, LANGUAGES, conditions(**limits), 1)

    first = run()
    everything = [*started]
    assert run() == first
    assert started == ["./main.py"]  # a failure is never remembered
    run(memory=500)
    assert started == everything


def test_a_worker_is_told_the_entry(tmp_path, monkeypatch, started):
    bot = prepared(tmp_path, {"main.py": "x = 1", "smart.py": BOT})
    parcel = pack(bot.submission)
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "worker"))
    started.clear()
    assert prepare(unpack(parcel), LANGUAGES, conditions()).entrant == bot.entrant
    assert started == ["./smart.py"]


def test_without_a_sandbox_no_helper_script_is_run(tmp_path):
    files = {"deploy.sh": f"touch {tmp_path}/canary", "code/x.py": BOT}
    assert prepared(tmp_path, files, "off").entrant.entry == "code/x.py"
    assert not (tmp_path / "canary").exists()


def test_an_untouched_starter_is_called_one(tmp_path):
    main = templates.create_bot(tmp_path / "ann", "python")
    main.write_bytes(main.read_bytes().replace(b"\n", b"\r\n"))
    assert prepared(tmp_path, {}).warnings == (
        "main.py is the starter bot, untouched. Edit its `choose`.",
    )
    main.write_text(main.read_text() + "STRATEGY = 2\n")
    assert prepared(tmp_path, {}).warnings == ()


def test_a_failed_check_names_the_language_and_the_entry(tmp_path):
    bot = write(tmp_path / "ann", KIT | {"x.py": "import kit\n1 / 0"})
    check = api.check(bot)
    assert (check.ok, check.language, check.entry) == (False, "python", "x.py")
    assert (
        re.search(r"Language +python\n +Entry +x.py\n +Hash: (\w+)", check.text)[1]
        == (check.to_dict()["version"])
    )
    assert check.to_dict()["version"] == read(bot).version


def test_a_lone_main_is_pointed_to_its_folder(tmp_path):
    main = write(tmp_path / "ann", {"main.py": "import wire\n", "wire.py": BOT}) / "main.py"
    assert f"arena check {main.parent}" in api.check(main).text
    assert "whole folder" not in api.check(shutil.copy(main, tmp_path)).text
