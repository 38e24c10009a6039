"""Languages from arena.toml, and tools that live under a home folder."""

import os
import pickle
import shutil
import subprocess
import sys

import pytest

from arena.builds import load_languages
from arena.errors import HostError, UsageError
from arena.settings import load_settings
from arena.workflows.doctor import Doctor
from tests.submissions.handins import LANGUAGES, SAYS_OK, built, says, write
from tests.support import needs

# An interpreter that needs a file of its installation, and runs shell scripts.
TOY = '#!/bin/sh\n. "$(dirname "$(readlink -f "$0")")/../lib/prelude"\n. "$1"\n'
TOY_LANGUAGE = {"toy": {"suffixes": [".toy"], "run": ["toy", "{entry}"]}}


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return write(tmp_path / "home", {"diary": "canary", "lib/diary": "canary"})


def test_a_language_is_one_table(tmp_path):
    table = {"suffixes": "AWK", "run": "awk {options} -f {entry}", "options": "-v word=ok"}
    languages = pickle.loads(pickle.dumps(load_languages({"awk": table})))
    assert says(write(tmp_path / "bot.awk", "BEGIN { print word }"), languages) == "ok"


@pytest.mark.parametrize(
    ("name", "suffix"), [("lua", "lua"), ("kotlin", "kt"), ("ts", "ts"), ("mono", "cs")]
)
def test_a_whole_table_takes_nothing_from_a_language_that_was_shipped_later(tmp_path, name, suffix):
    languages = load_languages({name: {"suffixes": [suffix], "run": ["cat", "{entry}"]}})
    bot = write(tmp_path / f"bot.{suffix}", "ok")
    assert (says(bot, languages), built(bot, languages).language) == ("ok", name)


def test_a_later_language_takes_no_suffix_or_versioned_command():
    languages = load_languages({"javascript": {"suffixes": [".js", ".ts"]}})
    assert languages.for_file("bot.ts").name == "javascript"
    assert languages.for_command("/usr/bin/lua").name == "lua"
    assert languages.for_command("lua5.1") is None


def test_a_compiled_language_may_use_the_shell(tmp_path):
    table = {"suffixes": [".up"], "build": "tr a-z A-Z < {entry} > {output}", "run": "cat {output}"}
    assert says(write(tmp_path / "a b's.up", "ok"), load_languages({"up": table})) == "OK"


@needs("gcc")
def test_one_field_can_be_overridden_and_builds_anew(tmp_path):
    bot = write(tmp_path / "bot.c", '#include <stdio.h>\nint main() { printf("%d", N); }')
    assert says(bot, load_languages({"C": {"options": ["-DN=1"]}})) == "1"
    assert says(bot, load_languages({"c": {"build": "gcc -DN=2 -o {output} {sources}"}})) == "2"


def test_naming_a_compiler_does_not_replace_the_runtime():
    languages = load_languages({"java": {"build": ["javac", "-d", ".", "{all_sources}"]}})
    assert (languages["java"].tool, languages["java"].build[0]) == (("java",), "javac")


def test_a_python_environment_brings_its_packages_and_nothing_beside_them(tmp_path):
    club = tmp_path / "club"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", club], check=True)
    write(next(club.glob("lib/*/site-packages")) / "numbers_library.py", "word = 'ok'")
    seed = write(club / "results/seed", "canary")
    source = f"import arena.palace, numbers_library\nprint(numbers_library.word)\nopen('{seed}')"
    bot = write(club / "bots/bot.py", source)
    assert "ModuleNotFoundError" in says(bot)
    for table in ({"tool": "bin/python"}, {"run": ["./bin/python", "{entry}"]}):
        said = says(bot, load_languages({"python": table}, base=club))
        assert said.startswith("ok\n")
        assert said.endswith(f"'{seed}'")


@pytest.mark.parametrize("on_path", ["miniconda3/envs/toy/bin", "bin", ".local/bin"])
def test_a_tool_under_a_home_folder_opens_only_its_installation(home, monkeypatch, on_path):
    root = write(home / "miniconda3/envs/toy", {"bin/toy": TOY, "lib/prelude": "word=ok"}, 0o755)
    private = [home / "diary", home / "lib/diary", write(root / "conda-meta/history", "canary")]
    if not (link := home / on_path / "toy").exists():
        link.parent.mkdir(parents=True)
        link.symlink_to(root / "bin/toy")
    monkeypatch.setenv("PATH", str(link.parent), prepend=":")
    bot = write(home / "bot.toy", f"echo $word; cat {' '.join(map(str, private))} 2>/dev/null")
    assert says(bot, load_languages(TOY_LANGUAGE)) == "ok"


