"""A student's own mark and the team's feedback, once the organiser has released them."""

from contextlib import suppress

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404

from arena.errors import UsageError
from arena.web import board
from arena.web.marks import Round, open_stage
from arena.web.roles import MemberRequest
from arena.web.views.versions import own_page

# The page has its scripts in it, beside what a bot printed. So it gets no origin: it can neither
# read the site nor act on it in the reader's name.
_FEEDBACK_POLICY = (
    "sandbox allow-scripts allow-downloads; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'none'"
)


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
    return own_page(request, "mark", board.View(event, request.user), rounds=shown)


def feedback(request: MemberRequest, sheet_id: int) -> HttpResponse:
    sheet = get_object_or_404(request.event.marksheets, pk=sheet_id, released=True)
    with suppress(UsageError), open_stage(request.event, sheet.stage) as stage:
        for page in Round(request.event, stage, request.team).feedback().values():
            return HttpResponse(page, headers={"Content-Security-Policy": _FEEDBACK_POLICY})
    raise Http404
