"""The host's failures are told from a program's own, and a program cannot imitate one."""

import errno
import os
import resource
import signal
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import replace
from pathlib import Path

import pytest

from arena.cache import cache_folder
from arena.errors import HostError
from arena.sandbox.linux import backends
from arena.sandbox.linux.keeper.syscalls import NUMBERS
from tests.sandbox.conftest import usable
from tests.sandbox.scenarios import observe, policy, python, sandbox_named
from tests.support import ROOT, needs, wait_until

LIBC = """
import resource, struct
libc, me = ctypes.CDLL(None), os.getpid()
def child(work):
    if os.fork() == 0:
        work()
        os._exit(0)
def orphan(number):
    def middle():
        child(lambda: (libc.prctl(1, number), time.sleep(20)))
        time.sleep(0.1)
    child(middle)
    time.sleep(0.3)
    sys.exit(1)
def timer(number):
    made = ctypes.c_void_p()
    libc.timer_create(1, struct.pack("Qii48x", 0, number, 0), ctypes.byref(made))
    libc.timer_settime(made, 0, struct.pack("4q", 0, 0, 0, 1), None)
def forged(number):
    libc.syscall(QUEUE, me, number, struct.pack("5i108x", number, 0, 0, 0, 1))
""".replace("QUEUE", str(NUMBERS.get("rt_sigqueueinfo")))
IMITATIONS = {
    "kill": "os.kill(me, 9)",
    "terminate": "os.kill(me, 15)",
    "raise": "signal.raise_signal(9)",
    "raise with no room for its sender": (
        "resource.setrlimit(resource.RLIMIT_SIGPENDING, (0, 0)); signal.raise_signal(15)"
    ),
    "the group": "os.kill(0, 9)",
    "a child": "child(lambda: os.kill(me, 9))",
    "a forged sender": "forged(15)",
    "a timer": "timer(9)",
    "a terminating timer": "timer(15)",
    "a limit on CPU time": "resource.setrlimit(resource.RLIMIT_CPU, (0, 0)); spin(3)",
    "a parent's death": "orphan(9)",
    "a parent's terminating death": "orphan(15)",
    "the status": "os._exit(137)",
    "the words": "open('f', 'w'); raise OSError(28, os.strerror(28))",
    "its own limit on memory": (
        "resource.setrlimit(resource.RLIMIT_AS, (1 << 26, 1 << 26)); bytearray(1 << 27)"
    ),
}


@pytest.mark.parametrize("way", IMITATIONS)
def test_a_program_cannot_imitate_the_host(backend, tmp_path, way):
    argv = python(f"{LIBC}\n{IMITATIONS[way]}\ntime.sleep(20)")
    finished = sandbox_named(backend).run(argv, policy(tmp_path), 15)
    assert finished.status
    assert finished.exceeded is None
    assert b"NameError" not in finished.output


def failure_after(backend, folder, code, number, **limits):
    """Signals the program's newest process, once it has printed a line."""
    with sandbox_named(backend).start(python(LIBC + code), policy(folder, **limits)) as process:
        os.read(process.stdout, 100)
        wait_until(lambda: process.usage().processes == 1 + ("os.wait" in code))
        os.kill(list(process._latest().threads)[-1], number)
        wait_until(process.exit_status)
        process.kill()
        return process.host_failure(), process.usage().exceeded(policy(folder, **limits).limits)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize(
    "code",
    [
        "print(); time.sleep(20)",
        "child(lambda: (print(), time.sleep(20))); os.wait(); sys.exit(137)",
        "timer(signal.SIGURG); print(); time.sleep(20)",
    ],
    ids=["itself", "its child", "with a harmless timer"],
)
def test_a_signal_from_outside_is_the_hosts(backend, tmp_path, code, number):
    failure, _ = failure_after(backend, tmp_path, code, number)
    assert f"outside arena sent {number.name}" in failure


def test_a_program_killed_past_its_memory_limit_has_itself_to_blame(backend, tmp_path):
    code = "b'!' * (100 << 20); print(); time.sleep(20)"
    assert failure_after(backend, tmp_path, code, signal.SIGKILL, memory=64) == (None, "memory")


