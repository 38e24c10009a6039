"""The worker's health, the queue, and the log of what organisers did."""

import shutil

from django.core.paginator import Paginator
from django.http import HttpResponse

from arena.errors import UsageError
from arena.web import worker
from arena.web.application import current_folder, current_settings
from arena.web.game import require_same_game
from arena.web.models import Action, Job, Team, Upload
from arena.web.roles import MemberRequest
from arena.web.views.organiser.common import page
from arena.web.worker.queue import waiting_uploads

LISTED = 100


def overview(request: MemberRequest) -> HttpResponse:
    try:
        require_same_game(current_settings())
        refusal = ""
    except UsageError as error:
        refusal = str(error)
    uploads = Upload.objects.select_related("team")
    unfinished = Job.objects.filter(status__in=Job.UNFINISHED)
    queue = [*uploads.filter(status=Upload.Status.CHECKING), *waiting_uploads()]
    return page(
        request,
        "overview",
        refusal=refusal,
        health=worker.health(),
        free_bytes=shutil.disk_usage(current_folder().root).free,
        playing=Team.objects.exclude(playing=None).filter(disqualified="").count(),
        waiting=len(queue),
        queue=queue[:LISTED],
        jobs=unfinished.select_related("upload__team").order_by("pk")[:LISTED],
        latest=uploads.exclude(checked=None).order_by("-checked")[:10],
    )


def log(request: MemberRequest) -> HttpResponse:
    pages = Paginator(Action.objects.order_by("-pk"), LISTED)
    return page(request, "log", actions=pages.get_page(request.GET.get("page")))
