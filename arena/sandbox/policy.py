"""What a program may use, and what it has used."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from arena.limits import Limits

MIB = 1 << 20
# Threads have no limit of their own, but each takes kernel memory and a process id.
THREAD_BYTES = 256 << 10
FORK_SERVER = "ARENA_FORK_SERVER"


@dataclass(frozen=True)
class Policy:
    folder: Path  # the working directory, readable and executable
    limits: Limits
    readable: tuple[Path, ...] = ()  # toolchain paths beyond the system's
    env: Mapping[str, str] = field(default_factory=dict)  # "$TMPDIR" in a value is expanded
    writable: bool = False  # builds write in `folder`, which then counts toward the disk limit
    # The command begins with a Python and a script of arena's own, and no stranger had a say in
    # those or in `env`. If the variable FORK_SERVER is set, the script first runs the code in it.
    forkable: bool = False

    def environment(self, tmpdir: str) -> dict[str, str]:
        return {
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "TMPDIR": tmpdir,
            "HOME": tmpdir,
            "USER": "bot",  # since /etc/passwd cannot be read
            "LOGNAME": "bot",
        } | {name: value.replace("$TMPDIR", tmpdir) for name, value in self.env.items()}


class Usage(NamedTuple):
    cpu: float  # seconds, of all threads and children, dead ones too; never goes down
    waited: float  # seconds that they spent waiting for a core; never goes down
    runnable: bool  # one of them is running, or waiting for a core or a disk
    memory: int  # bytes
    processes: int
    disk: int  # bytes

    def exceeded(self, limits: Limits) -> str | None:
        """The name of the limit that has been passed, if any."""
        if self.processes > limits.processes:
            return "processes"
        if self.memory > limits.memory * MIB:
            return "memory"
        if self.disk > limits.disk * MIB:
            return "disk"
        return None
