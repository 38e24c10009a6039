"""One person's page, and all that the organiser can do to their account."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from arena.errors import UsageError
from arena.text import printable
from arena.web import identities
from arena.web.accounts import account_key, names_in_use
from arena.web.erasing import erase_person, teams_of
from arena.web.memberships import move_to_team, why_settled, work_alone
from arena.web.models import Account, Site, Upload
from arena.web.names import MAX_NAME, as_written
from arena.web.pages import number_in
from arena.web.roles import MemberRequest
from arena.web.views.joining import refusals_shown
from arena.web.views.organiser.common import page, record, text_field


class DetailsForm(forms.Form):
    name = forms.CharField(
        label="Name",
        max_length=MAX_NAME,
        help_text="They log in with it. A bot that has it too is renamed and rated anew, unless "
        "its event has ended or is graded.",
    )
    full_name = text_field("Full name", 200)
    ids = text_field(
        "Ids",
        2000,
        "Student number, login, e-mail address: whatever your gradebook has, with commas "
        "between them.",
    )
    group = text_field("Group", 200, "Their team in the events that you make from now on.")

    def clean_ids(self) -> list[str]:
        ids = re.split(r"[,;]", as_written(self.cleaned_data["ids"]))
        return list(dict.fromkeys(printable(id.strip()) for id in ids if id.strip()))


def person(request: MemberRequest, account_id: int) -> HttpResponse:
    one = get_object_or_404(Account, pk=account_id)
    initial = vars(one) | {"ids": ", ".join(one.student_ids)}
    form = DetailsForm(request.POST or None, initial=initial)
    if form.is_valid():
        with refusals_shown(form):
            _save_details(request, account_id, form)
            return redirect("person", one.pk)
    return page(
        request,
        "person",
        person=one,
        form=form,
        team=one.team_in(request.event),
        teams=request.event.teams.order_by("key"),
        settled=why_settled(request.event),
        others=Account.objects.exclude(pk=one.pk).order_by("key"),
    )


def _save_details(request: MemberRequest, account_id: int, form: DetailsForm) -> None:
    with identities.changing() as changed:
        one, typed = Account.objects.get(pk=account_id), form.cleaned_data
        before, old_name = one.student, one.name
        identities.require_own_ids(one, typed["ids"])
        if as_written(typed["name"]) != one.name:
            identities.rename([(one, names_in_use(but=one).require_free(typed["name"]))])
        one.student_ids = typed["ids"]
        one.full_name, one.group = (printable(as_written(typed[f])) for f in ("full_name", "group"))
        one.save(update_fields=["student_ids", "full_name", "group"])
        if one.student_ids:
            Site.admit_class()
        changed.append((before, one.student))
    if one.name != old_name:
        record(request, f"Renamed {old_name} to {one.name}, which they now log in with.")
    if set(form.changed_data) - {"name"}:
        record(request, f"Changed the details of {one.name}.")


@transaction.atomic
def move(request: MemberRequest, account_id: int) -> HttpResponse:
    one, event = get_object_or_404(Account, pk=account_id), request.event
    old, chosen = one.team_in(event), number_in(request.POST, "team")
    if chosen:
        move_to_team(one, get_object_or_404(event.teams, pk=chosen))
    else:
        work_alone(one, event)
    if (team := one.team_in(event)) != old:
        record(request, f"Moved {one.name} from {old.name} to {team.name}.")
    return redirect("person", one.pk)


@contextmanager
def _keeping_an_organiser() -> Iterator[None]:
    with transaction.atomic():
        yield
        organisers = Account.objects.filter(is_organiser=True, is_active=True)
        if not any(one.has_joined for one in organisers):
            raise UsageError("That is the last organiser who can log in. Make another first.")


def role(request: MemberRequest, account_id: int) -> HttpResponse:
    one, wanted = get_object_or_404(Account, pk=account_id), "make" in request.POST
    with _keeping_an_organiser():
        changed = Account.objects.filter(pk=one.pk, is_organiser=not wanted).update(
            is_organiser=wanted
        )
    if changed:
        record(request, f"{one.name} is {'now' if wanted else 'no longer'} an organiser.")
    return redirect("account") if one == request.user and not wanted else redirect("person", one.pk)


def remove(request: MemberRequest, account_id: int) -> HttpResponse:
    one, wanted = _somebody_else(request, account_id), "undo" in request.POST
    if Account.objects.filter(pk=one.pk, is_active=not wanted).update(is_active=wanted):
        record(request, f"Let {one.name} back in." if wanted else f"Removed {one.name}.")
    return redirect("person", one.pk)


def _somebody_else(request: MemberRequest, account_id: int) -> Account:
    """So that an organiser is always left."""
    if account_id == request.user.pk:
        raise UsageError("That is your own account. Another organiser has to do this.")
    return get_object_or_404(Account, pk=account_id)


def merge(request: MemberRequest, account_id: int) -> HttpResponse:
    gone = _somebody_else(request, account_id)
    kept = Account.objects.exclude(pk=gone.pk).filter(pk=number_in(request.POST, "into")).first()
    if kept is None:
        raise UsageError("Choose the account that is to stay.")
    if "confirmed" not in request.POST:
        return page(request, "merge", person=gone, kept=kept)
    identities.merge(gone, kept)
    record(request, f"Merged {gone.name} into {kept.name}, which they now log in with.")
    return redirect("person", kept.pk)


def erase(request: MemberRequest, account_id: int) -> HttpResponse:
    one = get_object_or_404(Account, pk=account_id)
    if account_key(typed := request.POST.get("name", "")) == one.key and typed:
        erase_person(_somebody_else(request, account_id))
        record(request, "Erased a person.")
        messages.info(request, "Backups, and files that were downloaded, still have them.")
        return redirect("people")
    own, shared = teams_of(one)
    uploads = Upload.objects.filter(team__in=own).count()
    return page(request, "erase", person=one, uploads=uploads, shared=shared, typed=typed)
