"""What the worker tells the web process about itself."""

import shutil
import sys
import traceback
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Event

from django.db import OperationalError
from msgspec import Struct

from arena.errors import ArenaError
from arena.workflows.progress import Progress, Reporter

BEAT_SECONDS = 1.0
STOP_SECONDS = 20  # for the worker to write the leaderboard files and reports
_FULL_BYTES = 1 << 20
_QUIET = timedelta(minutes=10)  # before the same trouble is logged again


class Health(Struct, frozen=True):
    alive: bool = False
    pid: int | None = None
    restarts: int = 0
    doing: list[str] = []
    games_left: int = 0
    trouble: str = ""  # the latest, which may be over
    trouble_at: datetime | None = None
    is_drawn: bool = False  # the board shows the results as they are
    resting: bool = False  # there is no process, since the event has ended and all is done


class Stopping(Exception):
    """Unwinds a thread's work when the server ends."""


class Status:
    """Shared by the worker's threads."""

    def __init__(self, root: Path) -> None:
        self.stop = Event()
        self.doing: dict[str, str] = {}  # by whatever does it
        self.games_left = 0
        self.is_drawn = False
        self.busy_cores = 0  # with checks, matches and reviews
        self.reporter = Reporter(self._hear)
        self._trouble: tuple[str, datetime | None] = "", None
        self._root = root
        self._logged: dict[str, datetime] = {}

    def pause(self, seconds: float = 0) -> None:
        if self.stop.wait(seconds):
            raise Stopping

    def note_trouble(self, trouble: str | Exception) -> None:
        text, now = str(trouble), datetime.now(UTC)
        with suppress(OSError):
            if shutil.disk_usage(self._root).free < _FULL_BYTES:
                text = f"The disk of {self._root} is full. Free some space, and the work goes on."
        self._trouble = text, now
        self._logged = {old: at for old, at in self._logged.copy().items() if now - at < _QUIET}
        if text not in self._logged:
            self._logged[text] = now
            with suppress(OSError):  # the log's disk may be the trouble
                print(f"Worker: {text}", file=sys.stderr, flush=True)
                if not isinstance(trouble, str | ArenaError | OSError | OperationalError):
                    traceback.print_exception(trouble)

    def health(self, pid: int) -> Health:
        doing = list(self.doing.values())
        return Health(True, pid, 0, doing, self.games_left, *self._trouble, self.is_drawn)

    def _hear(self, news: Progress) -> None:
        if news.kind == "warning":
            self.note_trouble(news.text)
