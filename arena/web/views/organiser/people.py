"""Invitations, password resets, extensions, disqualifications, and each team's uploads."""

from django import forms
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from arena.classroom.roster import read_roster
from arena.errors import UsageError
from arena.publish.data_tables import csv_text
from arena.text import listed, plural
from arena.web.accounts import create_account, new_link
from arena.web.class_list import invite_class
from arena.web.downloads import download_source
from arena.web.event_settings import change_settings, time_setting
from arena.web.models import Account, Event, Site, Upload
from arena.web.pages import time_text
from arena.web.roles import MemberRequest
from arena.web.views.joining import refusals_shown
from arena.web.views.organiser.common import csv_link, on_disk, page, record, time_field
from arena.workflows.exclude import LONGEST_REASON, tidy_reason


class InviteForm(forms.Form):
    roster = forms.FileField(
        label="A roster",
        required=False,
        help_text="A class list or gradebook from your course system, as CSV. Its ids lead the "
        "grades to the right rows, and a Group column makes teams.",
    )
    names = forms.CharField(
        label="Or names",
        required=False,
        max_length=50_000,
        widget=forms.Textarea({"rows": 3}),
        help_text="One on each line.",
    )


class ExtensionForm(forms.Form):
    extension = time_field("Its own deadline", "Leave it empty for none.")


class RulingForm(forms.Form):
    reason = forms.CharField(
        label="Reason", max_length=LONGEST_REASON, help_text="The team sees it. Others do not."
    )


def people(request: MemberRequest) -> HttpResponse:
    form = InviteForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_shown(form), transaction.atomic():
            invited = _invite(form, request.event)
            names = listed([account.name for account in invited], most=8)
            record(request, f"Made {plural(len(invited), 'invitation')}: {names}.")
            return _new_links(request, invited)
    teams = request.event.teams.annotate(uploaded=Count("uploads")).prefetch_related("members")
    return page(request, "people", form=form, teams=teams.select_related("playing").order_by("key"))


def _invite(form: InviteForm, event: Event) -> list[Account]:
    invited = []
    if file := form.cleaned_data["roster"]:
        with on_disk(file) as path:
            invited += invite_class(read_roster(path), event)
    for name in filter(str.strip, form.cleaned_data["names"].splitlines()):
        try:
            invited.append(create_account(name))
        except UsageError as error:
            raise UsageError(f"{error} Nobody was invited.") from error
    if not invited:
        everybody = "Everybody in that roster has an account already."
        raise UsageError(everybody if file else "Choose a roster, or type some names.")
    return invited


def _new_links(request: MemberRequest, invited: list[Account]) -> HttpResponse:
    rows = [
        {
            "name": account.name,
            "team": account.team_in(request.event).name,
            "full_name": account.full_name,
            "id": next(iter(account.student_ids), ""),
            "email": next((id for id in account.student_ids if "@" in id), ""),
            "link": new_link(account),
        }
        for account in invited
    ]
    sheet = csv_text(list(rows[0]), rows).encode()
    response = page(request, "links", invited=rows, sheet=csv_link(sheet))
    response["Cache-Control"] = "no-store"
    return response


@transaction.atomic
def link(request: MemberRequest, account_id: int) -> HttpResponse:
    account = get_object_or_404(Account, pk=account_id)
    kind = "password reset" if account.has_usable_password() else "new invitation"
    record(request, f"Made a {kind} for {account.name}.")
    return _new_links(request, [account])


def team_page(request: MemberRequest, team_id: int, **given: object) -> HttpResponse:
    team = get_object_or_404(request.event.teams, pk=team_id)
    until = {"extension": team.deadline if team.extended else None}
    blank = {"extension_form": ExtensionForm(initial=until), "ruling_form": RulingForm()}
    uploads = team.uploads.select_related("account").order_by("-number")
    return page(request, "team", team=team, uploads=uploads, **(blank | given))


@transaction.atomic
def extend(request: MemberRequest, team_id: int) -> HttpResponse:
    team, zone = get_object_or_404(request.event.teams, pk=team_id), Site.get().time_zone
    form, deadline = ExtensionForm(request.POST), request.event.deadline
    with timezone.override(zone):
        until = form.cleaned_data["extension"] if form.is_valid() else None
    if until and not (deadline and until > deadline):
        form.add_error("extension", "Give a time after the deadline, which is under Settings.")
    if form.errors:
        return team_page(request, team_id, extension_form=form)
    times: dict[str, str | None] = dict.fromkeys(team.extended)
    times |= {member.student.id: time_setting(until, zone) for member in team.members.all()}
    change_settings(
        request.event.folder, {("grading", "extensions", id): times[id] for id in times}
    )
    if until:
        record(request, f"Gave {team.name} until {time_text(until, zone)}.")
    else:
        record(request, f"Removed the extension of {team.name}.")
    return redirect("manage-team", team.pk)


@transaction.atomic
def rule(request: MemberRequest, team_id: int) -> HttpResponse:
    team, form = get_object_or_404(request.event.teams, pk=team_id), RulingForm(request.POST)
    if "reinstate" in request.POST:
        team.rule(None)
        record(request, f"Reinstated {team.name}.")
    elif form.is_valid():
        team.rule(reason := tidy_reason(form.cleaned_data["reason"])[:LONGEST_REASON])
        record(request, f"Disqualified {team.name}: {reason}")
    else:
        return team_page(request, team_id, ruling_form=form)
    return redirect("manage-team", team.pk)


def upload(request: MemberRequest, upload_id: int) -> HttpResponse:
    return page(
        request, "upload", upload=get_object_or_404(Upload, pk=upload_id, team__event=request.event)
    )


def source(request: MemberRequest, upload_id: int) -> HttpResponseBase:
    return download_source(get_object_or_404(Upload, pk=upload_id, team__event=request.event))
