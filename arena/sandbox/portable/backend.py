"""The portable `Sandbox`."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from arena.errors import HostError
from arena.sandbox.interface import Process, Sandbox
from arena.sandbox.policy import Policy

if sys.platform == "win32":
    from arena.sandbox.portable.windows import WindowsProcess as SystemProcess
else:
    from arena.sandbox.portable.posix import PosixProcess as SystemProcess


@dataclass(frozen=True)
class PortableSandbox(Sandbox):
    name: str = "off"

    def start(self, argv: Sequence[str], policy: Policy, *, merge_output: bool = False) -> Process:
        try:
            return SystemProcess([os.fspath(word) for word in argv] or [""], policy, merge_output)
        except OSError as error:
            raise HostError(f"Arena could not start a program: {error}") from error
