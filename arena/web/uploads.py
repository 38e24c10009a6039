"""Takes an author's files. They are on the disk for good before anybody is told so."""

import errno
import os
import secrets
import shutil
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F, Q, QuerySet, Sum
from django.db.models.expressions import RawSQL
from django.db.models.functions import Length
from django.utils import timezone

from arena.errors import UsageError
from arena.files import flush_to_disk, flush_tree
from arena.submissions.swap import ARCHIVE
from arena.submissions.tree import MAX_BYTES, MAX_FILES, Unreadable, safe_path, steps_of
from arena.text import listed, plural, printable
from arena.web.application import current_folder
from arena.web.errors import TOO_LARGE, Refused
from arena.web.models import Account, Event, Job, Team, Upload
from arena.web.multipart import sent_path
from arena.web.pages import time_text

QUOTA_PERIOD = timedelta(hours=24)
BLOCK_BYTES = 4096  # which a file or a folder takes, however small it is
SPARE_BYTES = 16 << 20  # of the disk, which uploads leave to the databases
# As a union, which uses the indexes. An OR would read every upload of the term.
_CHARGED = """
SELECT id FROM web_upload WHERE team_id = %s UNION SELECT upload.id FROM web_membership AS member
CROSS JOIN web_upload AS upload ON upload.account_id = member.account_id
CROSS JOIN web_team AS team ON team.id = upload.team_id AND team.event_id = member.event_id
WHERE member.team_id = %s
"""


def require_qualified(team: Team) -> None:
    if team.disqualified:
        raise Refused(403, f"Your bot is disqualified: {team.disqualified}")


def require_open(team: Team, now: datetime | None = None) -> None:
    """Raises Refused unless the team may still change its bot."""
    require_qualified(team)
    now, opens, end = now or timezone.now(), team.event.opens, team.last_moment
    if opens and now < opens:
        raise Refused(403, f"Uploads open on {time_text(opens)}.")
    if end and now > end:
        what = "deadline" if end == team.deadline else "last day for late work"
        raise Refused(403, f"The {what} passed on {time_text(end)}. The organiser can extend it.")


def require_files(upload: Upload) -> None:
    if not upload.source.exists():
        raise Refused(404, "The files of that version have been deleted.")


def accepted_versions(team: Team) -> dict[str, Upload]:
    """Those that can play, newest first, by their numbers as a form sends them."""
    accepted = team.uploads.filter(status=Upload.Status.ACCEPTED).defer("verdict", "build_log")
    return {str(upload.number): upload for upload in accepted.order_by("-number")}


def charged_to(team: Team) -> QuerySet[Upload]:
    """With those that its members made in other teams, or changing team would renew a quota."""
    return Upload.objects.filter(pk__in=RawSQL(_CHARGED, [team.pk, team.pk]))


def counted_uploads(team: Team) -> QuerySet[Upload]:
    """Those that use up the quota, oldest first."""
    recent = charged_to(team).filter(created__gt=timezone.now() - QUOTA_PERIOD, server_failed=False)
    return recent.order_by("created")


def require_may_upload(team: Team, now: datetime | None = None) -> None:
    require_open(team, now)
    if not (quota := team.event.upload_quota):
        raise Refused(403, "The organiser has closed uploads.")
    require_quota(counted_uploads(team), quota, f"make {plural(quota, 'upload')}")


def require_quota(counted: QuerySet[Upload] | QuerySet[Job], quota: int, allowed: str) -> None:
    if (used := counted.count()) >= quota:
        when = time_text(counted.values_list("created", flat=True)[used - quota] + QUOTA_PERIOD)
        raise Refused(429, f"You may {allowed} in 24 hours. The next is free on {when}.")


def disk_used(team: Team) -> int:
    """In bytes. Each upload counts twice, since the bots folder keeps a copy of what has played."""
    kept = charged_to(team).exclude(status=Upload.Status.DELETED)
    files = kept.aggregate(all=Sum(_room(F("size"), F("entries"))))["all"]
    pages = Job.objects.filter(upload__in=kept).aggregate(all=Sum(Length("page")))["all"]
    return int((files or 0) + (pages or 0))


def _room(size: Any, entries: Any) -> Any:
    return 2 * (size + entries * BLOCK_BYTES)


def has_room_for_any(team: Team, used: int) -> bool:
    return bool(used + _room(MAX_BYTES, 2 * MAX_FILES) <= team.event.disk_quota << 20)


