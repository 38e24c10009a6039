"""What is kept of a bot's stderr, which is of interest only after a fault."""

import re

from arena.referee.faults import STDERR_KEPT, STDERR_LINES_SHOWN

_HELD = 160 << 10  # bytes, enough for the 1,024 frames that Java prints
_START_BYTES, _START_LINES = 600, 5
_HEADING = re.compile(
    rb"(?m)^(?=\S).{0,200}?(?:Traceback \(|Exception\b|Error\b|panic|fatal error|tack overflow)"
)


class StderrLog:
    def __init__(self) -> None:
        self._text = bytearray()
        self._message_id = 0
        self._recent = 0  # bytes that came since the answer before that message

    def add(self, text: bytes, message_id: int) -> None:
        if text and message_id != self._message_id:
            self._message_id, self._recent = message_id, 0
        self._recent += len(text)
        self._text += text
        del self._text[:-_HELD]

    def end(self) -> bytes:
        return bytes(self._text[-STDERR_KEPT:])

    def start_of_trace(self) -> bytes:
        """The first lines of a last stack trace that is too long for its end to show them."""
        recent = bytes(self._text[max(len(self._text) - self._recent, 0) :]).rstrip()
        shown = b"".join(recent[-STDERR_KEPT:].splitlines(keepends=True)[-STDERR_LINES_SHOWN:])
        heading = _HEADING.search(recent)
        start = heading.start() if heading else 0
        unshown = len(recent) - len(shown)
        if start >= unshown:
            return b""
        lines = recent[start : start + _START_BYTES].splitlines()
        return b"\n".join(lines[: min(_START_LINES, recent.count(b"\n", start, unshown - 1) + 1)])
