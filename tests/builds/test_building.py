import json
import os
import pickle
import shutil
import stat
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from arena.builds import build, building, load_languages
from arena.cache import cache_folder
from arena.errors import HostError
from tests.submissions.handins import (
    LANGUAGES,
    SAYS_OK,
    built,
    converse,
    read,
    sandbox,
    says,
    write,
    zipped,
)

UNIQUE = "head -c 8 /dev/urandom | od -An -tx1"  # differs in each real build


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(write(tmp_path / "tmp", {})))


def scripted(tmp_path, script, run="echo ok"):
    manifest = f'build = {json.dumps(["sh", "-c", script])}\nrun = "sh main.sh"'
    return write(tmp_path / "bot", {"bot.toml": manifest, "main.sh": run})


def test_a_build_runs_in_a_copy_and_the_bot_in_a_read_only_one(tmp_path):
    bot = scripted(tmp_path, "echo 1 > made; rm bot.toml", run="exec 2>&-; echo 2 > made; cat made")
    assert says(bot) == "1"
    assert (
        sorted(os.listdir(bot)) == sorted(os.listdir(read(bot).snapshot)) == ["bot.toml", "main.sh"]
    )
    assert not list((tmp_path / "tmp").glob("arena-build-*"))


def test_a_build_is_confined(tmp_path, monkeypatch):
    monkeypatch.setenv("ORGANISERS_TOKEN", "canary")
    secret = write(tmp_path / "secret", "canary")
    bot = scripted(tmp_path, f"cat {secret}; echo $ORGANISERS_TOKEN; touch {tmp_path}/x; true")
    assert "canary" not in built(bot).log
    assert not (tmp_path / "x").exists()
    assert build(read(bot), LANGUAGES, sandbox("off")).log.startswith("canary")
    assert (tmp_path / "x").exists()


def test_a_build_cannot_leave_links_that_lead_outside(tmp_path):
    secret = write(tmp_path / "secret", "canary")
    script = (
        f"ln -s {secret} a; ln -s .. b; ln {secret} c; mkfifo d; ln -s $PWD/main.sh e; ln -s f f"
    )
    result = built(scripted(tmp_path, script))
    folder = result.program.folder
    assert sorted(os.listdir(folder)) == ["bot.toml", "e", "main.sh"]
    assert os.readlink(folder / "e") == "main.sh"
    assert "Left out a, b" in result.log


def test_a_build_that_locks_its_files_away_is_still_kept_and_cleared_up(tmp_path):
    bot = scripted(tmp_path, "mkdir a; echo ok > a/b; chmod 0 a/b a", run="cat a/b")
    assert says(bot) == "ok"
    assert not list((tmp_path / "tmp").glob("arena-build-*"))


@pytest.mark.parametrize(
    ("script", "seconds", "words"),
    [
        ("while :; do :; done", 0.3, "limit of 0.3 s"),
        ("sleep 100", 0.3, "limit of 0.3 s"),
        (
            "x=$(head -c 200000000 /dev/zero | tr '\\0' x); sleep 50",
            60,
            "limit of 64 MiB of memory",
        ),
        ("head -c 50000000 /dev/zero > big; sleep 50", 60, "limit of 4 MiB of disk"),
        ("for i in $(seq 30); do sleep 50 & done; wait", 60, "limit of 8 processes"),
        (f"mkdir -p {'a/' * 50}", 60, "too large or deep"),
    ],
    ids=["spins", "sleeps", "memory", "disk", "processes", "depth"],
)
def test_a_build_has_limits(tmp_path, monkeypatch, script, seconds, words):
    limits = replace(building.BUILD_LIMITS, memory=64, disk=4, processes=8)
    monkeypatch.setattr(building, "BUILD_LIMITS", limits)
    monkeypatch.setattr(building, "BUILD_SECONDS", seconds)
    result = built(scripted(tmp_path, script))
    assert result.status == "build_failed"
    assert words in result.reason


def test_a_builds_output_cannot_steer_a_terminal(tmp_path):
    result = built(
        scripted(tmp_path, "printf 'error: \\033[2J %s/x\\n' $PWD; yes | head -99999; false")
    )
    assert result.reason.startswith("error: \\x1b[2J x.")
    assert "\x1b" not in result.log
    assert len(result.log) < 70_000


def test_a_build_runs_once_however_many_ask_at_once(tmp_path):
    bot = scripted(tmp_path, f"sleep 0.2; {UNIQUE}")
    program = (
        "import sys, pathlib; from tests.submissions.handins import built;"
        "print(built(pathlib.Path(sys.argv[1])).log, end='')"
    )

    def in_a_process(_):
        return subprocess.check_output([sys.executable, "-c", program, bot], text=True)

    with ThreadPoolExecutor(6) as pool:
        logs = [pool.map(in_a_process, range(2)), pool.map(lambda _: built(bot).log, range(4))]
        (log,) = {log for some in logs for log in some}
    assert len(log.split()) == 8


