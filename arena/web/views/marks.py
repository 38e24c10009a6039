"""A student's own mark and the team's feedback, once the organiser has released them."""

from contextlib import suppress

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404

from arena.errors import UsageError
from arena.web.marks import Round, open_stage
from arena.web.middleware import standalone_page
from arena.web.roles import MemberRequest
from arena.web.views.versions import own_page


def mark(request: MemberRequest) -> HttpResponse:
    event, shown = request.event, []
    for sheet in event.marksheets.filter(released=True).order_by("-pk"):
        steps, own = None, None
        # A mistake in the settings is for the organiser to read, on the round's page.
        with suppress(UsageError), open_stage(event, sheet.stage) as stage:
            marked = Round(event, stage, request.team)
            if not marked.marks:  # an organiser who handed in nothing
                continue
            own = marked.marks[0]
            steps = marked.steps(own, request.user)
        shown.append((sheet, own, steps))
    return own_page(request, "mark", rounds=shown)


def feedback(request: MemberRequest, sheet_id: int) -> HttpResponse:
    sheet = get_object_or_404(request.event.marksheets, pk=sheet_id, released=True)
    with suppress(UsageError), open_stage(request.event, sheet.stage) as stage:
        for page in Round(request.event, stage, request.team).feedback().values():
            return standalone_page(page)
    raise Http404
