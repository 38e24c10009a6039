"""What needs no account: the board, the styles and scripts, and the health check."""

import mimetypes

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from arena.web import board
from arena.web.models import Account, Event, Site
from arena.web.pages import static_files, time_text
from arena.web.roles import EventRequest, has_later_events
from arena.web.worker import supervisor

_LINK = '<a href="{}">{}</a>'
_FROZEN = '<p class="notice"><strong>The board is frozen</strong> as of {}. {}.</p>'


def static(request: EventRequest, name: str) -> HttpResponse:
    if name not in static_files():
        raise Http404
    kind = f"{mimetypes.guess_type(name)[0]}; charset=utf-8"
    forever = {"Cache-Control": "public, max-age=31536000, immutable"}
    return HttpResponse(static_files()[name].read_bytes(), content_type=kind, headers=forever)


def health(request: EventRequest) -> HttpResponse:
    alive = all(supervisor.health(event).alive for event in Event.every())
    state = {"status": "ok"} if alive else {"error": "The worker is not running."}
    return JsonResponse(state, status=200 if alive else 503)


def site(request: EventRequest, path: str = "index.html") -> HttpResponse:
    """The pages that `arena publish` makes."""
    view = board.View(request.event, request.user if isinstance(request.user, Account) else None)
    found = view.file(path)
    if found is None and path == "index.html":
        return render(request, "no_board.html")
    if found is None:
        raise Http404
    content, kind = found
    if path.endswith(".html"):
        is_member = request.user.is_authenticated
        links = [("/events/", "Events")] if has_later_events(request) else []
        links.append((reverse("my-bot"), "My bot") if is_member else (reverse("login"), "Log in"))
        content = content.replace(b"<!-- link -->", format_html_join("", _LINK, links).encode(), 1)
        content = content.replace(
            b"<!-- notice -->", _freeze_notice(request.event, view).encode(), 1
        )
    return HttpResponse(content, content_type=kind)


def _freeze_notice(event: Event, view: board.View) -> str:
    if event.frozen_at is None or event.frozen_at > timezone.now():
        return ""
    who = "Later games will show when the freeze ends" if view.frozen else "You see it live"
    return format_html(_FROZEN, time_text(event.frozen_at, Site.get().time_zone), who)
