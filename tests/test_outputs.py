"""A result is written whole, or the command fails."""

import errno
import os
import resource
import stat
import subprocess
import sys

import pytest

from arena.errors import UsageError
from arena.files import write_output
from tests.publish.site.stores import make_results


def disk_fills():
    yield b"half"
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_failure_leaves_the_old_file_or_none(tmp_path):
    path = tmp_path / "out.csv"
    with pytest.raises(OSError, match=r"No space.*/out\.csv"):
        write_output(path, disk_fills())
    assert not os.listdir(tmp_path)
    path.write_bytes(b"old")
    with pytest.raises(OSError, match="No space"):
        write_output(path, disk_fills())
    assert (os.listdir(tmp_path), path.read_bytes()) == (["out.csv"], b"old")


def test_a_link_and_a_mode_stay(tmp_path):
    file, link = tmp_path / ("n" * 255), tmp_path / "link"
    file.touch(0o640)
    link.symlink_to(file.name)
    write_output(link, [b"a", b"b"])
    assert (link.is_symlink(), file.read_bytes()) == (True, b"ab")
    assert stat.S_IMODE(file.stat().st_mode) == 0o640


def test_a_pipe_or_an_open_file_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_output(pipe, [b"new"])
        assert reader.read() == b"new"
    (log := tmp_path / "log").write_bytes(b"old ")
    with log.open("ab") as opened:
        write_output(tmp_path / f"/dev/fd/{opened.fileno()}", [b"new"])
    assert log.read_bytes() == b"old new"


@pytest.mark.parametrize(("path", "message"), [(".", "is a folder"), ("no/a.csv", "no folder")])
def test_a_wrong_path_is_explained(tmp_path, path, message):
    with pytest.raises(UsageError, match=message):
        write_output(tmp_path / path, [b""])


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("command", ["rules", "games --format json", "export --output old"])
def test_no_command_succeeds_after_a_short_write(tmp_path, command, unbuffered):
    make_results(tmp_path / "results", deals=1)
    (tmp_path / "old").write_bytes(b"old")
    (out := tmp_path / "out").write_bytes(bytes((room := 1 << 16) - 10))
    with out.open("ab") as stdout:
        done = subprocess.run(
            [sys.executable, "-m", "arena", *command.split()],
            cwd=tmp_path,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            stdout=stdout,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(
                resource.RLIMIT_FSIZE, (10 if "old" in command else room,) * 2
            ),
        )
    assert done.returncode == 1
    assert done.stderr.startswith(b"Error: File too large")
    assert done.stderr.count(b"\n") == 1
    assert (tmp_path / "old").read_bytes() == b"old"
