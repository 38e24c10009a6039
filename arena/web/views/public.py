"""What needs no account: the board, the styles and scripts, and the health check."""

import mimetypes
import re

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from arena.publish.site.pages import served_url
from arena.web import board
from arena.web.models import Event
from arena.web.pages import static_files, time_text
from arena.web.roles import EventRequest, may_see_board
from arena.web.worker import supervisor

_TOP = re.compile(rb'<div class="wrap top">.*?</div>', re.DOTALL)
_SECTION = re.compile(rb'([\w-]+)\.html" aria-current')
_FOREVER = {"Cache-Control": "public, max-age=31536000, immutable"}
_FROZEN = '<p class="notice"><strong>The board is frozen</strong> as of {}. {}.</p>'


def static(request: EventRequest, name: str) -> HttpResponse:
    if name not in static_files():
        raise Http404
    kind = f"{mimetypes.guess_type(name)[0]}; charset=utf-8"
    return HttpResponse(static_files()[name].read_bytes(), content_type=kind, headers=_FOREVER)


def health(request: EventRequest) -> HttpResponse:
    alive = all(supervisor.health(event).alive for event in Event.every())
    state = {"status": "ok"} if alive else {"error": "The worker is not running."}
    return JsonResponse(state, status=200 if alive else 503)


def own_mark(request: EventRequest, bot: str) -> HttpResponse:
    styles = render_to_string("own.css", {"slug": bot})
    return HttpResponse(styles, content_type="text/css; charset=utf-8", headers=_FOREVER)


def front(request: EventRequest) -> HttpResponse:
    """Says what the event is, even to somebody who may not see its board."""
    if may_see_board(request, request.event):
        return site(request, "index.html", is_front=True)
    return render(request, "no_board.html", {"is_front": True, "may_see": False})


def site(request: EventRequest, path: str, is_front: bool = False) -> HttpResponse:
    """The pages that `arena publish` makes."""
    found = request.board.file(path)
    if found is None and path == "index.html":
        return render(request, "no_board.html", {"is_front": is_front, "may_see": True})
    if found is None:
        raise Http404
    content, kind = found
    if path.endswith(".html"):
        content = _for_visitor(request, content, is_front)
    return HttpResponse(content, content_type=kind)


def _for_visitor(request: EventRequest, page: bytes, is_front: bool) -> bytes:
    def own_top(published: re.Match[bytes]) -> bytes:
        section = _SECTION.search(published[0])
        context = {"is_front": is_front, "section": section and section[1].decode()}
        return render_to_string("top.html", context, request).encode()

    styles = [served_url(static_files()["welcome.css"])] * is_front
    styles += [reverse("own-mark", args=[own.slug])] if (own := request.board.own_bot) else []
    links = format_html_join("", '<link rel="stylesheet" href="{}">', zip(styles))
    page = _TOP.sub(own_top, page, 1).replace(b"</head>", f"{links}</head>".encode(), 1)
    return page.replace(
        b"<!-- notice -->", _freeze_notice(request.event, request.board).encode(), 1
    )


def _freeze_notice(event: Event, view: board.View) -> str:
    if (since := event.frozen_since) is None:
        return ""
    who = "Later games will show when the freeze ends" if view.frozen else "You see it live"
    return format_html(_FROZEN, time_text(since), who)
