"""A new event, and the deletion of one."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from arena.web.events import create_event, delete_event
from arena.web.models import Event, Site
from arena.web.roles import MemberRequest
from arena.web.views.joining import refusals_shown
from arena.web.views.organiser.common import page, record
from arena.web.views.organiser.event_forms import ROW, NewEventForm


def new(request: MemberRequest) -> HttpResponse:
    """Like the last one, unless the address names another, or none."""
    name, zone = request.GET.get("like", request.events[-1].name), Site.get().time_zone
    like = get_object_or_404(Event, name=name) if name else None
    form = NewEventForm(request.POST or None, like)
    if form.is_valid():
        with refusals_shown(form):
            settings, row = form.settings(zone), form.row([*ROW])
            request.event = create_event(form.cleaned_data["name"], settings, like, **row)
            record(request, f"Made the event {request.event.title}.")
            return redirect(f"{request.event.path}organiser/")
    return page(request, "new_event", form=form, like=like)


def delete(request: MemberRequest) -> HttpResponse:
    event, request.event = request.event, Event.first()
    delete_event(event)
    record(request, f"Deleted the event {event.title}.")
    return redirect("/events/")
