"""An author's uploads. The addresses count within the team, so none leads to another team's."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from arena.submissions.tree import MAX_BYTES
from arena.web import reviews, uploads
from arena.web.downloads import download_source
from arena.web.errors import TOO_LARGE, refusal_of
from arena.web.listener import arrival
from arena.web.models import Upload
from arena.web.pages import page_number
from arena.web.roles import MemberRequest
from arena.web.worker.queue import queue_position

LISTED_VERSIONS = 15


def own_page(request: MemberRequest, template: str, **context: object) -> HttpResponse:
    """One of the pages under /my/, which share their heading."""
    shared = {"team": request.team, "view": request.board, "tab": template}
    return render(request, f"my/{template}.html", shared | context)


def overview(request: MemberRequest) -> HttpResponse:
    team = request.team
    used = uploads.disk_used(team)
    listed = team.uploads.defer("build_log").order_by("-number")
    return own_page(
        request,
        "versions",
        page=Paginator(listed, LISTED_VERSIONS).get_page(page_number(request)),
        closed=refusal_of(uploads.require_may_upload, team),
        used=uploads.counted_uploads(team).count(),
        disk_used=used,
        is_tight=not uploads.has_room_for_any(team, used),
        lateness=uploads.lateness(team, timezone.now()),
        most_bytes=MAX_BYTES,
        too_large=TOO_LARGE,
    )


def upload(request: MemberRequest) -> HttpResponse:
    received = uploads.receive(
        request.user, request.event, request.FILES.getlist("file"), arrival(request)
    )
    return redirect("version", received.number)


def version(request: MemberRequest, number: int) -> HttpResponse:
    found = own_upload(request, number)
    return own_page(
        request,
        "version",
        upload=found,
        position=queue_position(found),
        has_review=reviews.of_version(found).exists(),
        offers_review=reviews.is_offered(request.event) and not request.team.disqualified,
    )


def source(request: MemberRequest, number: int) -> HttpResponseBase:
    return download_source(own_upload(request, number))


def go_back(request: MemberRequest, number: int) -> HttpResponse:
    uploads.go_back_to(own_upload(request, number))
    messages.success(request, f"Version {number} plays from now on.")
    return redirect("my-bot")


def delete(request: MemberRequest, number: int) -> HttpResponse:
    uploads.delete_files(own_upload(request, number))
    messages.success(request, f"The files of version {number} are deleted.")
    return redirect("my-bot")


def own_upload(request: MemberRequest, number: int) -> Upload:
    return get_object_or_404(request.team.uploads, number=number)
