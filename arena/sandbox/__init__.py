"""Start, confine, measure and end a stranger's program. Knows neither cards nor JSON."""

from collections.abc import Sequence
from pathlib import Path

from arena.errors import UsageError
from arena.sandbox.interface import Finished, Process, Sandbox
from arena.sandbox.linux.keeper.cleanup import remove_tree  # which needs nothing of Linux's
from arena.sandbox.policy import Policy, Usage
from arena.text import unknown

__all__ = ["Finished", "Policy", "Process", "Sandbox", "Usage", "open_sandbox", "remove_tree"]


def open_sandbox(mode: str, private: Sequence[Path] = ()) -> Sandbox:
    """The sandbox for `--sandbox auto` or `off`. Bots can never read what is `private`."""
    if mode not in ("auto", "off"):
        raise UsageError(unknown("sandbox", mode, ("auto", "off")))
    from arena.sandbox.linux.backends import LinuxSandbox, first_working

    return LinuxSandbox("off") if mode == "off" else first_working(private)
