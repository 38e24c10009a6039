"""An author's games, unrated matches and report."""

from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from arena.errors import UsageError
from arena.standings.sequential import verdict_of
from arena.web import board
from arena.web.errors import Refused
from arena.web.models import Job, Team, Upload
from arena.web.pages import page_number
from arena.web.roles import MemberRequest
from arena.web.uploads import QUOTA_PERIOD, accepted_versions, require_qualified
from arena.web.views.versions import own_page
from arena.web.worker.tasks import MARGIN
from arena.workflows.setup import shipped_bots

MATCHES_A_DAY = 100
LISTED_MATCHES = 15


def games(request: MemberRequest) -> HttpResponse:
    view, versions = request.board, accepted_versions(request.team)
    choices = {
        "version": {number: f"Version {number}" for number in versions},
        "opponent": {name: name for name in view.opponents()},
        "result": {result: result.capitalize() for result in board.RESULTS},
        "fault": {"yes": "It faulted", "no": "No fault"},
    }
    chosen = {name: request.GET.get(name, "") for name in choices}
    chosen |= {name: "" for name in ("result", "fault") if chosen[name] not in choices[name]}
    version = versions.get(chosen["version"])
    wanted = board.Wanted(**chosen | {"version": version.version if version else ""})
    return own_page(
        request,
        "games",
        page=view.games(page_number(request), wanted),
        choices=choices,
        chosen=chosen,
        numbers=_numbers(request.team, version),
    )


def report(request: MemberRequest) -> HttpResponse:
    return own_page(request, "report")


def matches(request: MemberRequest) -> HttpResponse:
    team = request.team
    listed = _matches(team).select_related("upload", "opponent_upload").order_by("-pk")
    return own_page(
        request,
        "matches",
        page=Paginator(listed, LISTED_MATCHES).get_page(page_number(request)),
        versions=accepted_versions(team),
        opponents=_opponents(request.board),
    )


def ask_for_match(request: MemberRequest) -> HttpResponse:
    require_qualified(team := request.team)
    versions = accepted_versions(team)
    own = versions.get(request.POST.get("version", ""))
    kind, _, which = request.POST.get("opponent", "").partition(":")
    earlier = versions.get(which) if kind == "version" else None
    other = _opponents(request.board).get(which, "") if kind == "bot" else ""
    if own is None or not (earlier or other):
        raise UsageError("Choose one of your versions and an opponent from the lists.")
    with transaction.atomic():
        if _matches(team).filter(status__in=Job.UNFINISHED).exists():
            raise Refused(429, "Your last match is not over yet. Ask for another when it is.")
        recent = _matches(team).filter(created__gt=timezone.now() - QUOTA_PERIOD)
        if recent.count() >= MATCHES_A_DAY:
            raise Refused(429, f"You may ask for {MATCHES_A_DAY} matches in 24 hours.")
        job = request.event.jobs.create(
            kind=Job.Kind.MATCH, upload=own, opponent=other, opponent_upload=earlier
        )
    return redirect("match", job.pk)


def match(request: MemberRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(_matches(request.team), pk=job_id)
    # An earlier release stored "undecided" whenever the games had run out.
    verdict = job.result and verdict_of(job.result["low"], job.result["high"], MARGIN / 100)
    return own_page(
        request, "match", job=job, verdict=verdict, games=request.board.match_games(job)
    )


def _matches(team: Team) -> QuerySet[Job]:
    return Job.objects.filter(kind=Job.Kind.MATCH, upload__team=team)


def _numbers(team: Team, chosen: Upload | None) -> dict[str, int]:
    """By hash. The same files may have been uploaded twice: then the likelier number is given."""
    played = team.uploads.filter(status__in=[Upload.Status.ACCEPTED, Upload.Status.DELETED])
    numbers = dict(played.order_by("number").values_list("version", "number"))
    return numbers | {one.version: one.number for one in (team.playing, chosen) if one}


def _opponents(view: board.View) -> dict[str, str]:
    """A match against a rival would tell what a frozen board hides."""
    shipped = shipped_bots()
    everyone = view.opponents().items()
    return {shown: real for shown, real in everyone if real in shipped or not view.frozen}
