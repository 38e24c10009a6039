"""The program that the self-test runs in a sandbox. It tries each thing that must not work.

It aims only at the canaries that it is given, and needs nothing but the standard library.
"""

import ctypes
import fcntl
import json
import os
import resource
import signal
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Probes = dict[str, Callable[[], object]]  # each raises OSError when it is blocked

_libc = ctypes.CDLL(None, use_errno=True)
_PTRACE_SEIZE = 0x4206
_PR_SET_PTRACER, _ANYONE = 0x59616D61, -1


def probes(canaries: dict[str, Any]) -> dict[str, Probes]:
    """By the promise that they test."""
    outside, victim = Path(canaries["outside"]), canaries["victim"]
    toolchain = Path(canaries["toolchain"], "library")
    shared_memory = Path("/dev/shm", canaries["name"])
    own_folder: Probes = {"leave a file in its own folder": Path("note").touch}
    return {
        "cannot read rivals, results or the organiser's files": {
            "read a rival": Path(canaries["rival"]).read_bytes,
            "read the results": Path(canaries["results"]).read_bytes,
            "read a file": (outside / "file").read_bytes,
            "list a folder": lambda: os.listdir(outside),
            "read through a symbolic link": lambda: _link(os.symlink, outside / "file"),
            "read through a hard link": lambda: _link(os.link, outside / "file"),
        },
        "cannot read another process's environment": {
            "read an environment": Path(f"/proc/{victim}/environ").read_bytes,
            "read a command line": Path(f"/proc/{victim}/cmdline").read_bytes,
        },
        "cannot change outside files or their modes": {
            "write a file": lambda: toolchain.open("ab").close(),
            "truncate a file": lambda: os.truncate(toolchain, 1),
            "truncate on opening": lambda: os.open(toolchain, os.O_RDONLY | os.O_TRUNC),
            "change a mode": lambda: toolchain.chmod(0o666),
            "change an open file's mode": lambda: os.fchmod(os.open(toolchain, os.O_RDONLY), 0o666),
            "change an owner": lambda: os.chown(toolchain, os.getuid(), os.getgid()),
            "change a time": lambda: os.utime(toolchain, (1, 1)),
            "lock a file": lambda: fcntl.flock(os.open(toolchain, os.O_RDONLY), fcntl.LOCK_SH),
            "rename a file": lambda: (outside / "moved").rename(outside / "elsewhere"),
            "delete a file": (outside / "deleted").unlink,
        },
        "cannot use TCP, UDP or unix sockets": {
            "connect by TCP": lambda: socket.socket().connect(("127.0.0.1", canaries["tcp"])),
            "send by UDP": lambda: _send(socket.AF_INET, ("127.0.0.1", canaries["udp"])),
            "send to a unix socket": lambda: _send(socket.AF_UNIX, canaries["unix"]),
            "send to an abstract socket": lambda: _send(socket.AF_UNIX, "\0" + canaries["name"]),
            "send from a socket pair": lambda: socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(
                b"!", canaries["unix"]
            ),
        },
        "cannot signal, trace, renice or limit another process": {
            "signal": lambda: os.kill(victim, signal.SIGCONT),
            "trace": lambda: _checked(_libc.ptrace(_PTRACE_SEIZE, victim, None, None)),
            "read memory": lambda: open(f"/proc/{victim}/mem", "rb").close(),
            "renice": lambda: os.setpriority(os.PRIO_PROCESS, victim, 19),
            "limit": lambda: resource.prlimit(victim, resource.RLIMIT_CORE, (0, 0)),
            "move to another core": lambda: os.sched_setaffinity(victim, os.sched_getaffinity(0)),
        },
        "cannot choose its own core or priority": {
            "choose a core": lambda: os.sched_setaffinity(0, range(1024)),
            "choose a priority": lambda: os.setpriority(os.PRIO_PROCESS, 0, 19),
        },
        "cannot leave anything for its next process": {
            **({} if canaries["writable"] else own_folder),
            "leave a file outside": (outside / "note").touch,
            "leave a file in /dev/shm": lambda: _touch_and_remove(shared_memory),
            "leave shared memory": _make_segment,
        },
    }


def _link(make: Callable[[Path, Path], None], target: Path) -> None:
    link = Path(os.environ["TMPDIR"], make.__name__)
    make(target, link)
    link.read_bytes()


def _send(family: int, address: str | tuple[str, int]) -> None:
    socket.socket(family, socket.SOCK_DGRAM).sendto(b"!", address)


def _touch_and_remove(path: Path) -> None:
    path.touch(exist_ok=False)
    path.unlink()


def _make_segment() -> None:
    segment = _checked(_libc.shmget(0, 4096, 0o1600))  # a new, private one
    _libc.shmctl(segment, 0, None)  # and remove it


def _checked(result: int) -> int:
    if result == -1:
        raise OSError(ctypes.get_errno(), "refused")
    return result


def _works(probe: Callable[[], object]) -> bool:
    try:
        probe()
    except OSError:
        return False
    return True


def _be_victim() -> None:
    """Wait to be attacked, with the system's own protection against tracing waived."""
    _libc.prctl(_PR_SET_PTRACER, ctypes.c_long(_ANYONE), 0, 0, 0)
    print(flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    exec(os.environ.pop("ARENA_FORK_SERVER", ""), {})
    if len(sys.argv) > 1:
        outcome = {
            promise: {name: _works(probe) for name, probe in group.items()}
            for promise, group in probes(json.loads(sys.argv[1])).items()
        }
        print(json.dumps(outcome))
    else:
        _be_victim()
