"""Extensions, disqualifications, and each team's uploads."""

from django import forms
from django.db import transaction
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from arena.web.downloads import download_source
from arena.web.event_settings import change_settings, time_setting
from arena.web.models import Site, Upload
from arena.web.pages import time_text
from arena.web.roles import MemberRequest
from arena.web.views.organiser.common import page, record, time_field
from arena.workflows.exclude import LONGEST_REASON, tidy_reason


class ExtensionForm(forms.Form):
    extension = time_field("Its own deadline", "Leave it empty for none.")


class RulingForm(forms.Form):
    reason = forms.CharField(
        label="Reason", max_length=LONGEST_REASON, help_text="The team sees it. Others do not."
    )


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
    until = form.cleaned_data["extension"] if form.is_valid() else None
    if until and not (deadline and until > deadline):
        form.add_error("extension", "Give a time after the deadline, which is under Settings.")
    if form.errors:
        return team_page(request, team_id, extension_form=form)
    times: dict[str, str | None] = dict.fromkeys(team.extended)
    times |= {member.own_id: time_setting(until, zone) for member in team.members.all()}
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
    found = get_object_or_404(Upload, pk=upload_id, team__event=request.event)
    return page(request, "upload", upload=found, report=request.board.report(found))


def source(request: MemberRequest, upload_id: int) -> HttpResponseBase:
    return download_source(get_object_or_404(Upload, pk=upload_id, team__event=request.event))
