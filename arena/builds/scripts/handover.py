"""The last step of several scripts."""

import os
import sys
from typing import NoReturn


def become(command: list[str]) -> NoReturn:
    """Windows has no exec: there, its caller would take the program to have ended at once."""
    if sys.platform == "win32":
        import subprocess

        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
