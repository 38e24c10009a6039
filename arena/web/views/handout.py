"""What an author needs to begin: the handout, the protocol, the starters and the game."""

import re
from functools import cache
from itertools import pairwise

from django.http import Http404, HttpResponse
from django.shortcuts import render
from markdown_it import MarkdownIt
from markupsafe import Markup

from arena.classroom.handout import HANDOUT, WHEEL, handout_files
from arena.settings import Settings
from arena.submissions.archives import zipped
from arena.templates import MAIN_FILES
from arena.web import starters
from arena.web.downloads import download
from arena.web.game import first_content
from arena.web.models import Event, Site
from arena.web.roles import EventRequest
from arena.web.wheel import own_wheel
from arena.workflows.init import own_source
from arena.workflows.setup import shipped_bots

_PAGES = {"": (HANDOUT, "Handout"), "protocol.md": ("protocol.md", "Protocol")}


def handout(request: EventRequest, name: str = "") -> HttpResponse:
    files = _files(request.event, Site.get().address + request.event.path.rstrip("/"))
    if name == WHEEL:
        return download(own_wheel(), name)
    if name == "arena.toml":
        return download(files[name].encode(), name)
    if name not in _PAGES:
        raise Http404
    file, heading = _PAGES[name]
    context = {
        "heading": heading,
        "text": _html(files[file]),
        "languages": () if name else starters.languages(request.event),
    }
    return render(request, "handout.html", context)


def starter(request: EventRequest, language: str) -> HttpResponse:
    if language not in MAIN_FILES:
        raise Http404
    files = starters.starter(language, request.event.settings.generic)
    return download(zipped(files, "starter"), f"starter-{language}.zip")


def game(request: EventRequest) -> HttpResponse:
    if (file := request.event.settings.game_file) is None:
        raise Http404
    return download(first_content.get(file) or file.read_bytes(), file.name)


_handouts: dict[str, tuple[Settings, dict[str, str]]] = {}


def _files(event: Event, address: str) -> dict[str, str]:
    settings = event.settings
    if address not in _handouts or _handouts[address][0] is not settings:
        is_marked = settings.against or settings.points or event.marking.scale
        named = settings.baselines if is_marked else ()
        baselines = [name if name in shipped_bots() else None for name in named]
        files = handout_files(settings, own_source(), baselines, 0, server=address)
        _handouts[address] = settings, files
    return _handouts[address][1]


@cache
def _html(markdown: str) -> Markup:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(re.sub(r"\A# .*", "", markdown))  # the page has a heading of its own
    for token, following in pairwise(tokens):
        if token.type == "heading_open":  # the anchors that GitHub gives, for links within a page
            token.attrSet("id", re.sub(r"[^\w -]", "", following.content.lower()).replace(" ", "-"))
    return Markup(parser.renderer.render(tokens, parser.options, {}))