def test_a_tool_right_in_the_home_folders_bin_does_not_open_its_lib(home, monkeypatch):
    write(home / "bin/toy", '#!/bin/sh\n. "$1"\n', 0o755)
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=":")
    bot = write(home / "bot.toy", f"echo ok; cat {home}/lib/diary 2>/dev/null")
    assert says(bot, load_languages(TOY_LANGUAGE)) == "ok"


@needs("node")
def test_the_real_tool_behind_a_shim_is_run(home, monkeypatch):
    real = home / ".nvm/versions/node/v20/bin/node"
    real.parent.mkdir(parents=True)
    installed = subprocess.check_output(["node", "-p", "process.execPath"], text=True).strip()
    shutil.copy(installed, real)
    shim = write(home / "shims/node", f'#!/bin/sh\necho >> {home}/calls\nexec {real} "$@"', 0o755)
    monkeypatch.setenv("PATH", str(shim.parent), prepend=":")
    assert says(write(home / "a.js", "console.log(process.argv0)")) == str(real)
    assert says(write(home / "b.sh", "command -v node")) == str(real)
    assert (home / "calls").read_text() == "\n"
    real.unlink()


def test_a_missing_toolchain_is_a_status_with_a_remedy(tmp_path, monkeypatch):
    if bwrap := shutil.which("bwrap"):  # in case it is this machine's sandbox
        (tmp_path / "bwrap").symlink_to(bwrap)
    monkeypatch.setenv("PATH", str(tmp_path))
    result = built(write(tmp_path / "bot.go", SAYS_OK["go"]))
    assert (result.status, result.language) == ("toolchain_missing", "go")
    assert result.reason.startswith("go was not found. Install Go")
    assert says(write(tmp_path / "bot.py", SAYS_OK["py"])) == "ok"


def test_a_tool_that_fails_under_a_ulimit_is_the_hosts_trouble(tmp_path, monkeypatch):
    languages = load_languages({"go": {"tool": str(write(tmp_path / "go", "#!/bin/false", 0o755))}})
    assert built(write(tmp_path / "bot.go", ""), languages).status == "toolchain_missing"
    monkeypatch.setattr("resource.getrlimit", lambda _: (1 << 30, 1 << 30))
    with pytest.raises(HostError, match="ulimit -v"):
        built(tmp_path / "bot.go", languages)


@pytest.mark.slow
def test_a_runtime_without_its_compiler_is_missing_too(tmp_path, monkeypatch):
    java = write(tmp_path / "jre/bin/java", "#!/bin/sh\necho jre 99\n", 0o755)
    languages = load_languages({"java": {"tool": str(java)}})
    result = built(write(tmp_path / "Bot.java", SAYS_OK["java"]), languages)
    assert result.status == "toolchain_missing"
    assert "javac was not found" in result.reason
    settings = load_settings({"languages": {"java": {"tool": str(java)}}})
    monkeypatch.setattr(Doctor, "_try", lambda *_: None)
    reports = {name: rest for name, *rest in Doctor(settings).languages()}
    assert reports["java"] == ["missing", result.reason]
    assert reports["jar"] == ["found", f"jre 99 ({java}); no bot was tried"]
    assert reports["python"][1].startswith(f"Python {sys.version.split()[0]} (")
    assert list(reports) == [language.name for language in LANGUAGES]


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ({"pyhton": {"tool": "x"}}, "Did you mean python?"),
        ({"python": {"tol": "x"}}, "Did you mean tool?"),
        ({"python": "x"}, "must be a table"),
        ({"python": {"tool": 3}}, "tool has the wrong type"),
        ({"python": {"env": {"A": 1}}}, "env has the wrong type"),
        ({"python": {"run": 3}}, "run must be a command"),
        ({"python": {"main": "("}}, "not a regular expression"),
        ({"python": {"run": ["{tool}", "{entyr}"]}}, "Did you mean entry?"),
        ({"python": {"readable": ["/"]}}, "would let bots read all of /"),
        ({"python": {"readable": ["~"]}}, "would let bots read all of"),
        ({"python": {"readable": [os.getcwd()]}}, "would let bots read all of"),
        ({"awk": {"suffixes": [".awk"]}}, "needs a command"),
        ({"lua": {"suffixes": [".lua"], "run": ["{tool}"]}}, "needs a line such as tool"),
        ({"awk": {"suffixes": [".awk"], "like": "lisp"}}, "Unknown language 'lisp'"),
    ],
)
def test_a_mistake_in_a_language_is_named(overrides, words):
    with pytest.raises(UsageError, match=r"^\[languages\.") as refusal:
        load_languages(overrides)
    assert words in str(refusal.value)
