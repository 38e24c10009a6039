"""Memory, processes, disk and CPU time are counted, however a program tries to hide them."""

import pytest

from arena.limits import Limits
from arena.sandbox import Usage
from arena.sandbox.linux.meter import QueueTime
from tests.sandbox.scenarios import leaves_tmpdir, observe

LIMITS = {"memory": 64, "disk": 2, "processes": 8}
PLAIN = {
    "memory": "hoard = b'!' * (100 << 20)",
    "processes": "for _ in range(20): os.fork() or (time.sleep(20), os._exit(0))",
    "disk": "for n in range(3): open(str(n), 'wb').write(bytes(1 << 20))",
}
HIDDEN = {
    "spread over children": (
        "memory",
        "os.fork(); os.fork(); hoard = os.urandom(1024) * (30 << 10)",
    ),
    "shared and dropped from the page table": (
        "memory",
        """
        hoard = mmap.mmap(-1, 100 << 20)
        for start in range(0, 100 << 20, 1 << 20):
            hoard.write(bytes(1 << 20))
            hoard.madvise(mmap.MADV_DONTNEED, start, 1 << 20)
        """,
    ),
    "behind a first thread that has exited": (
        "memory",
        """
        import threading
        def hoard():
            time.sleep(0.05)
            held = b'!' * (100 << 20)
            time.sleep(20)
        threading.Thread(target=hoard).start()
        ctypes.CDLL(None).syscall({"x86_64": 60, "aarch64": 93}[os.uname().machine], 0)
        """,
    ),
    "one endless file": (
        "disk",
        "file = open('big', 'wb')\nfor _ in range(100): file.write(bytes(1 << 20))",
    ),
    "empty files": ("disk", "for n in range(600): open(str(n), 'w').close()"),
    "deleted but open": (
        "disk",
        """
        for _ in range(3):
            file = os.open('gone', os.O_CREAT | os.O_WRONLY)
            os.unlink('gone')
            os.write(file, bytes(1 << 20))
        """,
    ),
    "deleted but mapped": (
        "disk",
        """
        for _ in range(3):
            file = os.open('gone', os.O_CREAT | os.O_RDWR)
            os.unlink('gone')
            os.write(file, bytes(1 << 20))
            ctypes.CDLL(None).mmap(None, 1 << 20, mmap.PROT_READ, mmap.MAP_SHARED, file, None)
            os.close(file)
        """,
    ),
    "in a locked folder": (
        "disk",
        "os.mkdir('d', 0o300)\nfor n in range(3): open(f'd/{n}', 'wb').write(bytes(1 << 20))",
    ),
}


@pytest.mark.parametrize("limit", PLAIN)
def test_passing_a_limit_is_noticed(any_backend, limit):
    assert observe(any_backend, PLAIN[limit], LIMITS, until_exceeded=True)["exceeded"] == limit


@pytest.mark.parametrize("trick", HIDDEN)
def test_hiding_does_not_help(account, backend, trick):
    limit, code = HIDDEN[trick]
    seen = account(observe, backend, code, LIMITS, until_exceeded=True)
    assert seen["exceeded"] == limit, seen["errors"]


def test_a_program_at_its_limits_is_left_alone(account, backend):
    code = """
        import subprocess
        shared_with_children = b'!' * (35 << 20)
        open('file', 'wb').write(bytes(1 << 20))
        for _ in range(6):
            os.fork() or (time.sleep(60), os._exit(0))
        for _ in range(40):
            subprocess.run(['true'])
        time.sleep(0.2)
    """
    seen = account(observe, backend, code, LIMITS)
    assert (seen["status"], seen["exceeded"], seen["errors"]) == (0, None, "")


def test_memory_that_is_only_reserved_is_free(backend):
    code = """
        held = [mmap.mmap(-1, 1 << 29, kind) for kind in (mmap.MAP_SHARED, mmap.MAP_PRIVATE)]
        time.sleep(0.2)
    """
    seen = observe(backend, code, LIMITS)
    assert (seen["status"], seen["exceeded"]) == (0, None)


