"""The quick start in C and the plain fork give a program the very same state."""

import os
import struct
import sys
from pathlib import Path

import pytest

from tests.sandbox.scenarios import policy

pytest.importorskip("arena.sandbox.linux.keeper._spawn")
FIELDS = ("Umask", "Uid", "SigBlk", "SigIgn", "Cap", "NoNewPrivs", "Seccomp", "Spec", "Cpus")
SCRIPT = 'true <"$1" && echo read || echo refused; read line'
ALLOW_ALL = struct.pack("HBBI", 6, 0, 0, 0x7FFF0000)  # a seccomp filter of one instruction


def state(sandbox, folder, program, canary):
    with sandbox.start([program, "-c", SCRIPT, "sh", str(canary)], policy(folder)) as process:
        said = os.read(process.stdout, 100)
        pid = process._latest().pid
        proc = Path(f"/proc/{pid}")
        status = (proc / "status").read_text().splitlines()
        return {
            "said": said,
            "status": [line for line in status if line.startswith(FIELDS)],
            "limits": (proc / "limits").read_text(),
            "files": sorted(name for name in os.listdir(proc / "fd") if int(name) < 10),
            "folder": os.readlink(proc / "cwd"),
            "environment": (proc / "environ").read_text().replace(process._order.tmpdir, ""),
            "leads a session": os.getsid(pid) == pid,
            "oom": (proc / "oom_score_adj").read_text(),
            "keeper's oom": Path(f"/proc/{process.keeper_pid}/oom_score_adj").read_text(),
        }


def test_both_ways_of_starting_agree(landlock, tmp_path):
    (folder := tmp_path / "bot").mkdir()
    (canary := tmp_path / "canary").touch()
    # Only the fork searches the PATH.
    quick, forked = (state(landlock, folder, name, canary) for name in ("/bin/sh", "sh"))
    assert quick == forked
    assert (quick["said"], quick["files"]) == (b"refused\n", ["0", "1", "2"])
    assert quick["keeper's oom"] == Path("/proc/self/oom_score_adj").read_text()


def test_a_program_does_not_get_the_filter_of_an_earlier_one(landlock, tmp_path, monkeypatch):
    def can_make_a_socket():
        argv = [sys.executable, "-Sc", "import _socket; _socket.socket()"]
        return landlock.run(argv, policy(tmp_path), 60)[0] == 0

    def with_another_filter(*arguments):
        order = usual_order(*arguments)
        order.seccomp = ALLOW_ALL
        return order

    assert not can_make_a_socket()
    usual_order = type(landlock)._order
    with monkeypatch.context() as patch:
        patch.setattr(type(landlock), "_order", with_another_filter)
        assert can_make_a_socket()
    assert not can_make_a_socket()


def test_a_failed_quick_start_is_explained_by_the_fork(landlock, tmp_path):
    finished = landlock.run(["./absent"], policy(tmp_path), 60)
    assert finished == (127, b"cannot run ./absent: No such file or directory\n", None)
