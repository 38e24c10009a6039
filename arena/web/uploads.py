"""Takes an author's files. They are on the disk for good before anybody is told so."""

import errno
import os
import secrets
import shutil
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from arena.errors import UsageError
from arena.files import flush_to_disk
from arena.submissions.tree import MAX_BYTES, Unreadable, safe_path
from arena.text import listed, plural, printable
from arena.web.application import current_folder
from arena.web.errors import TOO_LARGE, Refused
from arena.web.models import Account, Event, Site, Team, Upload
from arena.web.pages import time_text

QUOTA_PERIOD = timedelta(hours=24)
SPARE_BYTES = 16 << 20  # of the disk, which uploads leave to the databases


def require_qualified(team: Team) -> None:
    if team.disqualified:
        raise Refused(403, f"Your bot is disqualified: {team.disqualified}")


def require_open(team: Team, now: datetime | None = None) -> None:
    """Raises Refused unless the team may still change its bot."""
    require_qualified(team)
    now, opens, end = now or timezone.now(), team.event.opens, team.last_moment
    if opens and now < opens:
        raise Refused(403, f"Uploads open on {_when(opens)}.")
    if end and now > end:
        what = "deadline" if end == team.deadline else "last day for late work"
        raise Refused(403, f"The {what} passed on {_when(end)}. The organiser can extend it.")


def _when(moment: datetime) -> str:
    return time_text(moment, Site.get().time_zone)


def counted_uploads(team: Team) -> QuerySet[Upload]:
    """Those that use up the quota, oldest first."""
    recent = team.uploads.filter(created__gt=timezone.now() - QUOTA_PERIOD, server_failed=False)
    return recent.order_by("created")


def require_may_upload(team: Team, now: datetime | None = None) -> None:
    require_open(team, now)
    quota, times = team.event.upload_quota, counted_uploads(team).values_list("created", flat=True)
    if not quota:
        raise Refused(403, "The organiser has closed uploads.")
    if (used := times.count()) >= quota:
        when = _when(times[used - quota] + QUOTA_PERIOD)
        raise Refused(
            429, f"You may make {plural(quota, 'upload')} in 24 hours. The next is free on {when}."
        )


def receive(
    account: Account, event: Event, files: Sequence[UploadedFile], arrived: datetime
) -> Upload:
    """Queues the files for their check. The deadline is held against the time they `arrived`."""
    require_may_upload(account.team_in(event), arrived)
    named, size = _by_name(files), sum(file.size or 0 for file in files)
    if size > MAX_BYTES:
        raise Refused(413, TOO_LARGE)
    folder = current_folder().uploads / secrets.token_hex(12)
    if shutil.disk_usage(folder.parent).free < size + SPARE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    try:
        folder.mkdir()
        for name, file in named.items():
            with (folder / name).open("xb") as copy:
                copy.writelines(file.chunks())
            flush_to_disk(folder / name)
        flush_to_disk(folder)
        flush_to_disk(folder.parent)
        with transaction.atomic():
            team = account.team_in(event)
            require_may_upload(team, arrived)  # a teammate may have been quicker
            return team.uploads.create(
                account=account,
                number=team.uploads.count() + 1,
                created=arrived,
                path="/".join([folder.name, *named]) if len(named) == 1 else folder.name,
                label=printable(listed(list(named), most=3)),
                size=size,
            )
    except Exception:
        shutil.rmtree(folder, ignore_errors=True)
        raise


@transaction.atomic
def go_back_to(upload: Upload) -> None:
    require_open(upload.team)
    if upload.status != Upload.Status.ACCEPTED:
        raise UsageError("Only a version that was accepted can play.")
    Team.objects.filter(pk=upload.team_id).update(playing=upload, chosen=timezone.now())


def _by_name(files: Sequence[UploadedFile]) -> dict[str, UploadedFile]:
    if not files:
        raise UsageError('Choose a file to upload. The API takes it in a multipart field "file".')
    named: dict[str, UploadedFile] = {}
    for file in files:
        try:
            name = safe_path(file.name or "")  # Django has taken off the folders
        except Unreadable as error:
            raise UsageError(str(error)) from None
        if name in named:
            raise UsageError(f"Two files are named {name}. To keep folders, upload a zip file.")
        named[name] = file
    return named
