"""Changes who an account is: its names and ids, or which other account is the same person.

Extensions, marks and graded bots know a person by name and ids, so all of those follow.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction

from arena.errors import ArenaError, UsageError
from arena.store.erasure import Erasure, erase
from arena.submissions.register import Student
from arena.text import name_key
from arena.web.accounts import account_key
from arena.web.event_settings import change_settings
from arena.web.memberships import (
    is_graded,
    move_to_team,
    names_in,
    rename_team,
    take_out,
    why_settled,
)
from arena.web.models import Account, Event, Team
from arena.web.names import Names
from arena.web.worker.supervisor import paused
from arena.workflows.erasing import change_of

Changed = list[tuple[Student, Student]]  # each as they were and as they are


@contextmanager
def changing() -> Iterator[Changed]:
    """A transaction, in which each person who changes is added to the list."""
    changed: Changed = []
    with transaction.atomic():
        yield changed
        if not (changed := [(before, now) for before, now in changed if before != now]):
            return
        erasure, events = change_of(changed), Event.every()
        for event in events:
            revise_settings(event, erasure)
    for event in filter(is_graded, events):
        with paused(event):
            revise_rounds(event, erasure)
            try:
                if event.settings.results.is_dir():
                    erase(event.settings.results, erasure, event.settings.game_file)
            except ArenaError as error:
                raise UsageError(
                    f"The change is made, but the grades of {event.title} do not have it. Start "
                    "its grading round again."
                ) from error


def revise_settings(event: Event, erasure: Erasure) -> None:
    changes: dict[tuple[str, ...], object] = {}
    tables = {"own": event.marking.own, "extensions": event.marking.late.extensions}
    for heading, (field, before) in zip(("marks", "extensions"), tables.items(), strict=True):
        now = erasure.by_id(before, field)
        ids = [id for id in {**before, **now} if before.get(id) != now.get(id)]
        changes |= {("grading", heading, id): now.get(id) for id in ids}
    if changes:
        change_settings(event.folder, changes)


def revise_rounds(event: Event, erasure: Erasure) -> None:
    for job in event.jobs.rounds():
        job.result, job.error = erasure.data(job.result), erasure.text(job.error)
        job.save(update_fields=["result", "error"])
    for sheet in event.marksheets.all():
        told = {"known_as": sheet.known_as, "written": sheet.written}
        event.marksheets.filter(pk=sheet.pk).update(**erasure.data(told))


def rename(accounts: Sequence[tuple[Account, str]]) -> None:
    """To names that are free. A bot that has its lone author's name follows, where it still may."""
    by_name = {account.name: (account, name) for account, name in accounts if account.name != name}
    for event in Event.every():
        teams = [] if why_settled(event) else event.teams.filter(name__in=by_name)
        own = [
            team
            for team in teams
            if list(team.members.all()) == [by_name[team.name][0]] and not team.rulings
        ]
        names = Names(names_in(event, but=own) if own else ())
        for team in own:
            rename_team(team, names.take_near(by_name[team.name][1]))
    for account, name in by_name.values():
        account.former_names = [*account.former_names, account.name]
        account.name, account.key = name, account_key(name)
        account.save(update_fields=["name", "key", "former_names"])


def require_own_ids(account: Account, ids: Sequence[str]) -> None:
    """Of those that are new to it. A roster may give two people one number, in two systems."""
    new = set(map(name_key, ids)) - set(map(name_key, account.student_ids))
    for other in Account.objects.exclude(pk=account.pk):
        if shared := [id for id in other.student_ids if name_key(id) in new]:
            raise UsageError(
                f"{shared[0]} is an id of {other.name}. If they are one person, merge the two "
                "accounts. If not, take it from there first."
            )


def merge(gone: Account, kept: Account) -> None:
    """`kept` gets the other's ids and uploads, and in each event the team that has more to lose."""
    if gone.is_active != kept.is_active:
        removed = kept if gone.is_active else gone
        raise UsageError(f"{removed.name} has been removed. Let them back in first.")
    with changing() as changed:
        for event in Event.every():
            own, other = kept.team_in(event), gone.team_in(event)
            stays, left = sorted((own, other), key=_at_stake, reverse=True)
            if left != stays and left.rulings:
                raise UsageError(f"{left.name} is barred in {event.title}. Reinstate it first.")
            if left != stays and left.playing_id and (why := why_settled(event)):
                raise UsageError(
                    f"Each has a bot in {event.title}, which {why}, and both bots must keep their "
                    "places and marks. Remove one of the accounts instead."
                )
            if own != stays:
                move_to_team(kept, stays)
            take_out(event, [gone.pk])
        before = gone.student, kept.student
        kept.student_ids = list(dict.fromkeys([*kept.student_ids, *gone.student_ids]))
        kept.former_names = [*kept.former_names, *gone.former_names, gone.name]
        kept.full_name, kept.group = kept.full_name or gone.full_name, kept.group or gone.group
        if gone.has_joined and not kept.has_joined:
            kept.password, kept.last_login = gone.password, gone.last_login
            kept.invitations.all().delete()
        kept.save()
        gone.uploads.update(account=kept)
        gone.tokens.update(account=kept)
        gone.drafts.update(account=kept)
        gone.delete()
        changed += [(one, kept.student) for one in before]


def _at_stake(team: Team) -> tuple[bool, ...]:
    return bool(team.playing_id), team.members.count() > 1, team.uploads.exists()
