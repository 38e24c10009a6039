"""A roster gives newcomers their accounts at once. What it changes for others waits for a yes."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import sha256
from string import digits
from threading import Lock
from typing import NamedTuple

from django.db import IntegrityError, transaction

from arena.classroom.known_people import Known, Listed, group_key, id_key, match_known, name_words
from arena.classroom.roster import Roster
from arena.errors import UsageError
from arena.text import name_key
from arena.web.accounts import make_invitations, names_in_use, new_account
from arena.web.identities import changing, rename
from arena.web.memberships import (
    enrol,
    names_in,
    rename_team,
    take_out,
    why_settled,
)
from arena.web.models import Account, Event, Membership, Site, Team
from arena.web.names import Names, mended

MAX_STUDENTS = 2000
_AT_A_TIME = 200
_PAUSE_SECONDS = 0.1  # SQLite lets a writer that waits try again about so often
_one_at_a_time = Lock()  # since a roster is matched outside the transaction that acts on it


class Change(NamedTuple):
    """What a roster has to say of a person who is there already. None: that stays as it is."""

    account: int
    stamp: str  # of the account, when this was shown
    name: str | None = None
    full_name: str | None = None
    new_ids: Sequence[str] = ()
    group: str | None = None
    is_active: bool | None = None
    by_name: bool = False  # no id says that the row is theirs


class Outcome(NamedTuple):
    invited: list[Account]
    known: list[Account]
    changes: list[tuple[Account, Change]]
    unlisted: list[tuple[Account, Change]]
    doubts: list[Listed]
    is_whole: bool = False  # the class, so that those who are unlisted have left
    in_unclear_groups: Sequence[Listed] = ()


def why_groups_do_not_count(event: Event) -> str:
    return why_settled(event) or ("has no group work" if event.team_size == 1 else "")


def take_roster(roster: Roster, also: Sequence[str] = ()) -> Outcome:
    if len(roster.rows) > MAX_STUDENTS:
        raise UsageError(f"{roster.path} has over {MAX_STUDENTS:,} rows. Give one course's list.")
    with _one_at_a_time:
        people, names = list(Account.objects.order_by("pk")), names_in_use()
        students = match_known(roster, list(map(_as_known, people)), _largest_team())
        new = [_newcomer(s, names) for s in students if s.known is None and not s.doubt]
        new += _named(also, names)
        known = {people[s.known]: s for s in students if s.known is not None}
        changes = [(one, _change(one, student, roster, names)) for one, student in known.items()]
        changes = [(one, change) for one, change in changes if any(map(_is_given, change[2:-1]))]
        seen = {*known, *(people[index] for student in students for index in student.could_be)}
        absent = [one for one in people if one not in seen]
        unlisted = [
            (one, Change(one.pk, _stamp(one), is_active=False))
            for one in absent
            if one.is_active and one.full_name and not one.is_organiser
        ]
        # A list that lacks most of the class is more likely one section's, or only the latecomers.
        is_whole = len(unlisted) <= len(known)
        moving = {one.pk: "" for one in absent if is_whole or not one.is_active}
        moving |= {one.pk: change.group for one, change in changes if change.group is not None}
        Site.admit_class()
        _invite(new, moving)
    doubts = [one for one in students if one.doubt]
    unclear = [one for one in students if one.unclear_groups and not one.doubt]
    return Outcome(new, list(known), changes, unlisted, doubts, is_whole, unclear)


def _largest_team() -> int:
    sizes = [event.team_size for event in Event.every() if not why_groups_do_not_count(event)]
    return min(sizes, default=1)


def take_names(typed: Sequence[str]) -> Outcome:
    _invite(new := _named(typed, names_in_use()), {})
    return Outcome(new, [], [], [], [])


def _named(typed: Sequence[str], names: Names) -> list[Account]:
    try:
        return [new_account(names.take_near(names.require_free(name))) for name in typed]
    except UsageError as error:
        raise UsageError(f"{error} Nobody was invited.") from error


def _is_given(value: object) -> bool:
    return value is not None and value != []


def _as_known(account: Account) -> Known:
    names = tuple(filter(None, (account.name, account.full_name)))
    return Known(names, tuple(map(str, account.student_ids)), account.group)


def _stamp(account: Account) -> str:
    return sha256(ascii((_as_known(account), account.is_active)).encode()).hexdigest()[:12]


def _newcomer(student: Listed, names: Names) -> Account:
    account = new_account(names.take_near(student.name))
    account.full_name, account.student_ids, account.group = student.name, student.ids, student.group
    return account


def _change(account: Account, student: Listed, roster: Roster, names: Names) -> Change:
    ids, before = set(map(id_key, account.student_ids)), name_words(account.full_name)
    change = Change(account.pk, _stamp(account), by_name=student.by_name)
    change = change._replace(new_ids=[id for id in student.ids if id_key(id) not in ids])
    if student.is_named and name_words(student.name) != before:
        change = change._replace(full_name=student.name)
        # A name that they or the organiser chose stays.
        is_from_roster = before in map(name_words, (account.name, account.name.rstrip(digits)))
        if is_from_roster and names.like(mended(student.name)) != account.name:
            change = change._replace(name=names.take_near(student.name))
    is_told = (roster.columns("group") or roster.columns("groups")) and not student.unclear_groups
    if is_told and group_key(student.group) != group_key(account.group):
        change = change._replace(group=student.group)
    return change if account.is_active else change._replace(is_active=True)


def _invite(accounts: list[Account], moving: Mapping[int, str]) -> None:
    """A few at a time, so that uploads get their turn at the database in between."""
    for start in range(0, len(accounts), _AT_A_TIME):
        time.sleep(_PAUSE_SECONDS if start else 0)
        some = accounts[start : start + _AT_A_TIME]
        try:
            with transaction.atomic():
                make_invitations(Account.objects.bulk_create(some))
                for event in Event.every():
                    if why_groups_do_not_count(event):
                        enrol(event, some)
                    else:
                        _place(event, some, moving)
        except IntegrityError:
            raise UsageError("Somebody has just taken one of its names. Give it again.") from None


def _place(event: Event, accounts: Sequence[Account], moving: Mapping[int, str]) -> None:
    """Each in their group's team, which is made if need be. None of them has a team yet."""
    homes = _homes(event, moving)
    teams = {account: homes.get(group_key(account.group)) for account in accounts}
    Membership.objects.bulk_create(
        Membership(account=one, event=event, team_id=team) for one, team in teams.items() if team
    )
    enrol(event, [one for one in accounts if not teams[one]], lambda account: account.group)