def test_the_cache_tells_content_toolchain_and_sandbox_apart(tmp_path):
    tool = write(tmp_path / "toy/bin/toy", f"#!/bin/sh\n{UNIQUE}\n", 0o755)
    table = {"suffixes": [".toy"], "build": [str(tool)], "run": ["true"]}
    bot = write(tmp_path / "bot.toy", "1")

    def log(mode="auto"):
        languages = load_languages({"toy": table})
        return build(read(bot), languages, sandbox(mode)).log

    logs = [log(), log("off")]
    assert log() == logs[0]
    write(bot, "2")
    logs.append(log())
    write(tool, tool.read_text() + "# a newer release\n", 0o755)
    logs.append(log())
    assert len(set(logs)) == 4


@pytest.mark.parametrize(
    ("ending", "kept"),
    [("false", True), ("kill -9 $$", False), ("echo No space left on device; false", False)],
)
def test_a_failure_is_kept_unless_the_host_may_have_caused_it(tmp_path, ending, kept):
    bot = scripted(tmp_path, f"{UNIQUE}; {ending}")
    first, second = built(bot), built(bot)
    assert first.status == second.status == "build_failed"
    assert (first.log == second.log) == kept


def test_a_full_disk_is_not_the_bots_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(building, "_FULL_DISK_BYTES", 1 << 70)
    with pytest.raises(HostError, match="is full"):
        built(scripted(tmp_path, "false"))


def test_a_disk_that_was_full_only_during_the_build_is_noticed(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)

    def small_disk(folder):
        if not (folder / "bot/big").exists():
            return usage._replace(free=100 << 20)
        (folder / "bot/seen").touch()
        return usage._replace(free=0)

    monkeypatch.setattr(shutil, "disk_usage", small_disk)
    assert built(scripted(tmp_path, "echo No space left on device; false")).status == "build_failed"
    with pytest.raises(HostError, match="is full"):
        built(
            scripted(tmp_path, "touch big; until [ -e seen ]; do sleep 0.01; done; rm big; false")
        )


def test_a_damaged_snapshot_is_noticed_and_replaced(tmp_path):
    path = write(tmp_path / "bot.sh", SAYS_OK["sh"])
    write(read(path).snapshot / "bot.sh", "")
    bot = read(path)
    assert bot.read_files() == {"bot.sh": SAYS_OK["sh"].encode()}
    write(bot.snapshot / "bot.sh", "")  # in the middle of a run
    with pytest.raises(HostError, match="Run again"):
        build(bot, LANGUAGES, sandbox())
    assert says(path) == "ok"


def test_a_rerun_starts_no_process_and_unpacks_nothing(tmp_path):
    bots = write(tmp_path / "bots", {"a.zip": zipped({"a.py": ""}), "b.sh": "", "c.py": "?"})
    program = """if True:
        import pathlib, sys
        from arena.sandbox import open_sandbox
        from arena.builds import build, load_languages
        from arena.submissions import find_submissions
        seen = set()
        sys.addaudithook(lambda event, _: seen.add(event))
        languages = load_languages()
        for bot in find_submissions(pathlib.Path(sys.argv[1]), languages.suffixes):
            print(build(bot, languages, open_sandbox("off")).status)
        print(bool(seen & {"subprocess.Popen", "os.fork", "os.posix_spawn"}))
        print("arena.submissions.archives" in sys.modules)"""
    first, second = (subprocess.check_output([sys.executable, "-c", program, bots]) for _ in "12")
    assert first.split() == [b"ok", b"ok", b"build_failed", b"True", b"True"]
    assert second.split() == [b"ok", b"ok", b"build_failed", b"False", b"False"]


def test_a_build_can_be_sent_to_another_process(tmp_path):
    result = built(write(tmp_path / "bot.sh", SAYS_OK["sh"]))
    assert converse(pickle.loads(pickle.dumps(result))) == ("ok\n", "")


def test_the_cache_is_private_and_has_fallbacks(tmp_path, monkeypatch):
    assert cache_folder() == tmp_path / "cache"
    assert stat.S_IMODE(cache_folder().stat().st_mode) == 0o700
    monkeypatch.delenv("ARENA_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "xdg"))
    assert cache_folder() == tmp_path / "xdg/arena"
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert cache_folder() == tmp_path / ".cache/arena"
    monkeypatch.setenv("HOME", str(write(tmp_path / "a file", "")))
    assert cache_folder() == tmp_path / f"tmp/arena-cache-{os.getuid()}"
