"""One bot's stdin, stdout and stderr. Nothing here waits for long, or knows of the bot's limits."""

import os
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Final

from arena.referee.faults import BotFault
from arena.referee.log import StderrLog
from arena.referee.protocol import MAX_LINE, ReplyReader, plain_move
from arena.sandbox.interface import READABLE, WRITABLE, Process

try:
    from arena.referee._exchange import ask

    EXCHANGE_IN_C = True
except ImportError:  # installed without a compiler, or not on Linux
    EXCHANGE_IN_C = False

# An answer that took this long is measured at once. Quicker ones wait for the next sample, since
# measuring costs more than such a move does.
MEASURE_AFTER: Final = 0.001
NEVER: Final = 1 << 60  # in place of a message's id
_SILENT_ANSWERS: Final = 16  # after which a bot is taken to have no use for stderr
_LOG_READ: Final = 64 << 10  # bytes


class Streams:
    def __init__(self, process: Process, longest_wait: float) -> None:
        self.answers = 0  # also the id of the next message
        self.reader = ReplyReader()
        self.log = StderrLog()
        self.on_log: Callable[[bytes], None] | None = None  # gets all of stderr
        self.stdin, self.stdout, self._stderr = process.stdin, process.stdout, process.stderr
        self._open_stderr = self._stderr  # -1 once it has ended
        self._pipes = pipes = process.pipes
        pipes.register(self.stdout, READABLE)
        pipes.register(self._stderr, READABLE)
        self._only_output = [(self.stdout, READABLE)]
        self._poll_ms = round(longest_wait * 1000)
        in_c = EXCHANGE_IN_C and pipes.read is os.read  # its streams are the system's own
        self._exchange_in_c = ask if in_c else None
        if in_c:
            os.set_blocking(self.stdout, False)
        self._read_first_from = _SILENT_ANSWERS  # a message's id

    def exchange(self, lines: bytes, choices: int, due: float) -> int | tuple[int, bytes, float]:
        """Send `lines`. Returns the move, if it is plain and came at once, before the time `due`.

        Or else how much was sent, what came back if it came promptly and alone, and the time of
        asking.
        """
        if self._exchange_in_c is None or len(self.reader.buffer):
            return self._exchange(lines, choices, due)
        reply = self._exchange_in_c(
            self.stdin, self.stdout, self._open_stderr, self._poll_ms, self.answers, choices,
            self.answers >= self._read_first_from, MEASURE_AFTER, due, lines,
        )  # fmt: skip
        if not isinstance(reply, int):  # the next exchange looks at stderr too
            self._read_first_from = max(self._read_first_from, self.answers + 2)
        return reply

    def _exchange(self, lines: bytes, choices: int, due: float) -> int | tuple[int, bytes, float]:
        asked, pipes = monotonic(), self._pipes
        try:
            sent = pipes.write(self.stdin, lines)
        except (BlockingIOError, BrokenPipeError):
            return 0, b"", asked
        awaited = sent == len(lines) and not self.reader.buffer
        if not awaited or pipes.poll(self._poll_ms) != self._only_output:
            return sent, b"", asked
        output = pipes.read(self.stdout, 256)
        move, now = plain_move(output, self.answers, choices), monotonic()
        if move >= 0 and now < due and now - asked <= MEASURE_AFTER:
            return move
        return sent, output, asked

    def watch_input(self, for_room: bool) -> None:
        """Have `wait` tell if the bot closes its input, and if asked, when that has room."""
        self._pipes.register(self.stdin, WRITABLE if for_room else 0)

    def ignore_input(self) -> None:
        with suppress(KeyError):
            self._pipes.unregister(self.stdin)

    def ready(self) -> dict[int, int]:
        return dict(self._pipes.poll(0))

    def wait(self) -> dict[int, int]:
        """The pipes that are ready, after at most the longest wait. Drains stderr."""
        ready = dict(self._pipes.poll(self._poll_ms))
        if self._stderr in ready and not self.read_log():
            self._pipes.unregister(self._stderr)
            self._open_stderr = -1
        return ready

    def send(self, data: bytes) -> bytes:
        """Returns what there was no room for."""
        try:
            return data[self._pipes.write(self.stdin, data) :]
        except BlockingIOError:
            return data

    def read_output(self) -> bool:
        """False at the end of the output."""
        if len(self.reader.buffer) > 2 * MAX_LINE:  # only while its input is backed up
            raise BotFault("not_reading")
        output = self._pipes.read(self.stdout, MAX_LINE)
        self.reader.buffer += output
        return bool(output)

    def discard_output(self) -> bool:
        """False at the end of the output."""
        return bool(self._pipes.read(self.stdout, MAX_LINE))

    def read_log(self) -> bool:
        """False at the end of stderr."""
        try:
            text = self._pipes.read(self._stderr, _LOG_READ)
        except BlockingIOError:
            return True
        self._read_first_from = NEVER
        self.log.add(text, self.answers)
        if self.on_log is not None:
            self.on_log(text)
        return bool(text)
