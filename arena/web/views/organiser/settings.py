"""An event's settings and its freeze, and the join code."""

from datetime import datetime

from django import forms
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from arena.web.event_settings import change_settings
from arena.web.models import Event, Site, Upload, new_code
from arena.web.pages import time_text
from arena.web.reviews import cancel_waiting
from arena.web.roles import MemberRequest
from arena.web.views.joining import refusals_shown
from arena.web.views.organiser.common import page, record, time_field
from arena.web.views.organiser.event_forms import SettingsForm, zones


class FreezeForm(forms.Form):
    moment = time_field("Freeze at", "Leave it empty to freeze now.")

    def clean_moment(self) -> datetime:
        """The board of an earlier time is not kept."""
        now = timezone.now()
        moment: datetime = self.cleaned_data["moment"] or now
        if moment < now.replace(second=0, microsecond=0):
            raise forms.ValidationError("That time has passed. Give a later one, or none.")
        return max(moment, now)


def _page(request: MemberRequest, **given: object) -> HttpResponse:
    blank = {"form": SettingsForm(None, request.event), "freeze_form": FreezeForm()}
    has_uploads = Upload.objects.filter(team__event=request.event).exists()
    return page(request, "settings", **(blank | given), has_uploads=has_uploads)


def settings(request: MemberRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    form, zone = SettingsForm(request.POST, request.event), request.POST.get("time_zone", "")
    with timezone.override(zone if zone in zones() else "UTC"):
        edited = [name for name in form.changed_data if name != "real_names"]
        if form.is_valid():
            with refusals_shown(form), transaction.atomic():
                if written := form.written(edited, zone):
                    change_settings(request.event.folder, written)
                Event.objects.filter(pk=request.event.pk).update(**form.row(edited))
                if form.row(edited).get("review_quota") == 0:
                    cancel_waiting(request.event)
                if "time_zone" in edited:
                    Site.objects.update(time_zone=zone)
                for name in edited:
                    if form.fields[name].has_changed(form.initial.get(name), form[name].data):
                        record(request, _change_in_words(form, name, zone))
                return redirect("settings")
    return _page(request, form=form)


def _change_in_words(form: SettingsForm, name: str, zone: str) -> str:
    value, typed = form.cleaned_data[name], form[name].data
    label = str(form.fields[name].label).lower()
    what = {"opens": "opening time", "visibility": name}.get(name, label)
    if value in (None, []):
        return f"Removed the {what}."
    if isinstance(value, datetime):
        typed = time_text(value, zone)
    return f"Set the {what}: {', '.join(typed) if isinstance(typed, list) else typed}."


@transaction.atomic
def freeze(request: MemberRequest) -> HttpResponse:
    event, form = Event.objects.filter(pk=request.event.pk), FreezeForm(request.POST)
    if "lift" in request.POST:
        event.update(frozen_at=None)
        record(request, "Lifted the freeze of the leaderboard.")
    elif event.get().frozen_at is None:  # or a second click would show a later board
        if not form.is_valid():
            return _page(request, freeze_form=form)
        event.update(frozen_at=(moment := form.cleaned_data["moment"]))
        record(request, f"Froze the leaderboard from {time_text(moment)}.")
    return redirect("settings")


@transaction.atomic
def join_code(request: MemberRequest) -> HttpResponse:
    closing = "close" in request.POST
    Site.objects.update(join_code="" if closing else new_code())
    record(request, "Closed joining by code." if closing else "Made a new join code.")
    return redirect("settings")
