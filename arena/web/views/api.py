"""The HTTP API, which docs/server.md describes."""

from datetime import UTC
from typing import Annotated, Any

import msgspec
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone

from arena.classroom.times import read_due
from arena.errors import UsageError
from arena.text import printable
from arena.tomlfile import MAX_BYTES
from arena.web import uploads
from arena.web.errors import Refused
from arena.web.event_settings import Changes
from arena.web.events import create_event
from arena.web.listener import arrival
from arena.web.models import Action, Event, Site, Upload
from arena.web.roles import MemberRequest
from arena.web.worker.queue import queue_position


class _NewEvent(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    settings: dict[str, Any] = {}
    title: Annotated[str, msgspec.Meta(min_length=1, max_length=80)] | None = None
    like: str | None = None
    opens: str | None = None


def events(request: MemberRequest) -> HttpResponse:
    if request.method == "GET":
        return JsonResponse({"events": [_described(request, event) for event in request.events]})
    if not request.user.is_organiser:
        raise Refused(403, "Only an organiser can make an event.")
    try:
        new = msgspec.json.decode(request.read(MAX_BYTES), type=_NewEvent)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        example = '{"name": "hw2", "settings": {"seats": 3}}'
        most = f"{MAX_BYTES >> 10} KiB"
        raise UsageError(f"Send up to {most} of JSON, such as {example}. {error}.") from None
    like = Event.objects.filter(name=new.like).first()
    if new.like is not None and like is None:
        raise UsageError(f"There is no event named {new.like[:60]!r} to be like.")
    fields: dict[str, Any] = {"title": printable(new.title)} if new.title else {}
    if new.opens:
        fields["opens"] = read_due(new.opens, "opens").astimezone(UTC)
    settings: Changes = {(key,): value for key, value in new.settings.items()}
    event = create_event(new.name, settings, like, **fields)
    Action.objects.create(event=event, who=request.user.name, what=f"Made the event {event.title}.")
    return JsonResponse(_described(request, event), status=201)


def _described(request: MemberRequest, event: Event) -> dict[str, object]:
    end = request.user.team_in(event).last_moment
    is_open = event.has_opened and event.upload_quota > 0 and not (end and end < timezone.now())
    address = Site.get().address + event.path
    return {"name": event.name, "title": event.title, "open": is_open, "address": address}


def submissions(request: MemberRequest) -> HttpResponse:
    files = request.FILES.getlist("file")
    try:
        upload = uploads.receive(request.user, request.event, files, arrival(request))
    except Refused as refusal:  # a script may still have the last assignment's address
        others = [_described(request, one) for one in request.events if one != request.event]
        if refusal.status == 403 and (found := [one for one in others if one["open"]]):
            other = "{title} is open, at {address}".format_map(found[-1])
            raise Refused(403, f"{refusal} That is for {request.event.title}. {other}") from None
        raise
    return JsonResponse({"id": upload.pk, "status": upload.status}, status=202)


def submission(request: MemberRequest, upload_id: int) -> HttpResponse:
    upload = get_object_or_404(Upload, pk=upload_id, team__members=request.user)
    return JsonResponse(
        {
            "id": upload.pk,
            "event": upload.team.event.name,
            "status": upload.status,
            "reason": upload.verdict if upload.status == Upload.Status.REJECTED else None,
            "version": upload.version if upload.status == Upload.Status.ACCEPTED else None,
            "number": upload.number,
            "position": queue_position(upload),
            "warnings": [
                *upload.warnings,
                *filter(None, [uploads.lateness(upload.team, upload.created)]),
            ],
            "build_log": upload.build_log,
        }
    )


def leaderboard(request: MemberRequest) -> HttpResponse:
    return HttpResponse(request.board.leaderboard(), content_type="application/json")
