"""Making an event, and deleting one that was a mistake."""

import re
import secrets
import shutil
from threading import Lock
from typing import Any

from django.db import transaction

from arena.errors import UsageError
from arena.files import drafted, flush_to_disk, flush_tree
from arena.web.application import current_folder
from arena.web.event_files import write_event
from arena.web.event_settings import Changes, forget
from arena.web.game import keep_game
from arena.web.memberships import enrol
from arena.web.models import Account, Event, Upload
from arena.web.names import MAX_NAME
from arena.web.worker import supervisor

MOST_EVENTS = 200
INHERITED = "visibility", "upload_quota", "review_quota", "try_quota", "disk_quota", "team_size"
_one_at_a_time = Lock()


def create_event(typed: str, settings: Changes, like: Event | None = None, **fields: Any) -> Event:
    """`settings` are those of its arena.toml, and `fields` those of its row."""
    with _one_at_a_time:
        name, server = _free_name(typed), current_folder()
        inherited = {field: getattr(like or Event.first(), field) for field in INHERITED}
        event = Event(name=name, **(inherited | {"title": typed.strip()} | fields))
        server.events.mkdir(mode=0o700, exist_ok=True)
        with drafted(event.folder.root) as draft:
            write_event(draft, server, settings, like.folder.settings() if like else None)
            flush_tree(draft)
        try:
            flush_to_disk(server.events)
            keep_game(event.settings)
            with transaction.atomic():
                event.save()
                _make_teams(event, like)
        except BaseException:
            shutil.rmtree(event.folder.root, ignore_errors=True)
            forget(event.folder)
            raise
    supervisor.supervise(event)
    return event


def _free_name(typed: str) -> str:
    name = typed.strip().lower()
    if not re.fullmatch(rf"[a-z0-9][a-z0-9_-]{{0,{MAX_NAME - 1}}}", name):
        raise UsageError(
            f"{typed[:60]!r} cannot be an event's name, which is part of its address. Use up to "
            f"{MAX_NAME} of a to z, 0 to 9, - and _, as in hw2. Its title can be anything."
        )
    if Event.objects.filter(name=name).exists():
        raise UsageError(f"There is an event named {name} already. Choose another name.")
    if (current_folder().events / name).exists():
        raise UsageError(f"The server's events folder has a {name} already. Choose another name.")
    if Event.objects.count() >= MOST_EVENTS:
        raise UsageError(f"A server holds at most {MOST_EVENTS} events. Start another server.")
    return name


def _make_teams(event: Event, like: Event | None) -> None:
    """By the roster's groups. Those without one keep the team that they had in `like`."""
    earlier = dict(like.memberships.values_list("account", "team__name")) if like else {}

    def group_of(account: Account) -> str:
        return account.group or earlier.get(account.pk, "") if event.team_size > 1 else ""

    enrol(event, Account.objects.order_by("pk"), group_of)


def delete_event(event: Event) -> None:
    """Its folder is only hidden, as the machine's owner may have put things there."""
    if event.is_first:
        raise UsageError("The first event is the server's own folder, so it cannot be deleted.")
    folder = event.folder
    with _one_at_a_time, supervisor.paused(event):
        with transaction.atomic():
            if Upload.objects.filter(team__event=event).exists():
                raise UsageError("It has uploads, so it cannot be deleted. End it with a deadline.")
            Event.objects.filter(pk=event.pk).delete()
        folder.root.rename(folder.root.with_name(f".deleted-{event.name}-{secrets.token_hex(4)}"))
        shutil.rmtree(folder.private, ignore_errors=True)
        forget(folder)
