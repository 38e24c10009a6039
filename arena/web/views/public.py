"""What needs no account: the board, the styles and scripts, and the health check."""

import mimetypes

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from arena.web.pages import static_files
from arena.web.roles import anyone


@anyone
@require_safe
def static(request: HttpRequest, name: str) -> HttpResponse:
    if name not in static_files():
        raise Http404
    kind = f"{mimetypes.guess_type(name)[0]}; charset=utf-8"
    forever = {"Cache-Control": "public, max-age=31536000, immutable"}
    return HttpResponse(static_files()[name], content_type=kind, headers=forever)
