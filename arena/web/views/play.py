"""A game by hand, against a reference bot or one of the team's versions."""

from pathlib import Path

from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render

from arena.errors import UsageError
from arena.templates import MAIN_FILES
from arena.web import starters
from arena.web.models import Event
from arena.web.play import room as rooms
from arena.web.play.host import Sitting
from arena.web.play.room import Person, room
from arena.web.roles import MemberRequest
from arena.web.uploads import accepted_versions, require_qualified
from arena.web.worker.tasks import out_of_sight
from arena.workflows.setup import shipped_bots


def table(request: MemberRequest) -> HttpResponse:
    rules = request.event.settings.rules
    context = {
        "playing": room.game_of(_person(request)),
        "rules": rules,
        "presenter": rules.presenter(),
        "shipped": _shipped(request.event),
        "versions": accepted_versions(request.team),
        "minutes": rooms.IDLE_SECONDS // 60,
    }
    return render(request, "play.html", context)


def sit_down(request: MemberRequest) -> HttpResponse:
    event, team = request.event, request.team
    kind, _, name = request.POST.get("opponent", "").partition(":")
    if kind == "version" and (upload := accepted_versions(team).get(name)):
        require_qualified(team)
        source, owner, name = upload.source, team.name, f"version {name}"
    elif kind == "bot" and name in _shipped(event):
        source, owner = shipped_bots()[name], None
    else:
        raise UsageError("Choose an opponent from the list.")
    settings = out_of_sight(event.settings, event.folder)
    seat = settings.rules.require_seat(_number(request, "seat"))
    room.sit_down(
        _person(request), Sitting(settings, source, owner, name, seat, rooms.IDLE_SECONDS)
    )
    return redirect("play")


def look(request: MemberRequest) -> HttpResponse:
    """With the `stamp` that the page has, it is sent nothing until there is news."""
    if (game := room.game_of(_person(request))) is None:
        return JsonResponse({"number": None})
    stamp, seen = game.latest
    if request.GET.get("stamp") == str(stamp):
        return HttpResponse(status=204)
    told = {"game": seen.game, "offer": seen.offer, "over": seen.is_over, "note": seen.note}
    return JsonResponse({"number": game.number, "stamp": stamp, **told})


def move(request: MemberRequest) -> HttpResponse:
    room.move(_person(request), _number(request, "stamp"), _number(request, "move"))
    return HttpResponse(status=204)


def leave(request: MemberRequest) -> HttpResponse:
    room.leave(_person(request))
    return redirect("play")


def _person(request: MemberRequest) -> Person:
    return request.user.pk, request.event.pk


def _number(request: MemberRequest, name: str) -> int:
    try:
        return int(request.POST.get(name, ""))
    except ValueError:
        raise UsageError("Go back, and use the page's own buttons.") from None


def _shipped(event: Event) -> list[str]:
    """Less any that this machine cannot build."""
    suffixes = {Path(MAIN_FILES[language]).suffix for language in starters.languages(event)}
    return [
        name
        for name, path in shipped_bots(event.settings.generic).items()
        if (next(path.glob("main.*")) if path.is_dir() else path).suffix in suffixes
    ]
