"""The People page: rosters, invitations and password resets."""

from collections.abc import Sequence

from django import forms
from django.contrib import auth, messages
from django.core import signing
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from arena.classroom.roster import read_roster
from arena.errors import UsageError
from arena.publish.data_tables import csv_text
from arena.text import listed, plural
from arena.web.accounts import new_link, unused_links
from arena.web.class_list import (
    Change,
    Outcome,
    apply_changes,
    take_names,
    take_roster,
    why_groups_do_not_count,
)
from arena.web.models import Account
from arena.web.roles import MemberRequest
from arena.web.views.joining import refusals_shown
from arena.web.views.organiser.common import (
    csv_link,
    on_disk,
    page,
    record,
    text_field,
)

_SALT = "roster"


class InviteForm(forms.Form):
    roster = forms.FileField(
        label="A roster",
        required=False,
        help_text="A class list or gradebook from your course system, as CSV. Its ids lead the "
        "grades to the right rows, and a Group or Groups column makes teams. When the class "
        "changes, give it again: you are asked before anybody is moved or removed.",
    )
    names = text_field("Or names", 50_000, "One on each line.", rows=3)


def people(request: MemberRequest) -> HttpResponse:
    form = InviteForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_shown(form):
            return _answer(request, _take(form))
    teams = request.event.teams.annotate(uploaded=Count("uploads")).prefetch_related("members")
    return page(request, "people", form=form, teams=teams.order_by("key"))


def _take(form: InviteForm) -> Outcome:
    typed = list(filter(str.strip, form.cleaned_data["names"].splitlines()))
    if file := form.cleaned_data["roster"]:
        with on_disk(file) as path:
            return take_roster(read_roster(path), also=typed)
    if not typed:
        raise UsageError("Choose a roster, or type some names.")
    return take_names(typed)


def _answer(request: MemberRequest, outcome: Outcome) -> HttpResponse:
    if invited := outcome.invited:
        record(request, f"Made {plural(len(invited), 'invitation')}: {_names(invited)}.")
    changes = [change for _, change in (*outcome.changes, *outcome.unlisted)]
    is_repeat = not (invited or changes or outcome.doubts)
    return _links_page(
        request,
        outcome.known if is_repeat else invited,
        outcome=outcome,
        signed=signing.dumps(changes, salt=_SALT, compress=True),
        settled={event: why_groups_do_not_count(event) for event in request.events},
    )


def _names(accounts: Sequence[Account]) -> str:
    return listed([account.name for account in accounts], most=8)


def apply(request: MemberRequest) -> HttpResponse:
    try:
        shown = [Change(*row) for row in signing.loads(request.POST.get("changes", ""), salt=_SALT)]
    except signing.BadSignature:
        raise UsageError("Those changes are not from this server. Give the roster again.") from None
    spared, removes = set(request.POST.getlist("leave")), "remove" in request.POST
    chosen = [
        change
        for change in shown
        if str(change.account) not in spared and (removes or change.is_active is not False)
    ]
    changed, stale = apply_changes(chosen)
    for what, is_active in ("Applied the roster to", True), ("Removed", False):
        if some := [account for account in changed if account.is_active == is_active]:
            record(request, f"{what} {_names(some)}.")
    if stale:
        why = "These have changed since the roster was given, and were left as they are"
        messages.info(request, f"{why}: {_names(stale)}. Give it again to see what is left to do.")
    return redirect("people")


def links(request: MemberRequest) -> HttpResponse:
    return _links_page(request, list(Account.objects.filter(is_active=True).order_by("key")))


@transaction.atomic
def link(request: MemberRequest, account_id: int) -> HttpResponse:
    account = get_object_or_404(Account, pk=account_id)
    new_link(account)
    if account == request.user:  # who must stay logged in, to see the link
        auth.update_session_auth_hash(request, account)
    kind = "password reset" if account.has_joined else "new invitation"
    record(request, f"Made a {kind} for {account.name}.")
    return _links_page(request, [account])


def _links_page(
    request: MemberRequest, accounts: Sequence[Account], **more: object
) -> HttpResponse:
    unused = unused_links()
    teams = dict(request.event.memberships.values_list("account", "team__name"))
    rows = [
        {
            "name": account.name,
            "team": teams[account.pk],
            "full_name": account.full_name,
            "id": next(iter(account.student_ids), ""),
            "email": next((id for id in account.student_ids if "@" in id), ""),
            "link": unused[account.pk],
        }
        for account in accounts
        if account.pk in unused
    ]
    sheet = csv_link(csv_text(list(rows[0]), rows).encode()) if rows else None
    context = {"invited": rows, "sheet": sheet, "outcome": None} | more
    response = page(request, "links", **context)
    response["Cache-Control"] = "no-store"
    return response
