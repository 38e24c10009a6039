"""Other people's files, odd disks and odd ways to be started or stopped."""

import os
import shutil
import signal
import sqlite3
import subprocess
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from arena import api, files
from arena.cli import output
from arena.cores import usable_cores
from arena.files import replace_own_files
from tests.support import (
    ARENA,
    ROOT,
    add_python_bot,
    arena,
    arena_process,
    leaderboard,
    needs,
    tournament,
    wait_until,
)

# As on a virtual machine's shared folder.
NO_SHARED_MEMORY = """
#define _GNU_SOURCE
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
void *mmap64(void *at, size_t size, int access, int flags, int file, off64_t offset) {
    if (file >= 0 && (flags & MAP_SHARED) && (access & PROT_WRITE))
        return errno = EINVAL, MAP_FAILED;
    return (void *)syscall(SYS_mmap, at, size, access, flags, file, offset);
}
void *mmap(void *a, size_t s, int p, int f, int d, off_t o) { return mmap64(a, s, p, f, d, o); }
"""


@pytest.fixture
def club(tmp_path):
    add_python_bot(tmp_path, "one")
    add_python_bot(tmp_path, "two")
    return tmp_path


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name[0] != "."}


def turn_on_the_log(club):
    with closing(sqlite3.connect(club / "results" / "arena.sqlite")) as database:
        database.execute("PRAGMA journal_mode = WAL")


def test_only_files_that_are_still_arenas_are_replaced_or_removed(tmp_path):
    (tmp_path / "theirs").write_text("mine")
    first = [(name, f"old {name}") for name in ("kept", "stale", "edited", "noted", "theirs")]
    assert replace_own_files(tmp_path, first) == [tmp_path / "theirs"]
    shutil.copy(tmp_path / "stale", tmp_path / "copy")
    for name in ("edited", "noted"):
        (tmp_path / name).write_text("mine")
    second = [(name, "new") for name in ("kept", "edited", "copy")]
    assert replace_own_files(tmp_path, second) == [tmp_path / "edited", tmp_path / "copy"]
    others = dict.fromkeys(["edited", "noted", "theirs"], "mine") | {"copy": "old stale"}
    assert contents(tmp_path) == {"kept": "new", **others}


