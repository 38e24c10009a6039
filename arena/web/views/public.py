"""What needs no account: the board, the styles and scripts, and the health check."""

import mimetypes

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.html import format_html

from arena.web import board, worker
from arena.web.models import Account, Competition
from arena.web.pages import static_files, time_text

_LINK = '<a href="{}">{}</a>'
_FROZEN = '<p class="notice"><strong>The board is frozen</strong> as of {}. {}.</p>'


def static(request: HttpRequest, name: str) -> HttpResponse:
    if name not in static_files():
        raise Http404
    kind = f"{mimetypes.guess_type(name)[0]}; charset=utf-8"
    forever = {"Cache-Control": "public, max-age=31536000, immutable"}
    return HttpResponse(static_files()[name].read_bytes(), content_type=kind, headers=forever)


def health(request: HttpRequest) -> HttpResponse:
    alive = worker.health().alive
    state = {"status": "ok"} if alive else {"error": "The worker is not running."}
    return JsonResponse(state, status=200 if alive else 503)


def site(request: HttpRequest, path: str = "index.html") -> HttpResponse:
    """The pages that `arena publish` makes."""
    view = board.View(request.user if isinstance(request.user, Account) else None)
    found = view.file(path)
    if found is None and path == "index.html":
        return render(request, "no_board.html")
    if found is None:
        raise Http404
    content, kind = found
    if path.endswith(".html"):
        link = ("/my/", "My bot") if request.user.is_authenticated else ("/login", "Log in")
        content = content.replace(b"<!-- link -->", format_html(_LINK, *link).encode(), 1)
        content = content.replace(b"<!-- notice -->", _freeze_notice(view).encode(), 1)
    return HttpResponse(content, content_type=kind)


def _freeze_notice(view: board.View) -> str:
    competition = Competition.get()
    if competition.frozen_at is None or competition.frozen_at > timezone.now():
        return ""
    who = "Later games will show when the freeze ends" if view.frozen else "You see it live"
    return format_html(_FROZEN, time_text(competition.frozen_at, competition.time_zone), who)
