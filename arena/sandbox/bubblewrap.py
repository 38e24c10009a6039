"""The bubblewrap command that gives a program a world of its own."""

import os
from collections.abc import Sequence

from arena.errors import HostError
from arena.sandbox.keeper.child import PASSED_FILTER, PASSED_STREAMS
from arena.sandbox.keeper.wire import StartOrder
from arena.sandbox.view import DEVICES, is_within

# Runs inside, and moves the program's streams to where they belong.
_ENTER = 'unset PWD; exec <&{0} >&{1} 2>&{2} {0}<&- {1}>&- {2}>&-; exec "$@"'.format(
    *PASSED_STREAMS
)
_STREAM_LINKS = {"fd": "", "stdin": "/0", "stdout": "/1", "stderr": "/2"}


def command(launch: StartOrder, links: Sequence[tuple[str, str]]) -> list[str]:
    """Every path keeps its name inside, which lets the keeper judge paths from outside."""
    from shutil import which

    program = which("bwrap")
    if program is None:
        raise HostError("bwrap is not installed")
    words = [os.path.abspath(program), "--unshare-all", "--hostname", "arena", "--cap-drop", "ALL"]
    words += ["--seccomp", str(PASSED_FILTER), "--proc", "/proc", "--remount-ro", "/proc"]
    for device in (os.devnull, *DEVICES):
        words += ["--dev-bind", device, device]
    for name, number in _STREAM_LINKS.items():
        words += ["--symlink", f"/proc/self/fd{number}", f"/dev/{name}"]
    for path in launch.readable:
        words += ["--ro-bind-try", path, path]
    for path in launch.writable:
        words += ["--bind", path, path]
    mounted = [*launch.readable, *launch.writable]
    for name, target in links:
        if not any(is_within(name, path) or is_within(path, name) for path in mounted):
            words += ["--symlink", target, name]
    words += ["--remount-ro", "/", "--chdir", launch.folder]
    return [*words, "--", "/bin/sh", "-c", _ENTER, "sh", *launch.argv]
