"""Starting, joining and leaving a team. All of it ends with the team's first upload."""

import secrets

from django.db import transaction

from arena.errors import UsageError
from arena.text import name_key, plural
from arena.web.accounts import free_name
from arena.web.memberships import create_team, move_to_team
from arena.web.models import Account, Event, Site, Team
from arena.web.uploads import require_open


def plain_code(typed: str) -> str:
    return "".join(name_key(typed).replace("-", " ").split())


def is_join_code(typed: str) -> bool:
    code = plain_code(Site.get().join_code)
    return bool(code) and secrets.compare_digest(code.encode(), plain_code(typed).encode())


@transaction.atomic
def start_team(account: Account, event: Event, typed: str) -> None:
    """With the account's own name, this is how it goes back to working alone."""
    old = _team_to_leave(account, event)
    if name_key(typed) != old.key:
        name = account.name if name_key(typed) == account.key else free_name(typed, event)
        if event.teams.filter(key=name_key(name)).exists():
            raise UsageError(f"The team that you left is still named {name}. Choose another name.")
        move_to_team(account, create_team(event, name))


@transaction.atomic
def join_team(account: Account, event: Event, code: str) -> None:
    team = event.teams.filter(code=plain_code(code)).first()
    if team is None:
        raise UsageError("No team has that code. Your teammate finds it under Account.")
    if team != _team_to_leave(account, event):
        require_open(team)
        if team.members.count() >= (most := event.team_size):
            raise UsageError(f"That team is full: a team has at most {plural(most, 'member')}.")
        move_to_team(account, team)


def _team_to_leave(account: Account, event: Event) -> Team:
    team = account.team_in(event)
    require_open(team)
    if team.uploads.exists():
        raise UsageError("Your bot has been uploaded, so its team and its name stay as they are.")
    return team
