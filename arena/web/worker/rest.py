"""An event that has ended needs no worker, until something about it changes.

So a term's old events cost no memory, and commands can write to their results.
"""

from contextlib import suppress
from pathlib import Path
from time import monotonic

from django.db import DatabaseError

from arena.store.schema import FILE_NAME
from arena.web.models import Event, Job, Upload
from arena.web.worker.queue import Changes
from arena.web.worker.status import Health

IDLE_SECONDS = 60  # before a worker is sent away


class Rest:
    """For one thread."""

    def __init__(self, event: int) -> None:
        self.is_wanted = False
        self._event, self._changes = event, Changes()
        self._rows: object = None  # as the worker has had time to see them
        self._idle_since = monotonic()
        self._files: dict[Path, object] = {}

    def hear(self, news: Health) -> None:
        """Takes each of the worker's beats, and may decide that it should go."""
        with suppress(DatabaseError, Event.DoesNotExist):
            before, self._rows = self._rows, self._settled_rows()
            is_idle = news.is_drawn and not (news.doing or news.games_left)
            if not (is_idle and before and before == self._rows):
                self._idle_since = monotonic()
            self.is_wanted = monotonic() - self._idle_since > IDLE_SECONDS

    def begin(self) -> None:
        """Once the worker has gone."""
        settings = Event.objects.get(pk=self._event).settings
        paths = settings.file, settings.bots, settings.results / FILE_NAME
        self._files = {path: _stamp(path) for path in paths if path}
        self._changes = Changes()

    def goes_on(self) -> bool:
        """Raises Event.DoesNotExist once the event has been deleted."""
        if self._changes.found() and self._settled_rows() != self._rows:
            self.is_wanted = False
        if any(_stamp(path) != stamp for path, stamp in self._files.items()):
            self.is_wanted = False
        if not self.is_wanted:
            self._rows = None
        return self.is_wanted

    def _settled_rows(self) -> object:
        """What the worker makes the folders agree with. None while there is or may be work."""
        event = Event.objects.get(pk=self._event)
        if (
            not event.has_ended
            or (event.frozen_at and not event.frozen_since)
            or event.jobs.filter(status__in=Job.UNFINISHED).exists()
            or Upload.objects.filter(team__event=event, status__in=Upload.UNFINISHED).exists()
        ):
            return None
        teams = event.teams.exclude(uploads=None).order_by("pk")
        people = teams.values_list("members__name", "members__full_name", "members__student_ids")
        return list(Event.objects.filter(pk=event.pk).values()), list(teams.values()), list(people)


def _stamp(path: Path) -> object:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return None
