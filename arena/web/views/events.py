"""The list of events."""

from django.http import HttpResponse
from django.shortcuts import render

from arena.web.models import Account
from arena.web.roles import EventRequest, may_see_board


def events(request: EventRequest) -> HttpResponse:
    account = request.user if isinstance(request.user, Account) else None
    listed = [
        (event, account and account.team_in(event))
        for event in reversed(request.events)
        if may_see_board(request, event)
    ]
    return render(request, "events.html", {"listed": listed})
