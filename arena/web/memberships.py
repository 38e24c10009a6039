"""Who is in which team, and what it is called. Every account is in exactly one in every event."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress

from django.db.models import QuerySet
from django.utils import timezone

from arena.classroom.known_people import group_key
from arena.errors import ArenaError, UsageError
from arena.files import file_stem
from arena.reference_bots import reference_bots_folder
from arena.standings.grades import last_verdicts
from arena.store import GRADE
from arena.store.live import open_live
from arena.submissions.filetypes import stem_of
from arena.text import name_key
from arena.web.models import Account, Event, Job, Membership, Team
from arena.web.names import Names


def names_in(event: Event, but: Iterable[Team] = (), former: bool = True) -> Iterator[str]:
    """Of its teams and other bots. The results know a team by its `former` names too."""
    own = {file_stem(name) for team in but for name in (team.name, *team.former_names)}
    others = event.teams.exclude(pk__in=[team.pk for team in but])
    for name, earlier in others.values_list("name", "former_names"):
        yield from (name, *earlier) if former else (name,)
    yield from {ruling.name for ruling in event.barred.values()} if former else ()
    for folder in reference_bots_folder(), event.settings.bots:
        for path in folder.iterdir() if folder and folder.is_dir() else ():
            if path.name not in own:
                yield from {path.name, path.name if path.is_dir() else stem_of(path.name)}


def is_graded(event: Event) -> bool:
    """On the site, where a round that is under way counts too, or with `arena grade`.

    A round before the deadline is a trial, until its marks are released.
    """
    if event.deadline and timezone.now() < event.deadline:
        return event.marksheets.filter(released=True).exists()
    begun = (*Job.UNFINISHED, Job.Status.DONE)
    if event.jobs.filter(kind=Job.Kind.GRADE, status__in=begun).exists():
        return True
    with suppress(ArenaError), open_live(event.settings.results) as results:
        stages = [stage.name for stage in results.stages if stage.kind == GRADE] if results else []
        return any(results and last_verdicts(results.in_stage(name)) for name in stages)
    return True  # the results are damaged, so it may be


def why_settled(event: Event) -> str:
    """Empty while its teams may change. Marks and past boards go by the teams' names."""
    return "has ended" if event.has_ended else "is graded" if is_graded(event) else ""


def enrol(
    event: Event, accounts: Iterable[Account], group_of: Callable[[Account], str] = lambda _: ""
) -> None:
    """Makes new teams for those who have none there: one for each group, and one for each other."""
    names, memberships = Names(names_in(event)), []
    teams: dict[object, Team] = {}
    groups = {account: group_of(account) if account.is_active else "" for account in accounts}
    for account in sorted(
        groups, key=lambda one: (groups[one] not in ("", one.name), not one.group)
    ):
        group = groups[account]
        # A team that authors named is not the roster's group of that name.
        named = (group_key(group), True) if account.group else group
        which = named if group else account
        if which not in teams:
            name = names.take_near(group or account.name, "team")
            teams[which] = Team(event=event, name=name, key=name_key(name))
        memberships.append(Membership(account=account, event=event, team=teams[which]))
    Team.objects.bulk_create(teams.values())
    Membership.objects.bulk_create(memberships)


def rename_team(team: Team, name: str) -> None:
    """Not for one that has `rulings`, which go by its name."""
    played_as = [*team.former_names, team.name] if team.uploads.exists() else []
    team.former_names = [old for old in played_as if old != name]
    team.name, team.key = name, name_key(name)
    team.save(update_fields=["name", "key", "former_names"])


def left_by(account: Account, event: Event) -> QuerySet[Team]:
    """The teams that nobody is in, and that hold only this person's versions. The latest first."""
    left = event.teams.filter(members=None, uploads__account=account).order_by("-uploads__created")
    return left.exclude(uploads__account__in=Account.objects.exclude(pk=account.pk))


def move_to_team(account: Account, team: Team) -> None:
    event = team.event
    if (old := account.team_in(event)) == team:
        return
    if old.playing_id and old.members.count() == 1 and (why := why_settled(event)):
        raise UsageError(
            f"{event.title} {why}, and {account.name} has a bot of their own in it, which must "
            "keep its place and its mark."
        )
    take_out(event, [account.pk])
    Membership.objects.create(account=account, event=event, team=team)


def work_alone(account: Account, event: Event) -> None:
    """With the versions that it had when it last did."""
    if account.team_in(event).members.count() == 1:
        return
    if team := left_by(account, event).first():
        move_to_team(account, team)
    else:
        take_out(event, [account.pk])
        enrol(event, [account])


def take_out(event: Event, accounts: Collection[int]) -> None:
    """They need another team next. The code that they know no longer lets them back.

    A team that is left empty stays only for the sake of its uploads, and its bot leaves the ladder.
    """
    places = event.memberships.filter(account__in=accounts)
    teams = [Team(pk=pk) for pk in set(places.values_list("team", flat=True))]  # with new codes
    places.delete()
    Team.objects.bulk_update(teams, ["code"])
    event.teams.filter(pk__in=[team.pk for team in teams], members=None, uploads=None).delete()
