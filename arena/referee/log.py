"""A bot's stderr, which has to be drained but is of interest only after a fault."""

import os

from arena.referee.faults import STDERR_KEPT

_PIPE_BYTES = 64 << 10
_LAST_READS = 32  # bounded, since without a sandbox a writer may outlive its bot


class Log:
    __slots__ = ("_pipe", "tail")

    def __init__(self, pipe: int) -> None:
        self._pipe = pipe
        self.tail = b""

    def read(self) -> bool:
        """Take what has come. False once the pipe has ended."""
        try:
            text = os.read(self._pipe, _PIPE_BYTES)
        except BlockingIOError:
            return True
        self.tail = (self.tail + text[-STDERR_KEPT:])[-STDERR_KEPT:]
        return bool(text)

    def last_words(self) -> bytes:
        """Once the bot has been killed."""
        for _ in range(_LAST_READS):
            if not self.read():
                break
        return self.tail
