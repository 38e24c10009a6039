"""Who is in which team. Every account is in exactly one in every event."""

from collections.abc import Callable, Iterable
from itertools import count

from arena.text import name_key
from arena.web.models import MAX_NAME, Account, Event, Membership, Team
from arena.workflows.setup import shipped_bots


def enrol(
    event: Event, accounts: Iterable[Account], group_of: Callable[[Account], str] = lambda _: ""
) -> None:
    """Makes new teams for those who have none there: one for each group, and one for each other."""
    taken = {*event.teams.values_list("key", flat=True), *shipped_bots()}
    teams: dict[object, Team] = {}
    memberships = []
    for account in sorted(accounts, key=lambda one: bool(group_of(one))):  # own names come first
        group = group_of(account)
        if (which := name_key(group) or account) not in teams:
            name = wanted = group or account.name
            numbered = (f"{wanted[: MAX_NAME - 5]} {number}" for number in count(2))
            while name_key(name) in taken:
                name = next(numbered)
            taken.add(name_key(name))
            teams[which] = Team(event=event, name=name, key=name_key(name))
        memberships.append(Membership(account=account, event=event, team=teams[which]))
    Team.objects.bulk_create(teams.values())
    Membership.objects.bulk_create(memberships)


def create_team(event: Event, name: str) -> Team:
    return Team.objects.create(event=event, name=name, key=name_key(name))


def move_to_team(account: Account, team: Team) -> None:
    """The team that it leaves goes, if nobody is left in it."""
    old = account.team_in(team.event)
    account.memberships.filter(event=team.event).update(team=team)
    if not old.members.exists():
        old.delete()
