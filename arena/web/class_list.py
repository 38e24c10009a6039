"""Makes accounts for a whole class, from its roster."""

import re
from contextlib import suppress

from django.db import transaction

from arena.classroom.roster import Roster
from arena.errors import UsageError
from arena.text import name_key
from arena.web.accounts import create_account, free_name
from arena.web.memberships import create_team, move_to_team
from arena.web.models import MAX_NAME, Account, Event, Site, new_code

MAX_STUDENTS = 2000


@transaction.atomic
def invite_class(roster: Roster, event: Event) -> list[Account]:
    """Skips those who have an account, so the links that were sent to them keep working.

    The students of one group get one team.
    """
    if len(roster.rows) > MAX_STUDENTS:
        raise UsageError(f"{roster.path} has over {MAX_STUDENTS:,} rows. Give one course's list.")
    Site.admit_class()
    by_id = {one.student_ids[0]: one for one in Account.objects.all() if one.student_ids}
    groups = roster.columns("group")[:1]
    rows = [(roster.student_in(row), row[groups[0]] if groups else "") for row in roster.rows]
    teams = {
        name_key(group): by_id[s.id].team_in(event) for s, group in rows if group and s.id in by_id
    }
    invited = []
    for student, group in rows:
        if student.id in by_id:
            continue
        account = by_id[student.id] = create_account(_name_like(student.name))
        account.full_name, account.student_ids = student.name, [student.id, *student.other_ids]
        account.save()
        if group:
            if name_key(group) not in teams:
                teams[name_key(group)] = create_team(event, _name_like(group))
            move_to_team(account, teams[name_key(group)])
            account.group = teams[name_key(group)].name
            account.save()
        invited.append(account)
    return invited


def _name_like(text: str) -> str:
    """A name that is allowed and free. `Last, First` is turned round."""
    last, _, first = text.partition("@")[0].partition(",")
    words = re.findall(r"[^\W_][\w+.-]*", re.sub("['\u2019]", "", f"{first} {last}"))
    plain = " ".join(words)[: MAX_NAME - 5].rstrip(" .") or "student"
    for name in (plain, *(f"{plain} {number}" for number in range(2, 100))):
        with suppress(UsageError):
            return free_name(name)
    return free_name(f"student {new_code()}")