def test_a_child_about_to_exec_does_not_double_its_parent(backend):
    code = """
        held = b'!' * (40 << 20)
        os.mkfifo('slow')
        os.fork() or (time.sleep(0.2), open('slow', 'w'), os._exit(0))
        stall = (os.POSIX_SPAWN_OPEN, 0, 'slow', os.O_RDONLY, 0)
        os.posix_spawn('/bin/sh', ['sh', '-c', ''], {}, file_actions=[stall])
    """
    seen = observe(backend, code, LIMITS)
    assert (seen["status"], seen["exceeded"]) == (0, None)


def test_a_fork_storm_stops_at_the_limit(account, backend):
    code = "for _ in range(7): os.fork() or os.write(1, b'born\\n')"
    seen = account(observe, backend, code, LIMITS, until_exceeded=True)
    assert seen["exceeded"] == "processes"
    assert len(seen["lines"]) < LIMITS["processes"]
    assert seen["processes"] <= 2 * LIMITS["processes"]  # each may be halted in a fork


@pytest.mark.parametrize(
    "task",
    ["_thread.start_new_thread(time.sleep, (20,))", "zombie()"],
    ids=["threads", "zombies"],
)
def test_process_ids_cannot_be_hoarded(backend, task):
    code = f"""
        import _thread
        def zombie():
            os.waitid(os.P_PID, os.fork() or os._exit(0), os.WEXITED | os.WNOWAIT)
        for _ in range(150):
            {task}
        print("all started")
    """
    seen = observe(backend, code, {"memory": 32}, until_exceeded=True)
    assert (seen["exceeded"], seen["lines"]) == ("memory", [])


THINKERS = {
    "threads": """
        import threading
        threading.Thread(target=spin, args=(0.1,)).start()
    """,
    "children": """
        for _ in range(20):
            os.fork() or (spin(0.005), os._exit(0))
            os.wait()
    """,
    "orphans": """
        for _ in range(20):
            done, holder = os.pipe()
            os.fork() or (os.fork() or spin(0.005), os._exit(0))
            os.close(holder)
            os.read(done, 1)
    """,
    "children that the kernel reaps": """
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        for _ in range(20):
            done, holder = os.pipe()
            os.fork() or (spin(0.005), signal.raise_signal(signal.SIGKILL))
            os.close(holder)
            os.read(done, 1)
    """,
}


@pytest.mark.parametrize("thinker", THINKERS)
def test_all_thinking_is_counted(backend, thinker):
    cpu = observe(backend, THINKERS[thinker])["cpu"]
    assert cpu == sorted(cpu)
    assert cpu[-1] >= 0.1


@pytest.mark.parametrize("thinker", ["threads", "children"])
def test_thinking_is_counted_with_the_sandbox_off(thinker):
    assert observe("off", THINKERS[thinker])["cpu"][-1] >= 0.1


def test_a_dead_child_is_counted_once(any_backend):
    code = """
        os.fork() or (spin(0.3), os._exit(0))
        os.wait()
        time.sleep(0.05)
        print(sum(os.times()[:4]))
    """
    seen = observe(any_backend, code)
    assert seen["cpu"][-1] == pytest.approx(float(seen["lines"][0]), abs=0.15)


def test_a_tmpdir_cannot_be_made_undeletable(account, any_backend):
    code = """
        home = os.getcwd()
        os.mkdir('locked', 0o300)
        open('locked/file', 'w').close()
        os.chmod('locked', 0)
        for _ in range(50):
            os.mkdir('deeper' * 20)
            os.chdir('deeper' * 20)
        os.chmod(home, 0)
        print('done')
    """
    assert account(leaves_tmpdir, any_backend, code) == ["done", False]


def test_a_limit_may_be_reached_but_not_passed():
    limits = Limits(memory=1, processes=2, disk=3)
    full = Usage(0, 0, False, 1 << 20, 2, 3 << 20)
    assert full.exceeded(limits) is None
    for name in ("memory", "processes", "disk"):
        assert full._replace(**{name: getattr(full, name) + 1}).exceeded(limits) == name


def test_waiting_is_credited_late_but_never_faster_than_the_clock(monkeypatch):
    now = 100.0
    monkeypatch.setattr("time.monotonic", lambda: now)
    waiting = QueueTime()
    credited = []
    for step, summed, runnable in [(1, 0, False), (1, 0, True), (1, 1.5, False), (1, 500, False)]:
        now += step
        waiting.update(summed, runnable, began=now)
        credited.append(waiting.seconds)
    assert credited == [0, 0, 1.5, 2.5]
