"""What authors may do with their own teams: name one, leave it, and join another."""

import secrets

from django.db import transaction
from django.utils import timezone

from arena.errors import UsageError
from arena.text import name_key, plural
from arena.web.errors import Refused
from arena.web.memberships import move_to_team, names_in, rename_team, why_settled, work_alone
from arena.web.models import Account, Event, Site, Team
from arena.web.names import Names
from arena.web.uploads import require_open

MOST_NAMES = 5  # for a team that has uploaded, since the ladder plays its games anew under each


def plain_code(typed: str) -> str:
    return "".join(name_key(typed).replace("-", " ").split())


def is_join_code(typed: str) -> bool:
    code = plain_code(Site.get().join_code)
    return bool(code) and secrets.compare_digest(code.encode(), plain_code(typed).encode())


def require_may_change(team: Team) -> None:
    """Late days are for uploads: a late author must not join a team that was on time."""
    require_open(team)
    if team.deadline and timezone.now() > team.deadline:
        raise Refused(403, "The deadline has passed, so only the organiser can change teams.")
    if why := why_settled(team.event):
        raise Refused(403, f"{team.event.title} {why}, so only the organiser can change teams.")
    if team.rulings:
        raise Refused(403, f"The organiser has barred {team.name}, so it cannot change.")


def new_name(team: Team, typed: str) -> str:
    """The tidy form of a name that the team may take."""
    require_may_change(team)
    others = Account.objects.exclude(teams=team).values_list("name", flat=True)
    name = Names([*others, *names_in(team.event, but=[team])]).require_free(typed)
    if len({name, team.name, *team.former_names}) > MOST_NAMES:
        raise UsageError(f"Your bot has had {MOST_NAMES} names. Keep this one, or take one back.")
    return name


def team_to_join(old: Team, code: str) -> Team:
    event = old.event
    team = event.teams.exclude(members=None).filter(code=plain_code(code)).first()
    if team is None:
        raise UsageError(
            f"No team has that code in {event.title}. Your teammate finds it under Account."
        )
    if team == old:
        raise UsageError("That is the code of your own team. Give it to your teammate.")
    require_may_change(old)
    try:
        require_may_change(team)
    except Refused:  # whose reason is for that team alone
        raise Refused(403, "That team takes no new members. Ask the organiser.") from None
    if team.members.count() >= event.team_size:
        raise UsageError(
            f"That team is full: a team has at most {plural(event.team_size, 'member')}."
        )
    if team.deadline != old.deadline:
        raise UsageError(
            "That team has another deadline than yours. Ask the organiser to move you."
        )
    return team


@transaction.atomic
def name_team(account: Account, event: Event, typed: str) -> None:
    team = account.team_in(event)
    rename_team(team, new_name(team, typed))


@transaction.atomic
def join_team(account: Account, event: Event, code: str) -> None:
    move_to_team(account, team_to_join(account.team_in(event), code))


@transaction.atomic
def leave_team(account: Account, event: Event) -> None:
    require_may_change(account.team_in(event))
    work_alone(account, event)
