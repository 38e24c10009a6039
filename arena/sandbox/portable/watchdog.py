"""Ends the programs of an arena that was killed. macOS has no way to ask that of the kernel.

The watchdog is one process for each of arena's. It is told of every program through a pipe, whose
end means that its owner has gone.
"""

import atexit
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from threading import Lock

from arena.sandbox.portable.descendants import Descendants

assert sys.platform != "win32"

# It imports nothing unless there is something to end, so that it starts and leaves in no time.
_BOOT = """
import sys
programs = {{}}
for line in sys.stdin:
    tmpdir, leader = line.split()
    programs[tmpdir] = leader
    if leader == "ended":
        del programs[tmpdir]
if programs:
    sys.path[:] = {path!r}
    from {module} import clean_up
    clean_up((bytes.fromhex(tmpdir), int(leader)) for tmpdir, leader in programs.items())
"""
_lock = Lock()
_watchdog: subprocess.Popen[bytes] | None = None


def watch(tmpdir: str, leader: int = 0) -> None:
    global _watchdog
    with _lock:
        if _watchdog is None or _watchdog.poll() is not None:
            boot = _BOOT.format(path=sys.path, module=__name__)
            _watchdog = subprocess.Popen(
                [sys.executable, "-c", boot, "arena", "watchdog"],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
    _tell(tmpdir, str(leader))


def forget(tmpdir: str) -> None:
    _tell(tmpdir, "ended")


def _tell(tmpdir: str, news: str) -> None:
    with _lock, suppress(BrokenPipeError):
        if _watchdog and _watchdog.stdin:
            _watchdog.stdin.write(f"{os.fsencode(tmpdir).hex()} {news}\n".encode())


def clean_up(programs: Iterable[tuple[bytes, int]]) -> None:
    for tmpdir, leader in programs:
        descendants = Descendants(os.fsdecode(tmpdir), already_running=True)
        if leader:
            descendants.add_leader(leader)
        descendants.kill()
        shutil.rmtree(tmpdir, ignore_errors=True)


def _hang_up() -> subprocess.Popen[bytes] | None:
    global _watchdog
    watchdog, _watchdog = _watchdog, None
    if watchdog and watchdog.stdin:
        watchdog.stdin.close()
    return watchdog


@atexit.register
def _stop() -> None:
    if watchdog := _hang_up():
        watchdog.wait()


def _after_fork() -> None:
    """The copy of the pipe would hide the owner's death."""
    global _lock
    _lock = Lock()
    if watchdog := _hang_up():
        watchdog.returncode = 0  # not our child: nothing to wait for


os.register_at_fork(after_in_child=_after_fork)
