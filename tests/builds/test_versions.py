"""Older and newer toolchains from conda-forge, which .ci/run installs off PATH."""

import os
import venv
from pathlib import Path

import pytest

from arena.builds import load_languages
from arena.templates import create_bot
from tests.builds.test_projects import why_it_fails
from tests.submissions.handins import SAYS_OK, built, converse, says, write
from tests.support import arena, needs

TOOLS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "arena-ci")
JAVA_8 = str(TOOLS / "java8/bin/java")
NODE_18, NODE_24 = (str(TOOLS / f"node{version}/bin/node") for version in (18, 24))


def without_tsc(node):
    return load_languages({"javascript": {"tool": node}, "typescript": {"tool": node}})


@pytest.mark.slow
@needs(JAVA_8)
def test_java_8_plays_and_newer_code_is_named(tmp_path):
    languages = load_languages({"java": {"tool": JAVA_8}})
    starter = built(create_bot(tmp_path / "bot", "java").parent, languages)
    assert converse(starter, b'{"type":"hello","id":0}\n') == ('{"id":0}\n', "")
    newer = write(tmp_path / "Bot.java", SAYS_OK["java"].replace("System", "var x = 1; System"))
    assert "needs Java 10; this machine has the older 8" in why_it_fails(newer, languages)


@pytest.mark.slow
@needs(NODE_18)
def test_node_18_runs_a_module_whose_package_has_no_type(tmp_path):
    files = {"main.js": 'import "./w.js"', "w.js": "export {};" + SAYS_OK["js"]}
    files |= {"package.json": '{"name": "x"}', "jest.config.js": "module.exports = {}"}
    assert says(write(tmp_path / "bot", files), without_tsc(NODE_18)) == "ok"


@pytest.mark.slow
@needs(NODE_18, NODE_24)
def test_only_a_newer_node_does_without_tsc(tmp_path):
    bot = create_bot(tmp_path / "bot", "typescript").parent
    assert converse(built(bot, without_tsc(NODE_24)), b'{"id":0}\n') == ('{"id":0}\n', "")
    refused = built(bot, without_tsc(NODE_18))
    assert refused.status == "toolchain_missing"
    assert "Install TypeScript" in refused.reason


@needs("lua", "perl", "awk")
def test_doctor_tries_each_language_and_lists_what_python_imports(tmp_path):
    slow = "c", "cpp", "java", "go", "typescript", "csharp", "kotlin", "haskell"
    # It answers outside the sandbox, but needs a file that no bot may read.
    perl = f'#!/bin/sh\nset -e\n. {write(tmp_path / "private", "")}\nexec perl "$@"'
    settings = "".join(f'{name}.tool = "no-such-tool"\n' for name in slow)
    settings += f'perl = {{ tool = "{write(tmp_path / "p/bin/pl", perl, 0o755)}" }}\n'
    settings += 'awk = { suffixes = [".awk"], run = "awk -f {entry}" }\n'
    settings += 'python.tool = "env/bin/python"\n'
    write(tmp_path / "arena.toml", f"[languages]\n{settings}")
    (tmp_path / "bots").mkdir()
    venv.create(tmp_path / "env", symlinks=True)
    write(next(tmp_path.glob("env/lib/*/site-packages")) / "cards.py", "")

    said = arena("doctor", cwd=tmp_path).stdout
    verdicts = {words[1]: words[0] for line in said.splitlines() if (words := line.split())[1:]}
    expected = {"python": "ok", "lua": "ok", "perl": "broken", "go": "missing", "awk": "found"}
    assert {name: verdicts[name] for name in expected} == expected
    assert "  arena.bot, arena.palace, cards\n" in said
