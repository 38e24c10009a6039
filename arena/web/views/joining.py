"""Joining, and logging in and out."""

from django.http import Http404, HttpRequest, HttpResponse

from arena.web.roles import anyone


@anyone
def login(request: HttpRequest) -> HttpResponse:
    raise Http404


@anyone
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    raise Http404
