"""The HTTP API, which docs/server.md describes."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from arena.web import board, uploads
from arena.web.errors import Refused
from arena.web.listener import arrival
from arena.web.models import Upload
from arena.web.roles import MemberRequest, token_holder
from arena.web.worker.queue import queue_position


@token_holder
def submissions(request: MemberRequest) -> HttpResponse:
    _require_method(request, "POST")
    upload = uploads.receive(request.user, request.FILES.getlist("file"), arrival(request))
    return JsonResponse({"id": upload.pk, "status": upload.status}, status=202)


@token_holder
def submission(request: MemberRequest, upload_id: int) -> HttpResponse:
    _require_method(request, "GET")
    upload = get_object_or_404(Upload, pk=upload_id, team=request.user.team_id)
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


@token_holder
def leaderboard(request: MemberRequest) -> HttpResponse:
    _require_method(request, "GET")
    return HttpResponse(board.view(request.user).leaderboard(), content_type="application/json")


def _require_method(request: MemberRequest, method: str) -> None:
    if request.method != method:
        raise Refused(400, f"This address takes {method}, not {request.method}.")
