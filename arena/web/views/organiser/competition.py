"""The competition's settings: who may join and look, the deadline, the quota and the freeze."""

from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from arena.web.event_settings import change_settings, time_setting
from arena.web.models import Event, Site, new_code
from arena.web.pages import time_text
from arena.web.roles import MemberRequest
from arena.web.views.organiser.common import page, record, time_field

Visibility = Event.Visibility


@cache
def _zones() -> list[str]:
    """Names such as EST would be an hour out for half of the year."""
    places = (name for name in available_timezones() if "/" in name and name[:4] != "Etc/")
    return ["UTC", *sorted(places)]


class SettingsForm(forms.Form):
    title = forms.CharField(label="Title", max_length=80)
    visibility = forms.ChoiceField(
        label="Who sees the leaderboard",
        choices={
            Visibility.PUBLIC: "Everybody, with real names",
            Visibility.MEMBERS: "Only those who have logged in",
            Visibility.ANONYMOUS: "Everybody, with pseudonyms for names",
        },
    )
    real_names = forms.BooleanField(
        label="Show real names",
        required=False,
    )
    time_zone = forms.ChoiceField(
        label="Time zone",
        choices=lambda: [(zone, zone.replace("_", " ")) for zone in _zones()],
        help_text="Every time is typed and shown in this zone.",
    )
    deadline = time_field("Deadline", "After it, nobody can upload or change versions.")
    upload_quota = forms.IntegerField(
        label="Uploads in 24 hours",
        min_value=0,
        max_value=100_000,
        help_text="For each team. 0 closes uploads. One that the server fails on is not counted.",
    )
    team_size = forms.IntegerField(
        label="Largest team", min_value=1, max_value=100, help_text="With 1, everybody works alone."
    )

    def __init__(self, data: Any, event: Event) -> None:
        site = Site.get()
        super().__init__(data, initial=vars(site) | vars(event) | {"deadline": event.deadline})
        self._need_consent: tuple[str, ...] = ()
        if event.visibility == Visibility.ANONYMOUS:
            self._need_consent, self._why = (Visibility.PUBLIC, Visibility.MEMBERS), "is anonymous"
            hint = "Tick this to leave the pseudonyms. Whoever saw both boards can match them up."
        elif event.visibility == Visibility.MEMBERS and site.has_class:
            self._need_consent, self._why = (Visibility.PUBLIC,), "has students' names"
            hint = "Tick this to show your students' names to everybody."
        else:
            del self.fields["real_names"]
            return
        self.fields["real_names"].help_text = hint

    def clean_real_names(self) -> None:
        chosen = self.cleaned_data.get("visibility")
        if chosen in self._need_consent and not self.cleaned_data["real_names"]:
            raise forms.ValidationError(f"The board {self._why}. Tick this if names are meant.")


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
    return page(request, "settings", **(blank | given))


def settings(request: MemberRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    form, zone = SettingsForm(request.POST, request.event), request.POST.get("time_zone")
    with timezone.override(zone if zone in _zones() else "UTC"):
        if not form.is_valid():
            return _page(request, form=form)
    form.cleaned_data.pop("real_names", None)
    changes = {k: v for k, v in form.cleaned_data.items() if v != form.initial[k]}
    with transaction.atomic():
        if "deadline" in changes:
            due = time_setting(changes["deadline"], str(zone))
            change_settings(request.event.folder, {("due",): due})
        Site.objects.update(time_zone=zone)
        own = {k: v for k, v in changes.items() if k not in ("deadline", "time_zone")}
        Event.objects.filter(pk=request.event.pk).update(**own)
        for name, value in changes.items():
            shown = time_text(value, str(zone)) if isinstance(value, datetime) else value
            what = name.replace("_", " ")
            record(
                request, f"Removed the {what}." if value is None else f"Set the {what}: {shown}."
            )
    return redirect("settings")


@transaction.atomic
def freeze(request: MemberRequest) -> HttpResponse:
    event, form = Event.objects.filter(pk=request.event.pk), FreezeForm(request.POST)
    if "lift" in request.POST:
        event.update(frozen_at=None)
        record(request, "Lifted the freeze of the leaderboard.")
    elif event.get().frozen_at is None:  # or a second click would show a later board
        with timezone.override(Site.get().time_zone):
            if not form.is_valid():
                return _page(request, freeze_form=form)
        event.update(frozen_at=(moment := form.cleaned_data["moment"]))
        record(request, f"Froze the leaderboard from {time_text(moment, Site.get().time_zone)}.")
    return redirect("settings")


@transaction.atomic
def join_code(request: MemberRequest) -> HttpResponse:
    closing = "close" in request.POST
    Site.objects.update(join_code="" if closing else new_code())
    record(request, "Closed joining by code." if closing else "Made a new join code.")
    return redirect("settings")
