"""Reads a person's lines without blocking, so that the bots can be watched meanwhile."""

import os
import select
import sys
from collections.abc import Callable

LONGEST_LINE = 200  # bytes; the rest of a longer line is dropped
SECONDS_BETWEEN_CHORES = 0.02


class Keyboard:
    def __init__(self, chore: Callable[[], None]) -> None:
        self._chore = chore
        self._unread = b""

    @property
    def echoes(self) -> bool:
        """Whether what is typed shows on the screen by itself."""
        return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()

    def read_line(self) -> str:
        """Raises EOFError at the end of the input."""
        while b"\n" not in self._unread:
            more = self._wait_for_bytes()
            if not more and not self._unread:
                raise EOFError
            self._unread = self._unread[:LONGEST_LINE] + (more or b"\n")
        line, _, self._unread = self._unread.partition(b"\n")
        return line[:LONGEST_LINE].decode("utf-8-sig", errors="replace").strip()

    def _wait_for_bytes(self) -> bytes:
        if sys.stdin is None:
            return b""
        while True:
            self._chore()
            if select.select([sys.stdin], [], [], SECONDS_BETWEEN_CHORES)[0]:
                return os.read(sys.stdin.fileno(), 4096)
