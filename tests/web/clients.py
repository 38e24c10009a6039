"""What the tests do with Django's test client."""

import html

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client, override_settings

PASSWORD = "a long enough password"
NEW_PASSWORD = {"password": PASSWORD, "again": PASSWORD}


def use_folder(folder):
    """Points this process's Django at that folder. Returns a context manager."""
    connection.close()
    connection.settings_dict["NAME"] = folder.database
    return override_settings(ARENA_FOLDER=folder)


def text_of(response):
    content = response.getvalue().decode(errors="replace")
    return html.unescape(content)


def token_client(account):
    from arena.web.accounts import new_token

    return Client(headers={"Authorization": f"Bearer {new_token(account, 'test')}"})


def upload(client, files=None, path="/my/upload"):
    """`files` has the contents by name."""
    files = {"bot.py": b"pass"} if files is None else files
    return client.post(path, {"file": [SimpleUploadedFile(*file) for file in files.items()]})


def configure(**changes):
    from arena.web.models import Competition

    Competition.objects.update(**changes)
