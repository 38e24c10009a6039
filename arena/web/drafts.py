"""What a member is writing in the editor. A draft is one person's, so no teammate can change it.

Nor can its owner's other tab or device: each save has a stamp, and names the stamps that it follows
from. If no draft has one of those, the save becomes a new draft, and both are kept.
"""

from datetime import datetime
from typing import Annotated

import msgspec
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from arena.files import file_stem
from arena.submissions.archives import zipped
from arena.text import plural
from arena.web import uploads
from arena.web.draft_files import DraftFiles, Files, require_room
from arena.web.errors import Refused
from arena.web.models import Account, Draft, Job, Team, Upload
from arena.web.worker.tasks import upload_stem

MOST_DRAFTS = 20  # of one person, in one event
_Short = Annotated[str, msgspec.Meta(max_length=40)]


class Save(msgspec.Struct):
    files: Annotated[Files, msgspec.Meta(min_length=1)]
    stamp: _Short
    after: Annotated[list[_Short], msgspec.Meta(max_length=200)]  # several, if answers were lost
    title: _Short  # this and the next are for a new draft
    version: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] | None


def of(account: Account, team: Team) -> QuerySet[Draft]:
    """The latest first."""
    return account.drafts.filter(event=team.event).order_by("-saved")


@transaction.atomic
def save(account: Account, team: Team, sent: Save) -> Draft:
    require_room(sent.files)
    own = of(account, team)
    if (draft := own.filter(stamp__in=[sent.stamp, *sent.after]).first()) is None:
        if own.count() >= MOST_DRAFTS:
            raise Refused(429, f"You have {MOST_DRAFTS} drafts. Delete one, to save this one.")
        base = team.uploads.filter(number=sent.version or 0).first()
        draft = Draft(account=account, event=team.event, title=sent.title, base=base)
    draft.files, draft.stamp, draft.saved = sent.files, sent.stamp, timezone.now()
    draft.save()
    return draft


def submit(draft: Draft, team: Team, arrived: datetime) -> Upload:
    files = _files(draft, team)
    archive = SimpleUploadedFile(f"{files.stem}.zip", zipped(files.tree()))
    upload = uploads.receive(draft.account, team.event, [archive], arrived)
    Draft.objects.filter(pk=draft.pk).update(base=upload, title=f"Version {upload.number}")
    return upload


def tries(account: Account, team: Team) -> QuerySet[Job]:
    """Oldest first. A page asks often, and has no need of the draft's files."""
    return account.tries.filter(event=team.event).defer("page", "options").order_by("pk")


def counted_tries(account: Account, team: Team) -> QuerySet[Job]:
    recent = timezone.now() - uploads.QUOTA_PERIOD
    return tries(account, team).filter(created__gt=recent, is_free=False)


@transaction.atomic
def ask_for_try(draft: Draft, team: Team) -> Job:
    """Only the latest keeps what it found, and only those that still count are kept at all."""
    account, quota = draft.account, team.event.try_quota
    uploads.require_qualified(team)
    if not quota:
        raise Refused(403, "The organiser has turned Try off. You can still submit.")
    if (earlier := tries(account, team)).filter(status__in=Job.UNFINISHED).exists():
        raise Refused(429, "Your last try is not over yet. Try again when it is.")
    counted = counted_tries(account, team)
    uploads.require_quota(counted, quota, f"try a draft {plural(quota, 'time')}")
    earlier.exclude(pk__in=counted).delete()
    earlier.exclude(options={}).update(options={}, result=None, page=None)
    options = {"draft": draft.pk, "files": msgspec.to_builtins(_files(draft, team))}
    return team.event.jobs.create(kind=Job.Kind.TRY, account=account, options=options)


def _files(draft: Draft, team: Team) -> DraftFiles:
    source = draft.base and draft.base.source
    stem = upload_stem(source, team.name) if source else team.name
    return DraftFiles(draft.files, file_stem(stem), str(source) if source else None)
