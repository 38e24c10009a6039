"""Erases a person: their account, their own uploads, and every trace of their names and ids."""

import shutil
from collections.abc import Callable, Collection
from contextlib import ExitStack

import msgspec
from django.db import connection, transaction

from arena import cache
from arena.builds import tidy_up
from arena.errors import ArenaError, UsageError
from arena.files import replace_file
from arena.publish.site.bots import KEY_FILE
from arena.store.erasure import Erasure
from arena.store.live import open_live
from arena.submissions import read_submission
from arena.text import name_key
from arena.web.application import current_folder
from arena.web.board_file import Board, read_board
from arena.web.identities import revise_rounds, revise_settings
from arena.web.memberships import names_in
from arena.web.models import Account, Action, Event, Job, Team, Upload
from arena.web.names import Names
from arena.web.worker.supervisor import paused
from arena.workflows.erasing import blotter, erase_from_event, erase_pseudonyms, erasure_of
from arena.workflows.setup import shipped_bots


def _is_telling(word: str) -> bool:
    """In free text or as a team's name, a short number is more likely some other number."""
    return len(word) >= 4 or not word.isdecimal()


def teams_of(account: Account) -> tuple[list[Team], list[Team]]:
    """Those that go with them, having no other member, and the rest that they are or were in."""
    uploaded = set(Team.objects.filter(uploads__account=account))
    teams = {*account.teams.all(), *uploaded}
    own = [
        team
        for team in teams
        if not team.members.exclude(pk=account.pk).exists()
        and (team in uploaded or not team.uploads.exclude(account=None).exists())
    ]
    return own, [team for team in teams if team not in own]


def erase_person(account: Account) -> None:
    """The account goes last, so that an erasure that was cut short can be asked for again."""
    Account.objects.filter(pk=account.pk).update(is_active=False)
    others = [one.student for one in Account.objects.exclude(pk=account.pk)]
    theirs = {name_key(id) for student in others for id in student.ids}
    ids = [id for id in (*account.student.ids, *account.former_names) if name_key(id) not in theirs]
    ids.append(account.name)
    with ExitStack() as stack:
        for event in (events := Event.every()):
            stack.enter_context(paused(event))
        own, shared = teams_of(account)
        rivals = Team.objects.exclude(pk__in=[team.pk for team in own])
        named = {name for team in own for name in (team.name, *team.former_names)}
        words = [*ids, *named - set(rivals.values_list("name", flat=True))]
        words += {account.full_name} - {name for one in others for name in (one.name, *one.ids)}
        text = blotter(filter(_is_telling, words), spared=(student.ids[-1] for student in others))
        erasures = {event: _erasure(event, account, ids, text) for event in events}
        for event, erasure in erasures.items():
            try:
                erase_from_event(event.settings, erasure)
            except ArenaError as error:
                raise UsageError(f"{error} They cannot log in, but are not erased yet.") from error
            _erase_boards(event, erasure)
            _erase_matches(event, erasure, own)
            revise_settings(event, erasure)
        for upload in Upload.objects.filter(team__in=own):
            folder = current_folder().uploads / upload.path.partition("/")[0]
            shutil.rmtree(folder, ignore_errors=True)
        _clear_cache(own)
        with transaction.atomic():
            # A shared team's too, since their pages quote what its bot printed.
            Job.objects.reviews().filter(upload__team__in=[*own, *shared]).delete()
            Upload.objects.filter(team__in=own).delete()
            Team.objects.filter(pk__in=[team.pk for team in own]).delete()
            account.delete()
            group = Account.objects.filter(group=account.group)
            if text(account.group) != account.group and (first := group.first()):
                group.update(group=f"Group of {first.name}")
            for event, erasure in erasures.items():
                revise_rounds(event, erasure)
                _rename_teams(event, erasure)
            _blot_rows(shared, text)
        with connection.cursor() as cursor:  # or the file would still hold what was deleted
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _erasure(event: Event, account: Account, ids: list[str], text: Callable[[str], str]) -> Erasure:
    """A team that others share gets a new name, if it has the person's."""
    (own, shared), names = teams_of(account), Names(names_in(event))
    bots: dict[str, str | None] = {}
    for team in event.teams.all():
        for name in team.name, *team.former_names:
            is_theirs = name in ids and _is_telling(name)
            if team in own or is_theirs or (team in shared and text(name) != name):
                stays = name == team.name and team not in own
                bots[name] = names.take_near(f"Team {team.pk}") if stays else None
    teammate = account.team_in(event).members.exclude(pk=account.pk).first()
    return erasure_of(ids, bots, text, teammate.own_id if teammate else None)