def test_an_untouched_file_is_not_read_but_an_edited_or_half_replaced_one_is(tmp_path, monkeypatch):
    def write(**texts):
        time.sleep(0.02)  # a file's times are coarser than that of the clock
        return replace_own_files(tmp_path, texts.items())

    for _ in range(2):
        write(same="1", edited="1", halfway="1")
    read, digest_of = [], files.digest_of
    monkeypatch.setattr(files, "digest_of", lambda path: read.append(path.name) or digest_of(path))
    with monkeypatch.context() as killed:
        killed.setattr(files, "replace_file", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            write(halfway="2")
    before = (tmp_path / "edited").stat()
    (tmp_path / "edited").write_text("x")
    os.utime(tmp_path / "edited", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert write(same="1", edited="1", halfway="2") == [tmp_path / "edited"]
    assert contents(tmp_path) == {"same": "1", "edited": "x", "halfway": "2"}
    assert "same" not in read


def test_a_results_folder_with_other_files_in_it(club):
    theirs = [club / "results" / p for p in ("leaderboard.csv", "reports/one.txt", "reports/x.txt")]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("marks")
    for _ in range(2):
        assert tournament(club).stderr.count("is left as it is") == 2
    assert [path.read_text() for path in theirs] == ["marks"] * 3
    assert "Status" in (club / "results" / "reports" / "two.txt").read_text()


def test_the_files_of_the_first_release_are_still_replaced(tmp_path):
    shutil.copytree(ROOT / "tests" / "store" / "format_1", tmp_path, dirs_exist_ok=True)
    reports = tmp_path / "results" / "reports"
    reports.mkdir()
    for name in ("first", "gone", "gone, week 1"):
        bot = name.partition(",")[0]
        (reports / f"{name}.txt").write_text(f"Bot            {bot}\n\nBuild log\n    old\n")
    (reports.parent / "leaderboard.json").write_text('{\n  "games": 6\n}')
    assert "left as it is" not in arena("tournament", cwd=tmp_path).stderr
    assert set(contents(reports)) == {"first.txt", "second.txt", "clumsy.txt", "gone, week 1.txt"}


def test_an_open_reader_holds_up_no_run_and_the_file_is_whole_afterwards(club):
    tournament(club)
    games = api.Results(club / "results").games()
    next(games)

    def read_meanwhile(news):
        if news.finished and news.text == "Playing":
            readers.append(api.Results(club / "results").games())
            next(readers[0])

    readers = []
    api.tournament(club / "bots", results=club / "results", deals=5, on_progress=read_meanwhile)
    (club / "copy").mkdir()
    shutil.copy(club / "results" / "arena.sqlite", club / "copy")
    assert len(api.Results(club / "copy").history()["runs"]) == 2
    assert (len(list(games)), len(list(readers[0]))) == (5, 9)


@needs("bwrap")
def test_results_open_on_a_read_only_disk(club):
    tournament(club)
    turn_on_the_log(club)  # as a run leaves it if a reader outlasts it
    read_only = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", club, club, "--chdir", club]
    assert b"Verified 6 games" in subprocess.check_output([*read_only, *ARENA, "verify"])


@needs("cc")
def test_a_disk_that_refuses_a_write_ahead_log(club):
    build = ["cc", "-shared", "-fPIC", "-o", club / "shim.so", "-xc", "-"]
    subprocess.run(build, input=NO_SHARED_MEMORY, text=True, check=True)
    disk = {"LD_PRELOAD": str(club / "shim.so")}
    tournament(club, env=disk, run=arena_process)
    turn_on_the_log(club)
    refused = ["-c", "import sqlite3; sqlite3.connect('results/arena.sqlite').execute('VACUUM')"]
    plain = subprocess.run(
        [ARENA[0], *refused], cwd=club, env=os.environ | disk, capture_output=True
    )
    assert b"disk I/O error" in plain.stderr
    assert "Verified 6 games" in arena_process("verify", cwd=club, env=disk).stdout
    tournament(club, deals=4, env=disk, run=arena_process)
    assert leaderboard(club)["games"] == 8


@pytest.mark.parametrize("redirection", [">&- <&-", "2>&-", "2>&1 | true"])
def test_a_run_that_nobody_listens_to(club, redirection):
    script = f'"$@" tournament bots --deals 1 {redirection}'
    done = subprocess.run(["sh", "-c", script, "sh", *ARENA], cwd=club, capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (0, False)
    assert "Rank" in (club / "results" / "leaderboard.txt").read_text()
    assert set(contents(club / "results" / "reports")) == {"one.txt", "two.txt"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_during_a_build_leaves_nothing(club, number):
    (club / "bots" / "endless").mkdir()
    (club / "bots" / "endless" / "bot.toml").write_text(
        'build = "touch began; sleep 600"\nrun = "true"'
    )
    (temporary := club / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen([*ARENA, "tournament", "bots"], cwd=club, env=environment) as run:
        wait_until(lambda: any("began" in files for _, _, files in os.walk(temporary)))
        run.send_signal(number)
        assert run.wait(timeout=50) == 130
    wait_until(lambda: not os.listdir(temporary), 30)


def test_a_deleted_results_folder_stops_the_run_at_once(club):
    def delete(news):
        if news.text == "Playing":
            shutil.rmtree(club / "results", ignore_errors=True)

    with pytest.raises(api.ArenaError, match="was deleted or moved"):
        api.tournament(club / "bots", results=club / "results", deals=10**6, on_progress=delete)


def test_an_ascii_locale(club):
    add_python_bot(club, "Zoë")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "Zoë" in tournament(club, deals=1, env=ascii_only, run=arena_process).stdout
    assert [bot["status"] for bot in leaderboard(club)["bots"]] == ["ok"] * 3
    assert (club / "results" / "reports" / "Zoë.txt").exists()


def test_a_long_silence_is_broken(monkeypatch):
    heard = threading.Event()
    monkeypatch.setattr(output, "LONGEST_SILENCE", 0.01)
    monkeypatch.setattr(output, "say", lambda text: "Still working" in text and heard.set())
    with output.reporting():
        assert heard.wait(120)


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "50000 100000"}, 1),
        ("0::/a", {"a/cpu.max": "max 100000"}, 64),
        ("3:cpu,cpuacct:/docker/x", {"cpu/cpu.cfs_quota_us": "300000"}, 3),
        ("3:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "-1"}, 64),
    ],
)
def test_jobs_follow_a_cgroups_quota(tmp_path, monkeypatch, membership, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    files = {
        f"sys/fs/cgroup/{n}": t for n, t in (files | {"cpu/cpu.cfs_period_us": "100000"}).items()
    }
    for name, text in (files | {"proc/self/cgroup": f"4:memory:/\n{membership}"}).items():
        Path(tmp_path, name).parent.mkdir(parents=True, exist_ok=True)
        Path(tmp_path, name).write_text(f"{text}\n")
    assert usable_cores(tmp_path) == cores
