"""What the templates are given. They are Jinja's, with the published site's filters."""

import re
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from django.contrib.messages import get_messages
from django.urls import reverse
from django.utils import timezone
from jinja2 import BaseLoader, ChoiceLoader, Environment, pass_context
from jinja2.runtime import Context

from arena.publish.site import pages as site
from arena.web.models import Site
from arena.web.roles import EventRequest, has_later_events
from arena.web.wording import reworded

_OWN_FILES = Path(__file__).parent / "static"


def environment(loader: BaseLoader, **_: object) -> Environment:
    templates = site.environment()
    templates.loader = ChoiceLoader([loader, *filter(None, [templates.loader])])
    templates.filters["when"] = _when
    templates.filters["reworded"] = reworded
    templates.globals["url"] = lambda name, *args: reverse(name, args=args)
    templates.globals["static"] = lambda name: site.served_url(static_files()[name])
    return templates


def common_context(request: EventRequest) -> dict[str, Any]:
    return {
        "site": Site.get(),
        "event": request.event,
        "events": request.events,
        "has_events": has_later_events(request),
        "now": timezone.now(),
        "account": request.user if request.user.is_authenticated else None,
        # Showing a message uses it up, and a page that polls shows none.
        "messages": () if "X-Polling" in request.headers else get_messages(request),
    }


def number_in(sent: Mapping[str, Any], field: str) -> int:
    """Of a form or a query. If it is none, 0, which no row has."""
    typed = sent.get(field, "")
    return int(typed) if re.fullmatch(r"[0-9]{1,9}", typed) else 0


def page_number(request: EventRequest) -> int:
    """Django would take one below 1 for the last."""
    return number_in(request.GET, "page") or 1


def time_text(moment: datetime, zone: str = "") -> str:
    local = moment.astimezone(ZoneInfo(zone or Site.get().time_zone))
    return f"{local.day} {local:%b %Y, %H:%M %Z}"


@pass_context
def _when(context: Context, moment: datetime) -> str:
    return time_text(moment, context["site"].time_zone)


@cache
def static_files() -> dict[str, Path]:
    """The site's styles and scripts, and the server's own, by name."""
    return site.asset_files() | {path.name: path for path in _OWN_FILES.glob("[a-z]*.*")}
