"""The worker's health, the queue, and the log of what organisers did."""

import shutil

from django.core.paginator import Paginator
from django.http import HttpResponse

from arena.web.application import current_folder
from arena.web.errors import refusal_of
from arena.web.event_settings import in_force
from arena.web.game import require_same_game
from arena.web.models import Action, Job, Upload
from arena.web.pages import page_number
from arena.web.roles import MemberRequest
from arena.web.views.organiser.common import page
from arena.web.worker import supervisor
from arena.web.worker.queue import waiting_uploads

LISTED = 100


def overview(request: MemberRequest) -> HttpResponse:
    uploads = Upload.objects.filter(team__event=request.event).select_related("team")
    unfinished = request.event.jobs.filter(status__in=Job.UNFINISHED)
    queue = [*uploads.filter(status=Upload.Status.CHECKING), *waiting_uploads(request.event)]
    return page(
        request,
        "overview",
        refusal=refusal_of(require_same_game, request.event.settings),
        mistake=in_force(request.event.folder).mistake,
        health=supervisor.health(request.event),
        free_bytes=shutil.disk_usage(current_folder().root).free,
        playing=request.event.teams.exclude(playing=None)
        .exclude(key__in=request.event.barred)
        .count(),
        waiting=len(queue),
        queue=queue[:LISTED],
        jobs=unfinished.select_related("upload__team", "account").order_by("pk")[:LISTED],
        latest=uploads.exclude(checked=None).order_by("-checked")[:10],
    )


def log(request: MemberRequest) -> HttpResponse:
    pages = Paginator(Action.objects.select_related("event").order_by("-pk"), LISTED)
    return page(request, "log", actions=pages.get_page(page_number(request)))
