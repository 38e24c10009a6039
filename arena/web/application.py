"""Sets Django up for one server's folder. A process can do that once."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import django
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError

from arena.errors import ArenaError
from arena.files import locked, replace_file
from arena.settings import Settings
from arena.web import django_settings
from arena.web.folder import FIRST_EVENT, ServerFolder


def start_django(folder: ServerFolder, **more: Any) -> None:
    """Makes the private folder and the key if need be. `more` are further Django settings."""
    folder.private.mkdir(mode=0o700, exist_ok=True)
    folder.private.chmod(0o700)  # a copy of the folder may have lost that
    folder.uploads.mkdir(exist_ok=True)
    with locked(folder.private / "setup.lock"):
        if not (folder.key.exists() and folder.key.stat().st_size):
            replace_file(folder.key, secrets.token_urlsafe(48), mode=0o600)
    fixed = {name: value for name, value in vars(django_settings).items() if name.isupper()}
    database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": folder.database,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A transaction that starts as a reader cannot wait for its turn to write.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }
    own = {
        "ARENA_FOLDER": folder,
        "DATABASES": {"default": database},
        "SECRET_KEY": folder.key.read_text(encoding="utf-8"),
    }
    settings.configure(**(fixed | own | more))
    django.setup()


def migrate() -> None:
    """Creates the database, or brings it up to date."""
    from arena.web.models import Event, Site

    with locked(current_folder().private / "setup.lock"):
        call_command("migrate", verbosity=0, skip_checks=True)
        Site.objects.get_or_create(pk=1)
        title = {"title": lambda: usual_title(current_folder().event().settings())}
        Event.objects.get_or_create(name=FIRST_EVENT, defaults=title)


@contextmanager
def database_errors_explained() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        raise ArenaError(
            f"Cannot use {current_folder().database}: {error}. Check that the disk has room and "
            "that the file is yours. If it is damaged, restore a backup."
        ) from error


def current_folder() -> ServerFolder:
    folder: ServerFolder = getattr(settings, "ARENA_FOLDER")  # noqa: B009 (not in django_settings)
    return folder


def usual_title(event: Settings) -> str:
    return event.rules.title[:80]  # all that there is room for
