"""Django runs in the tests' own process, and each test gets a server's folder of its own."""

import os
import shutil
import tempfile
import threading
from pathlib import Path

import pytest
from django.conf import settings
from django.db import connection, connections
from django.test import Client

from arena.web.application import migrate, start_django
from arena.web.folder import ServerFolder
from tests.publish.site.conftest import axe_source, browser, visit  # noqa: F401
from tests.web.clients import PASSWORD, use_folder

# Playwright keeps an event loop running, which Django would take for asynchronous code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
# It would also keep a second connection for that loop, still open on an earlier test's database.
connections._connections = threading.local()

# Test modules import the models, so Django has to be set up before they are collected.
_scratch = tempfile.TemporaryDirectory(prefix="arena-web-")
if not settings.configured:
    start_django(
        ServerFolder(Path(_scratch.name)),
        ALLOWED_HOSTS=["testserver"],
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],  # for speed
    )


@pytest.fixture(scope="session")
def empty_folder(tmp_path_factory):
    folder = ServerFolder(tmp_path_factory.mktemp("empty-server"))
    folder.uploads.mkdir(parents=True)
    (folder.root / "bots").mkdir()
    (folder.root / "arena.toml").touch()
    with use_folder(folder):
        migrate()
        connection.close()
    return folder


@pytest.fixture
def folder(empty_folder, tmp_path):
    """A ServerFolder with an empty database and no bots, to which the models now refer."""
    folder = ServerFolder(shutil.copytree(empty_folder.root, tmp_path / "club"))
    with use_folder(folder):
        yield folder
        connection.close()


@pytest.fixture
def log_in(folder):
    """Makes an account, and returns a test client that is logged in. See `client.account`."""
    from arena.web.accounts import create_account

    def log_in(name, organiser=False):
        client = Client()
        client.account = create_account(name, organiser=organiser)
        client.account.set_password(PASSWORD)
        client.account.save()
        client.force_login(client.account)
        return client

    return log_in


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """For an erasure, which would clear the cache that the other tests share."""
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
