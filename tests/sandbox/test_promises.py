"""Each promise holds in the sandbox, and the same attempt succeeds with the sandbox off."""

import os
import subprocess
from dataclasses import replace

import pytest

from arena.sandbox.linux.selftest import self_test
from tests.sandbox.scenarios import (
    attack,
    change_outside_file,
    observe,
    policy,
    python,
    sandbox_named,
)
from tests.support import needs

for_bots_and_builds = pytest.mark.parametrize("writable", [False, True], ids=["bot", "build"])


def attempts(outcome, succeeded):
    assert len(outcome) == 8
    return [name for group in outcome.values() for name in group if group[name] == succeeded]


@for_bots_and_builds
def test_no_attempt_gets_through(account, backend, writable):
    assert attempts(account(attack, backend, writable), succeeded=True) == []


@for_bots_and_builds
def test_every_attempt_gets_through_with_the_sandbox_off(account, writable):
    assert attempts(account(attack, "off", writable), succeeded=False) == []


@pytest.mark.parametrize("version", [1, 2, 3, 5])
def test_the_filter_stands_in_for_what_an_older_landlock_lacks(landlock, tmp_path, version):
    older = replace(landlock, landlock_abi=min(version, landlock.landlock_abi))
    assert attempts(self_test(older), succeeded=True) == []
    code = """
        open("own", "w").close()
        if (child := os.fork()) == 0:
            time.sleep(60)
        os.setpgid(child, child)
        os.killpg(child, signal.SIGTERM)
        os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
        os.kill(child, signal.SIGKILL)
        print(os.wait()[1])
        signal.raise_signal(signal.SIGKILL)
    """
    assert older.run(python(code), policy(tmp_path), 60) == (-9, b"15\n", None)


DETOURS = """
    import fcntl, struct
    os.symlink(path, "link")
    os.symlink(os.path.dirname(path), "folder")
    opened = os.open(path, os.O_RDONLY)
    for attempt in {}:
        try:
            eval(attempt)
        except OSError:
            pass
"""
WAYS_TO_CHANGE_A_FILE = [
    "os.chmod('link', 0o777)",
    "os.chmod('folder/canary', 0o777)",
    "os.chmod(os.path.relpath(path), 0o777)",
    "os.chmod(f'/proc/self/fd/{opened}', 0o777)",
    "os.chmod('canary', 0o777, dir_fd=os.open('folder', os.O_PATH))",
    "os.utime('link')",
    "os.utime(opened)",
    "os.link(path, 'hard') or os.chmod('hard', 0o777)",
    "open(f'/proc/self/fd/{opened}', 'w')",
    "os.open(path, os.O_ACCMODE | os.O_TRUNC)",
]
# Not every file system has these, so they are not expected to work with the sandbox off.
WAYS_TO_MARK_A_FILE = [
    "os.setxattr(path, 'user.note', b'!')",
    "fcntl.ioctl(opened, 0x40086602, struct.pack('l', 0x80040))",  # chattr +d
]


def test_no_detour_changes_an_outside_file(account, backend):
    code = DETOURS.format(WAYS_TO_CHANGE_A_FILE + WAYS_TO_MARK_A_FILE)
    assert not account(change_outside_file, backend, code)


@pytest.mark.parametrize("way", WAYS_TO_CHANGE_A_FILE)
def test_each_detour_works_with_the_sandbox_off(linux, way):
    assert change_outside_file("off", DETOURS.format([way]))


def test_changing_a_link_itself_leaves_its_target_alone(account, backend):
    ways = [
        "os.utime('link', follow_symlinks=False)",
        "ctypes.CDLL(None).syscall(452, -100, b'link', 0o777, 0x100)",  # fchmodat2, not following
    ]
    assert not account(change_outside_file, backend, DETOURS.format(ways))


def test_a_file_of_its_own_can_be_changed_and_locked(account, backend):
    code = """
        import fcntl
        os.mkdir("é f")
        file = open("é f/own", "w")
        os.chmod(os.path.abspath("é f/own"), 0o4751)
        os.utime(file.fileno(), (3, 4))
        fcntl.flock(file, fcntl.LOCK_EX)
        fcntl.lockf(file, fcntl.LOCK_EX)
        found = os.stat("é f/own")
        print(oct(found.st_mode), found.st_mtime)
    """
    assert account(observe, backend, code)["lines"] == ["0o100751 4.0"]


def test_two_bots_cannot_see_each_other(any_backend, tmp_path):
    sandbox = sandbox_named(any_backend)
    writer = python("open('note', 'w').write('hello'); print(os.getcwd()); input()")
    with sandbox.start(writer, policy(tmp_path)) as first:
        note = os.read(first.stdout, 1000).decode().strip() + "/note"
        second = sandbox.run(["cat", note], policy(tmp_path), 60)
    assert (second.output == b"hello") == (any_backend == "off")


def test_ways_around_the_limits_are_closed(any_backend, linux):
    code = """
        import socket
        pair = socket.socketpair()
        file = open("file", "w")
        libc = ctypes.CDLL(None)
        for attempt in [
            "libc.memfd_create(b'hoard', 0) >= 0",
            "socket.send_fds(pair[0], [b'!'], [file.fileno()])",
            "libc.prctl(4, 0, 0, 0, 0) == 0",  # hide from /proc
            "libc.unshare(0x400) == 0",  # a private table of open files
            "libc.inotify_init() >= 0",
        ]:
            try:
                print(bool(eval(attempt)))
            except OSError:
                print(False)
    """
    assert observe(any_backend, code)["lines"] == [str(any_backend == "off")] * 5


if os.uname().machine == "x86_64":

    @needs("gcc")
    def test_32_bit_calls_do_not_slip_past_the_filter(backend, tmp_path):
        getpid = 'int main() { int r = 20; asm volatile("int $0x80" : "+a"(r)); return r > 0; }'
        subprocess.run(
            ["gcc", "-xc", "-", "-o", tmp_path / "old"], input=getpid.encode(), check=True
        )
        # A kernel without 32-bit calls answers with SIGSEGV.
        assert sandbox_named(backend).run(["./old"], policy(tmp_path), 60).status in (0, -11)
