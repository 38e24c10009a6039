"""What the worker tells the web process about itself."""

import sys
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from threading import Event

from msgspec import Struct

from arena.errors import ArenaError
from arena.workflows.progress import Progress, Reporter

BEAT_SECONDS = 1.0


class Health(Struct, frozen=True):
    alive: bool = False
    pid: int | None = None
    restarts: int = 0
    doing: list[str] = []
    games_left: int = 0
    trouble: str = ""  # the latest, which may be over
    trouble_at: datetime | None = None


class Stopping(Exception):
    """Unwinds a thread's work when the server ends."""


class Status:
    """Shared by the worker's threads."""

    def __init__(self) -> None:
        self.stop = Event()
        self.doing: dict[str, str] = {}  # by whatever does it
        self.games_left = 0
        self.busy_cores = 0  # with checks and matches
        self.reporter = Reporter(self._hear)
        self._trouble: tuple[str, datetime | None] = "", None

    def pause(self, seconds: float = 0) -> None:
        if self.stop.wait(seconds):
            raise Stopping

    def note_trouble(self, trouble: str | Exception) -> None:
        text = str(trouble)
        is_expected = isinstance(trouble, str | ArenaError | OSError)
        with suppress(OSError):  # the log's disk may be the trouble
            if text != self._trouble[0]:
                print(f"Worker: {text}", file=sys.stderr, flush=True)
                if isinstance(trouble, Exception) and not is_expected:
                    traceback.print_exception(trouble)
        self._trouble = text, datetime.now(UTC)

    def health(self, pid: int) -> Health:
        return Health(True, pid, 0, list(self.doing.values()), self.games_left, *self._trouble)

    def _hear(self, news: Progress) -> None:
        if news.kind == "warning":
            self.note_trouble(news.text)