def _homes(event: Event, moving: Mapping[int, str]) -> dict[str, int]:
    """Each group's team, if it has one: that in which its people are, and are going to stay.

    A name alone proves nothing. Any author can take it, and a teacher may number groups anew.
    """
    members = defaultdict(list)
    fields = "team", "team__key", "account", "account__key", "account__group"
    for team, name, *member in event.memberships.values_list(*fields):
        members[team, name].append(member)
    team_key = cache(lambda group: name_key(mended(group)))
    claims: Counter[tuple[bool, str, int]] = Counter()
    for (team, name), people in members.items():
        groups = {group_key(group) for *_, group in people}
        for account, own_name, group in people:
            wanted = moving.get(account, group)
            is_named = name == team_key(wanted)
            is_renamed = groups == {group_key(wanted)} and (len(people) > 1 or name != own_name)
            if wanted and (is_named or (is_renamed and account not in moving)):
                claims[is_named, group_key(wanted), team] += 1
    best_last = sorted(claims, key=lambda claim: (claim[0], claims[claim]))
    return {group: team for _, group, team in best_last}


def apply_changes(changes: Sequence[Change]) -> tuple[list[Account], list[Account]]:
    """Returns those whom it changed, and those who had changed since and are left alone."""
    with _one_at_a_time, changing() as changed:
        people = Account.objects.in_bulk()
        there = [(people[change.account], change) for change in changes if change.account in people]
        due = [(one, change) for one, change in there if _stamp(one) == change.stamp]
        stale = [one for one, change in there if _stamp(one) != change.stamp]
        before = [one.student for one, _ in due]
        names = names_in_use()
        rename([(one, names.take_near(change.name)) for one, change in due if change.name])
        for one, change in due:
            one.student_ids = [*one.student_ids, *change.new_ids]
            for field in "full_name", "group", "is_active":
                if (value := getattr(change, field)) is not None:
                    setattr(one, field, value)
        fields = ["student_ids", "full_name", "group", "is_active"]
        # An upsert, which is many times quicker than `bulk_update`.
        Account.objects.bulk_create(
            [one for one, _ in due],
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=fields,
        )
        changed += zip(before, (one.student for one, _ in due), strict=True)
        movers = {one.pk: one for one, change in due if change.group is not None}
        for event in Event.every():
            if movers and not why_groups_do_not_count(event):
                _move(event, movers)
    return [one for one, _ in due], stale


def _move(event: Event, movers: Mapping[int, Account]) -> None:
    """A team that moves whole, to a group with no uploads, takes its own along."""
    members: dict[int, set[int]] = defaultdict(set)
    for team_id, account in event.memberships.values_list("team", "account"):
        members[team_id].add(account)
    homes = _homes(event, {pk: one.group for pk, one in movers.items()})
    uploaded = event.teams.exclude(uploads=None).order_by("-playing").in_bulk()
    leaving = {
        pk: one
        for pk, one in movers.items()
        if pk not in members[homes.get(group_key(one.group), 0)]
    }
    whole: list[tuple[Team, str]] = []
    for pk, team in uploaded.items():
        people = [leaving[one] for one in members[pk] if one in leaving]
        groups = {group_key(one.group) for one in people}
        if len(groups) != 1 or len(people) < len(members[pk]):
            continue
        key = groups.pop()
        if homes.get(key) in uploaded or (not key and len(people) > 1):
            continue
        for one in people:
            del leaving[one.pk]
        if key:
            leaving |= Account.objects.in_bulk(members[homes.get(key, 0)])
            homes[key] = pk
            whole += [] if team.rulings else [(team, people[0].group)]
    take_out(event, leaving)
    names = Names(names_in(event))
    for team, group in whole:
        rename_team(team, names.take_near(group, "team"))
    _place(event, list(leaving.values()), {})
