"""The order in which uploads are checked, and noticing that there is something new to do."""

from django.db import connection

from arena.web.models import Event, Upload

POLL_SECONDS = 0.2
_ORDER = """
SELECT id, status FROM web_upload AS one
WHERE status IN (%s, %s) AND (SELECT event_id FROM web_team WHERE id = team_id) = %s ORDER BY
    row_number() OVER (PARTITION BY team_id ORDER BY status != 'checking', id),
    max(created, (SELECT coalesce(max(checked), '') FROM web_upload WHERE team_id = one.team_id)),
    id
"""


def unfinished_uploads(event: Event) -> list[Upload]:
    order = _in_order(event.pk)
    uploads = Upload.objects.select_related("team").in_bulk(order)
    return [uploads[pk] for pk in order if uploads[pk].status in Upload.UNFINISHED]


def waiting_uploads(event: Event) -> list[Upload]:
    return [one for one in unfinished_uploads(event) if one.status == Upload.Status.QUEUED]


def queue_position(upload: Upload) -> int | None:
    """1 for the next to be checked. None unless it is waiting."""
    order = _in_order(upload.team.event_id) if upload.status == Upload.Status.QUEUED else {}
    waiting = [pk for pk, is_waiting in order.items() if is_waiting]
    return waiting.index(upload.pk) + 1 if upload.pk in waiting else None


def _in_order(event: int) -> dict[int, bool]:
    """Whether each unfinished upload is still waiting, by id. Everybody in the queue asks often.

    Teams take turns. When a team's check ends, its next upload joins the back of the queue.
    """
    with connection.cursor() as cursor:
        cursor.execute(_ORDER, [*Upload.UNFINISHED, event])
        return {pk: status == Upload.Status.QUEUED for pk, status in cursor.fetchall()}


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
