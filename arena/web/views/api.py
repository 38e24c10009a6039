"""The HTTP API, which docs/server.md describes."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from arena.web import board, uploads
from arena.web.listener import arrival
from arena.web.models import Upload
from arena.web.roles import MemberRequest
from arena.web.worker.queue import queue_position


def submissions(request: MemberRequest) -> HttpResponse:
    upload = uploads.receive(
        request.user, request.event, request.FILES.getlist("file"), arrival(request)
    )
    return JsonResponse({"id": upload.pk, "status": upload.status}, status=202)


def submission(request: MemberRequest, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(Upload, pk=upload_id, team__members=request.user)
    return JsonResponse(
        {
            "id": upload.pk,
            "status": upload.status,
            "reason": upload.verdict if upload.status == Upload.Status.REJECTED else None,
            "version": upload.version if upload.status == Upload.Status.ACCEPTED else None,
            "number": upload.number,
            "position": queue_position(upload),
            "warnings": upload.warnings,
            "build_log": upload.build_log,
        }
    )


def leaderboard(request: MemberRequest) -> HttpResponse:
    return HttpResponse(
        board.View(request.event, request.user).leaderboard(), content_type="application/json"
    )
