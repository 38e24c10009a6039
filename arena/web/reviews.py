"""Who may ask why a version loses, and how often. The worker plays the review."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from arena.errors import UsageError
from arena.text import plural
from arena.web.errors import Refused
from arena.web.models import Event, Job, Team, Upload
from arena.web.uploads import QUOTA_PERIOD, charged_to, require_qualified, require_quota


def is_offered(event: Event) -> bool:
    return bool(event.review_quota and event.settings.rules.coaches)


def of_version(upload: Upload) -> QuerySet[Job]:
    """Oldest first."""
    return Job.objects.reviews().filter(upload=upload)


def counted_reviews(team: Team) -> QuerySet[Job]:
    """Those that use up the quota, oldest first."""
    recent = Job.objects.reviews().filter(created__gt=timezone.now() - QUOTA_PERIOD, is_free=False)
    return recent.filter(upload__in=charged_to(team))


def require_may_ask(upload: Upload) -> None:
    team, quota = upload.team, upload.team.event.review_quota
    if not is_offered(team.event):
        raise Refused(403, "Reviews are turned off in this event.")
    require_qualified(team)
    if upload.status != Upload.Status.ACCEPTED:
        raise UsageError("Only a version that can play can be reviewed.")
    if busy := Job.objects.reviews().filter(upload__team=team, status__in=Job.UNFINISHED).first():
        assert busy.upload is not None
        raise Refused(
            429, f"The review of version {busy.upload.number} is not over yet. Ask when it is."
        )
    require_quota(counted_reviews(team), quota, f"ask for {plural(quota, 'review')}")


@transaction.atomic
def ask_for_review(upload: Upload) -> None:
    """Does nothing if a teammate has just asked the same."""
    upload.refresh_from_db(fields=["status"])
    if not of_version(upload).filter(status__in=Job.UNFINISHED).exists():
        require_may_ask(upload)
        upload.team.event.jobs.create(kind=Job.Kind.REVIEW, upload=upload)


def place_in_queue(job: Job) -> int:
    """1 for the next to begin."""
    waiting = Job.objects.reviews().filter(event=job.event_id, status=Job.Status.QUEUED)
    return waiting.filter(pk__lt=job.pk).count() + 1


def cancel_waiting(event: Event) -> None:
    for job in event.jobs.reviews().filter(status=Job.Status.QUEUED):
        job.move_to(Job.Status.CANCELLED, error="The organiser turned reviews off.", is_free=True)