def _erase_boards(event: Event, erasure: Erasure) -> None:
    """The worker draws them again. Only they know of earlier versions' ratings, or of a freeze."""
    live = event.folder.board()
    named = {path: read_board(path) for path in {live, event.folder.board(False, event.frozen_at)}}
    for path in (*live.parent.glob("*.board*"), *live.parent.glob("*.report*")):
        path.unlink()
    with open_live(event.settings.results) as results:
        stored = results.last_batch if results else 0  # later games may get the erased ones' ids
    for path, board in named.items():
        if not board.files:
            continue
        last_batch, moment = min(board.last_batch, stored), board.moment
        if moment:
            bots = list(filter(None, map(erasure.entrant, moment.bots)))
            moment = moment._replace(last_batch=last_batch, bots=bots)
        blank = Board(last_batch, {"": b""}, moment=moment, rulings=-1)  # so that it is redrawn
        blank.bots = {bot: it for bot, it in board.bots.items() if bot not in erasure.bots}
        blank.ratings = {bot: it for bot, it in board.ratings.items() if bot not in erasure.bots}
        replace_file(path, msgspec.msgpack.encode(blank), 0o600)
    erase_pseudonyms(live.with_name(KEY_FILE), erasure)


def _erase_matches(event: Event, erasure: Erasure, own: Collection[Team]) -> None:
    """Their own, and those of others whose stored games name them."""
    for job in event.jobs.filter(kind=Job.Kind.MATCH).select_related("upload__team"):
        folder = current_folder().match(job.pk)
        with open_live(folder) as results:
            owners = [bot.owner for bot in results.versions() if bot.owner] if results else []
        is_named = job.opponent in erasure.bots or any(erasure.owner(o) != o for o in owners)
        if is_named or (job.upload and job.upload.team in own):
            shutil.rmtree(folder, ignore_errors=True)
            job.delete()


def _clear_cache(own: Collection[Team]) -> None:
    """Nothing says whose a tried draft was. So only what is known to be somebody else's stays."""
    versions = Upload.objects.values_list("version", flat=True)
    shipped = [read_submission(path).version for path in shipped_bots().values()]
    cache.clear([*versions.exclude(team__in=own), *shipped], versions.filter(team__in=own))
    tidy_up()  # a try that was stopped may have left the folder of its build


def _rename_teams(event: Event, erasure: Erasure) -> None:
    for job in event.jobs.rulings():
        if erasure.drops(job.ruling.name):
            job.delete()
        else:
            event.jobs.filter(pk=job.pk).update(options=erasure.data(job.options))
    for team in event.teams.all():
        if not erasure.bots.keys().isdisjoint((team.name, *team.former_names)):
            team.name = erasure.name(team.name)
            team.key = name_key(team.name)
            team.former_names = [name for name in team.former_names if name not in erasure.bots]
            team.save(update_fields=["name", "key", "former_names"])


def _blot_rows(shared: Collection[Team], text: Callable[[str], str]) -> None:
    uploads = Upload.objects.filter(team__in=shared)
    for rows, fields in (
        (Action.objects.all(), ("who", "what")),
        (uploads, ("verdict", "build_log", "printed")),
    ):
        for pk, *values in rows.values_list("pk", *fields):
            if (blotted := list(map(text, values))) != values:
                rows.filter(pk=pk).update(**dict(zip(fields, blotted, strict=True)))
