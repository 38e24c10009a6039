"""What needs no account: the board, the styles and scripts, and the health check."""

import mimetypes

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from arena.web import board, worker
from arena.web.models import Account
from arena.web.pages import static_files
from arena.web.roles import anyone, spectator


@anyone
@require_safe
def static(request: HttpRequest, name: str) -> HttpResponse:
    if name not in static_files():
        raise Http404
    kind = f"{mimetypes.guess_type(name)[0]}; charset=utf-8"
    forever = {"Cache-Control": "public, max-age=31536000, immutable"}
    return HttpResponse(static_files()[name], content_type=kind, headers=forever)


@anyone
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    alive = worker.health().alive
    state = {"status": "ok"} if alive else {"error": "The worker is not running."}
    return JsonResponse(state, status=200 if alive else 503)


@spectator
@require_safe
def site(request: HttpRequest, path: str = "index.html") -> HttpResponse:
    """The pages that `arena publish` makes."""
    view = board.view(request.user if isinstance(request.user, Account) else None)
    if found := view.file(path):
        return HttpResponse(found[0], content_type=found[1])
    if path == "index.html":
        return render(request, "no_board.html")
    raise Http404
