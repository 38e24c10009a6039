"""Starting, joining and leaving a team. All of it ends with the team's first upload."""

import secrets

from django.db import transaction

from arena.errors import UsageError
from arena.text import name_key, plural
from arena.web.accounts import create_team, free_name, move_to_team
from arena.web.models import Account, Competition, Team
from arena.web.uploads import require_open


def plain_code(typed: str) -> str:
    return "".join(name_key(typed).replace("-", " ").split())


def is_join_code(typed: str) -> bool:
    code = plain_code(Competition.get().join_code)
    return bool(code) and secrets.compare_digest(code.encode(), plain_code(typed).encode())


@transaction.atomic
def start_team(account: Account, typed: str) -> None:
    """With the account's own name, this is how it goes back to working alone."""
    old = _team_to_leave(account)
    if name_key(typed) != old.key:
        name = account.name if name_key(typed) == account.key else free_name(typed)
        if Team.objects.filter(key=name_key(name)).exists():
            raise UsageError(f"The team that you left is still named {name}. Choose another name.")
        move_to_team(account, create_team(name, old.extension))


@transaction.atomic
def join_team(account: Account, code: str) -> None:
    team = Team.objects.filter(code=plain_code(code)).first()
    if team is None:
        raise UsageError("No team has that code. Your teammate finds it under Account.")
    if team != _team_to_leave(account):
        require_open(team)
        if team.members.count() >= (most := Competition.get().team_size):
            raise UsageError(f"That team is full: a team has at most {plural(most, 'member')}.")
        move_to_team(account, team)


def _team_to_leave(account: Account) -> Team:
    team = account.team = Team.objects.get(members=account)
    require_open(team)
    if team.uploads.exists():
        raise UsageError("Your bot has been uploaded, so its team and its name stay as they are.")
    return team
