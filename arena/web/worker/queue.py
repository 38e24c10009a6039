"""The order in which uploads are checked, and noticing that there is something new to do."""

from collections import Counter

from django.db import connection
from django.db.models import Max

from arena.web.models import Upload

UNFINISHED = Upload.Status.QUEUED, Upload.Status.CHECKING
POLL_SECONDS = 0.2


def unfinished_uploads() -> list[Upload]:
    """Teams take turns. When a team's check ends, its next upload joins the back of the queue."""
    uploads = list(Upload.objects.filter(status__in=UNFINISHED).select_related("team"))
    if not uploads:
        return []
    checked = Upload.objects.filter(team__in={one.team_id for one in uploads})
    last_turn = dict(checked.values_list("team").annotate(Max("checked")))
    ahead: Counter[int] = Counter()
    places = {}
    for one in sorted(uploads, key=lambda one: (one.status != Upload.Status.CHECKING, one.pk)):
        joined = max(one.created, last_turn[one.team_id] or one.created)
        places[one.pk] = ahead[one.team_id], joined, one.pk
        ahead[one.team_id] += 1
    return sorted(uploads, key=lambda one: places[one.pk])


def waiting_uploads() -> list[Upload]:
    return [one for one in unfinished_uploads() if one.status == Upload.Status.QUEUED]


def queue_position(upload: Upload) -> int | None:
    """1 for the next to be checked. None unless it is waiting."""
    waiting = waiting_uploads() if upload.status == Upload.Status.QUEUED else []
    return waiting.index(upload) + 1 if upload in waiting else None


class Changes:
    """Whether another thread or process has written to the accounts. For one thread."""

    def __init__(self) -> None:
        self._version: object = None

    def found(self) -> bool:
        """True the first time. It reads no table, so asking often costs next to nothing."""
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA data_version")
            before, self._version = self._version, cursor.fetchone()
        return bool(self._version != before)
