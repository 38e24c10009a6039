"""Start, confine, measure and end a stranger's program. Knows neither cards nor JSON.

A new back end fills in the three interfaces of `interface.py`.
"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from arena.errors import ArenaError, UsageError
from arena.sandbox.interface import Finished, Process, Sandbox
from arena.sandbox.policy import Policy, Usage
from arena.text import unknown

if sys.platform == "win32":
    from shutil import rmtree as remove_tree
else:
    from arena.sandbox.linux.keeper.cleanup import remove_tree  # which needs nothing of Linux's

__all__ = [
    "Finished",
    "Policy",
    "Process",
    "Sandbox",
    "Usage",
    "open_sandbox",
    "other_system",
    "remove_tree",
    "require_linux",
]

FORCE = "ARENA_SANDBOX_BACKEND"
TRUSTED_BOTS = (
    "For bots that you trust as your own code, pass --sandbox off. To make that your default for "
    "check, compare, review, tune and play, run this once: arena config --sandbox off"
)
_LINUX = "Linux: WSL 2 on Windows, or a virtual machine"
NO_SANDBOX_ADVICE = f"{TRUSTED_BOTS}\nFor other people's bots, run arena inside {_LINUX}."


def open_sandbox(mode: str, private: Sequence[Path] = ()) -> Sandbox:
    """The sandbox for `--sandbox auto` or `off`. Bots can never read what is `private`."""
    if mode not in ("auto", "off"):
        raise UsageError(unknown("sandbox", mode, ("auto", "off")))
    if system := other_system():
        if mode == "auto":
            raise ArenaError(
                f"Arena has no sandbox on {system}, so no bot was run.\n{NO_SANDBOX_ADVICE}"
            )
    else:
        from arena.sandbox.linux.backends import LinuxSandbox, can_follow_children, first_working

        if mode == "auto":
            return first_working(private)
        if can_follow_children():
            return LinuxSandbox("off")
    from arena.sandbox.portable.backend import PortableSandbox

    return PortableSandbox()


def other_system() -> str | None:
    """The name of this system, unless Linux's back ends are to be used."""
    if os.environ.get(FORCE, "").strip().lower() == "portable" and sys.platform == "linux":
        return f"Linux with {FORCE}=portable"
    return {"linux": None, "win32": "Windows", "darwin": "macOS"}.get(sys.platform, sys.platform)


def require_linux(command: str) -> None:
    if system := other_system():
        raise ArenaError(
            f"`{command}` runs other people's bots, and arena has no sandbox on {system}. "
            f"Run it inside {_LINUX}."
        )
