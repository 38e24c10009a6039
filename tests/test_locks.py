"""What arena takes for granted of `files.locked`, for a lock file and for a folder."""

import errno
import fcntl
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.files import Busy, locked

HOLDER = """
import os, pathlib, sys
from arena.files import locked
with locked(pathlib.Path(sys.argv[1]), wait=False):
    if "fork" in sys.argv and os.fork() == 0:
        print("held", flush=True)
        os.read(int(sys.argv[-1]), 1)
        os._exit(0)
    if "fork" not in sys.argv:
        print("held", flush=True)
    input()
print("released", flush=True)
input()
"""


@pytest.fixture(params=["file", "folder"])
def path(request, tmp_path):
    return tmp_path / "lock" if request.param == "file" else tmp_path


@pytest.fixture
def hold():
    """Starts a process that holds a lock. Any child that it forks lives until the test ends."""
    until, over = os.pipe()
    holders = []

    def start(path, *flags):
        argv = [sys.executable, "-c", HOLDER, path, *flags, str(until)]
        pipe = subprocess.PIPE
        holder = subprocess.Popen(argv, bufsize=0, stdin=pipe, stdout=pipe, pass_fds=[until])
        holders.append(holder)
        assert holder.stdout.readline() == b"held\n"
        return holder

    yield start
    os.close(over)
    os.close(until)
    for holder in holders:
        with holder:
            holder.kill()


def is_free(path):
    try:
        with locked(path, wait=False):
            return True
    except Busy:
        return False


def test_a_refused_attempt_leaves_the_holder_its_lock(path):
    with locked(path), ThreadPoolExecutor(1) as thread:
        assert not is_free(path)
        assert not thread.submit(is_free, path).result()
        other = subprocess.run([sys.executable, "-c", HOLDER, path], input=b"", capture_output=True)
        assert b"Busy" in other.stderr
    assert is_free(path)


def test_threads_take_turns(path):
    inside = []

    def visit(number):
        with locked(path):
            inside.append(number)
            time.sleep(0.01)
            inside.append(number)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(visit, range(4)))
    assert inside[::2] == inside[1::2]


def test_a_killed_holder_leaves_it_free(path, hold):
    holder = hold(path)
    assert not is_free(path)
    holder.kill()
    holder.wait()
    assert is_free(path)


def test_a_forked_child_neither_releases_it_nor_keeps_it(path, hold):
    holder = hold(path, "fork")
    assert not is_free(path)
    holder.stdin.write(b"\n")
    assert holder.stdout.readline() == b"released\n"
    assert is_free(path)


def test_a_killed_holders_child_does_not_keep_a_lock_file(tmp_path, hold):
    holder = hold(tmp_path / "lock", "fork")
    holder.kill()
    holder.wait()
    assert is_free(tmp_path / "lock")


def test_locking_a_folder_writes_nothing(tmp_path):
    before = tmp_path.stat().st_mtime_ns
    with locked(tmp_path):
        assert not os.listdir(tmp_path)
    assert tmp_path.stat().st_mtime_ns == before


def test_a_disk_without_locks_stops_only_those_who_require_one(path, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", flock)
    with pytest.raises(OSError, match="No locks"):
        is_free(path)
    with pytest.raises(OSError, match="the block's own"), locked(path, required=False):
        raise OSError("the block's own")