def _require_room(team: Team, needed: int) -> None:
    if (used := disk_used(team)) + needed > team.event.disk_quota << 20:
        raise Refused(
            413,
            f"Your team has {team.event.disk_quota:,} MiB of disk. It uses {used / 2**20:,.1f}, "
            f"and this upload needs {needed / 2**20:,.1f}. Delete old versions under My bot, or "
            "leave out what the bot does not need.",
        )


def lateness(team: Team, moment: datetime) -> str | None:
    """What it costs to hand in then, in words."""
    late = team.event.marking.late
    if not (late.due and late.days_late([], moment)):  # which needs no query
        return None
    if not (days := late.days_late([one.student for one in team.members.all()], moment)):
        return None
    cost = f", which costs {min(days * late.penalty, 1) * 100:g}% of the points" * bool(
        late.penalty
    )
    return f"This counts as {plural(days, 'day')} late{cost}."


def receive(
    account: Account, event: Event, files: Sequence[UploadedFile], arrived: datetime
) -> Upload:
    """Queues the files for their check. The deadline is held against the time they `arrived`."""
    require_may_upload(team := account.team_in(event), arrived)
    named, size = _by_name(files), sum(file.size or 0 for file in files)
    if size > MAX_BYTES:
        raise Refused(413, TOO_LARGE)
    inner = sorted({step for name in named for step in steps_of(name)} - named.keys())
    _require_room(team, needed := _room(size, entries := len(named) + len(inner)))
    folder = current_folder().uploads / secrets.token_hex(12)
    if shutil.disk_usage(folder.parent).free < size + SPARE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    try:
        for name in ("", *inner):
            (folder / name).mkdir()
        for name, file in named.items():
            with (folder / name).open("xb") as copy:
                copy.writelines(file.chunks())
        flush_tree(folder)
        flush_to_disk(folder.parent)
        with transaction.atomic():
            team = account.team_in(event)
            require_may_upload(team, arrived)  # a teammate may have been quicker
            _require_room(team, needed)
            return team.uploads.create(
                account=account,
                number=team.uploads.count() + 1,
                created=arrived,
                path="/".join([folder.name, *named]) if len(named) == 1 else folder.name,
                label=printable(listed(list(named), most=3)),
                size=size,
                entries=entries,
            )
    except Exception:
        shutil.rmtree(folder, ignore_errors=True)
        raise


@transaction.atomic
def go_back_to(upload: Upload) -> None:
    require_open(upload.team)
    upload.refresh_from_db(fields=["status"])
    if upload.status != Upload.Status.ACCEPTED:
        raise UsageError("Only a version that was accepted can play.")
    Team.objects.filter(pk=upload.team_id).update(playing=upload, chosen=timezone.now())


def delete_files(upload: Upload) -> None:
    """Its number, its verdict and its games stay."""
    with transaction.atomic():
        require_open(team := upload.team)
        upload.refresh_from_db(fields=["status"])
        jobs = Job.objects.filter(Q(upload=upload) | Q(opponent_upload=upload))
        is_busy = upload.status in Upload.UNFINISHED or jobs.filter(status__in=Job.UNFINISHED)
        if is_busy or Team.objects.filter(playing=upload).exists():
            raise UsageError(
                "A version cannot be deleted while it plays, or is being checked or reviewed."
            )
        Upload.objects.filter(pk=upload.pk).update(status=Upload.Status.DELETED)
        Job.objects.reviews().filter(upload=upload).update(result=None, page=None)
    key, bots = upload.path.partition("/")[0], team.event.settings.bots
    for folder in (
        current_folder().uploads / key,
        *(bots.glob(f"{ARCHIVE}/*/{key}") if bots else ()),
    ):
        shutil.rmtree(folder, ignore_errors=True)


def _by_name(files: Sequence[UploadedFile]) -> dict[str, UploadedFile]:
    if not files:
        raise UsageError('Choose a file to upload. The API takes it in a multipart field "file".')
    named: dict[str, UploadedFile] = {}
    for file in files:
        try:
            path = sent_path(file)
            name = safe_path(path.rpartition("/")[2] if len(files) == 1 else path)
        except Unreadable as error:
            raise UsageError(str(error)) from None
        if name in named:
            raise UsageError(f"Two files are named {name}. Upload the bot's folder, or a zip file.")
        named[name] = file
    folders = {step for name in named for step in steps_of(name) if step != name}
    if clashes := folders & named.keys():
        raise UsageError(f"{min(clashes)} is both a file and a folder. Rename one.")
    if len(folders) > MAX_FILES:
        raise Refused(413, TOO_LARGE)
    return named
