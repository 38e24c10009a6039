"""The cache mends itself and keeps to its size, and nothing is left in the temporary folder."""

import os
import subprocess
import sys
import tempfile

import pytest

from arena import cache
from arena.builds import is_intact, tidy_up
from arena.builds.build_dir import build_dir
from arena.errors import UsageError
from tests.submissions.handins import built, read, says, write, zipped
from tests.support import ROOT

MIB = 1 << 20


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(write(tmp_path / "tmp", {})))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))


def other_process(code, *arguments):
    """Runs `code`, and then waits until its input is closed."""
    script = f"import pathlib, sys\n{code}\nprint(flush=True)\nsys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([sys.executable, "-c", script, *arguments], cwd=ROOT, **pipes)
    assert process.stdout.readline()
    return process


@pytest.mark.parametrize("part", ["sources", "builds", "kits", "notes"])
def test_a_truncated_cache_is_made_again(tmp_path, part):
    files = {"bot.toml": 'name = "ann"', "main.py": "import w", "w.py": "print('ok')"}
    path = write(tmp_path / "a.zip", zipped(files))
    program = built(path).program
    damaged = [file for file in (tmp_path / "cache" / part).rglob("*.*") if file.is_file()]
    assert damaged
    for file in damaged:
        if file.suffix != ".sizes":
            file.chmod(0o600)
            os.truncate(file, file.stat().st_size // 2)
    assert is_intact(program) == (part != "builds")
    assert (read(path).name, says(path)) == ("ann", "ok")
    assert is_intact(program)


def test_a_cache_that_cannot_execute_gives_way_to_one_that_can(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "is_noexec", lambda folder: folder == str(tmp_path / "cache"))
    assert cache.cache_folder().parent == tmp_path / "tmp"


def test_the_cache_drops_what_was_used_longest_ago_unless_a_run_needs_it(tmp_path, monkeypatch):
    paths = [write(tmp_path / f"{n}.sh", bytes([n]) * MIB) for n in range(5)]
    reads = (
        "from arena.submissions import *\n[read_submission(pathlib.Path(p)) for p in sys.argv[1:]]"
    )
    with other_process(reads, paths[0]):
        other_process(reads, *paths[1:4]).communicate()
        lists = list((tmp_path / "cache/sources").glob("*.sizes"))
        for sizes in lists:
            (script,) = sizes.with_suffix("").iterdir()
            os.utime(sizes, (int(script.stem),) * 2)
        read(paths[4])

        def left_under(limit):
            monkeypatch.setenv("ARENA_CACHE_SIZE", str(limit))
            read(write(tmp_path / "new.sh", str(limit)))
            tidy_up()
            return sorted(p.name for p in tmp_path.glob("cache/sources/*/?.sh"))

        assert left_under(4) == ["0.sh", "3.sh", "4.sh"]
        assert left_under(0) == ["0.sh", "4.sh"]
    assert left_under(1) == ["4.sh"]


def test_a_size_that_is_no_number_is_refused(monkeypatch):
    monkeypatch.setenv("ARENA_CACHE_SIZE", "2 GB")
    with pytest.raises(UsageError, match="number of MiB"):
        tidy_up()


def test_the_build_folder_of_a_killed_run_is_swept_but_not_a_living_ones(tmp_path):
    code = "from arena.builds.build_dir import *\nit = build_dir({'a': b''})\nit.__enter__()"
    with other_process(code) as process, build_dir({"a": b""}) as own:
        tidy_up()
        assert len(os.listdir(tmp_path / "tmp")) == 2
        process.kill()
        process.wait()
        tidy_up()
        assert os.listdir(tmp_path / "tmp") == [own.parent.name]