def in_new_process(setup, code, *, prefix=(), **limits):
    """What becomes of Python code in the sandbox, after the shell commands in `setup`."""
    script = f"""
        import tempfile
        from arena.errors import HostError
        from tests.sandbox.scenarios import *
        folder = os.environ.get("FOLDER") or tempfile.mkdtemp(dir=os.environ["HERE"])
        sandbox = sandbox_named("landlock")
        for code in {code!r}:
            argv = python(code) if isinstance(code, str) else code
            try:
                done = sandbox.run(argv, policy(folder, **{limits!r}), 60)
                print(done.exceeded or done.status, done.output[-40:] if not done.status else "")
            except HostError as error:
                print(error)
    """
    usable("landlock")
    command = [*prefix, "bash", "-ec", f'{setup}; exec "$@"', "-", sys.executable, "-c"]
    done = subprocess.run([*command, textwrap.dedent(script)], cwd=ROOT, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return [line.strip() for line in done.stdout.decode().splitlines()]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.setenv("HERE", str(tmp_path))


NEEDS = {
    "-v 900000": "mmap.mmap(-1, 1 << 30)",
    "-d 900000": "mmap.mmap(-1, 1 << 30, mmap.MAP_PRIVATE)",
    "-n 100": "[os.open('/dev/null', 0) for _ in range(200)]",
    "-f 1000": "open('f', 'wb').write(bytes(4 << 20))",
    "-s 1024": (
        "sys.setrecursionlimit(10**6); deep = []\nfor _ in range(15000): deep = [deep]\nrepr(deep)"
    ),
}


@pytest.mark.parametrize("limit", NEEDS)
def test_an_inherited_limit_is_lifted_or_else_named(limit):
    assert in_new_process(f"ulimit -S {limit}", [NEEDS[limit]]) == ["0 b''"]
    own = ["sys.exit(3)", "bytearray(1 << 45)", "ctypes.string_at(1)"]
    named, *others = in_new_process(f"ulimit {limit}", [NEEDS[limit], *own])
    assert f"`ulimit {limit[:2]}`" in named
    assert others == ["3", "1", "-11"]


def test_the_stack_is_the_same_from_any_shell():
    if resource.getrlimit(resource.RLIMIT_STACK)[1] != resource.RLIM_INFINITY:
        pytest.skip("the stack limit cannot be raised")
    assert in_new_process("ulimit -S -s unlimited", [["sh", "-c", "ulimit -s"]]) == ["0 b'8192\\n'"]


@pytest.fixture
def own_mounts():
    prefix = ("unshare", "--map-root-user", "--mount")
    if subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("needs user namespaces")
    return prefix


@needs("unshare")
def test_a_full_disk_is_the_hosts_only_within_the_limit(own_mounts):
    setup = 'export TMPDIR=$HERE/tmp; mkdir -p "$TMPDIR"; mount -t tmpfs -o size=4m none "$TMPDIR"'
    kept = "for n in range(12): os.write(os.open(str(n), os.O_CREAT | os.O_RDWR), bytes(1 << 19))"
    deleted = "try:\n open('f', 'wb').write(bytes(6 << 20))\nfinally:\n os.unlink('f')"
    crash = "raise OSError(28, os.strerror(28))"
    *full, own = in_new_process(setup, [kept, deleted, crash], prefix=own_mounts)
    assert ["has no room" in line for line in full] == [True, True]
    assert own == "1"
    assert in_new_process(setup, [kept], prefix=own_mounts, disk=2) == ["disk"]


@needs("unshare")
def test_a_folder_mounted_noexec_is_the_hosts(own_mounts):
    setup = 'export FOLDER=$HERE; mount -t tmpfs -o noexec none "$HERE"; cp /bin/true "$HERE"'
    said = in_new_process(setup, [["./true"], ["sh", "-c", "./true || exit 1"]], prefix=own_mounts)
    assert ["mounted noexec" in line for line in said] == [True, True]


def test_a_sparse_mapping_is_free_however_many_pages_came_and_went(backend):
    code = """
        sparse = mmap.mmap(-1, 1 << 30)
        sparse[0] = 1
        for _ in range(20):
            b'!' * (40 << 20)
        time.sleep(0.3)
    """
    seen = observe(backend, code)
    assert (seen["status"], seen["exceeded"]) == (0, None)


def test_the_first_landlock_lets_own_files_move_and_no_others(landlock, tmp_path):
    (tmp_path / "bot").mkdir()
    (canary := tmp_path / "canary").write_text("secret")
    code = f"""
        os.makedirs('a/b'); open('a/b/f', 'w'); os.symlink({str(tmp_path)!r}, 'out')
        os.rename('a/b/f', 'a/g'); os.rename('a/b/', os.path.abspath('c'))
        os.rename('g', 'h', src_dir_fd=os.open('a', 0), dst_dir_fd=os.open('c', 0))
        print(*os.listdir('c'))
        for old, new in [('out/canary', 'x'), ('c/h', 'out/h'), ('c/h', '../h'), ('c/..', 'y')]:
            try:
                os.rename(old, new)
            except OSError as error:
                print(error.errno)
    """
    finished = replace(landlock, landlock_abi=1).run(python(code), policy(tmp_path / "bot"), 60)
    refusals = [str(number) for number in (*[errno.EPERM] * 3, errno.EBUSY)]
    assert finished.output.decode().split() == ["h", *refusals]
    assert canary.exists()


def test_a_kernel_that_rejects_signal_scoping_gets_the_version_before(landlock, monkeypatch):
    start = backends.LinuxSandbox.start

    def rejecting(self, *arguments, **options):
        if self.landlock_abi >= 6:
            raise HostError("landlock_create_ruleset: Invalid argument")
        return start(self, *arguments, **options)

    monkeypatch.setattr(backends.LinuxSandbox, "start", rejecting)
    monkeypatch.setattr(backends.landlock, "abi", lambda: 6)
    assert backends.open_backend("landlock").landlock_abi == 5


@pytest.fixture
def dead_rules(landlock, monkeypatch):
    """Has Landlock's rules allow nothing beneath a folder, as on 9p."""
    order_of = backends.LinuxSandbox._order
    monkeypatch.delenv(backends.FORCE, raising=False)
    usable("bubblewrap")

    def beneath(folder):
        def without(self, *arguments):
            order = order_of(self, *arguments)
            if self.name == "landlock":
                for paths in (order.readable, order.writable):
                    paths[:] = [path for path in paths if not path.startswith(str(folder))]
            return order

        monkeypatch.setattr(backends.LinuxSandbox, "_order", without)

    return beneath


def test_landlock_is_passed_over_if_it_fails_on_the_cache(dead_rules):
    dead_rules(cache_folder())
    assert backends.first_working([]).name == "bubblewrap"


def test_landlock_is_passed_over_for_a_toolchain_that_it_fails_on(landlock, dead_rules, tmp_path):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as toolchain:  # another file system
        (library := Path(toolchain, "library")).write_text("found")
        dead_rules(toolchain)
        rules = replace(policy(tmp_path), readable=(library.parent,))
        assert landlock.run(["cat", str(library)], rules, 60).output == b"found"
