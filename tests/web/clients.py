"""What the tests do with Django's test client."""

import base64
import csv
import html
import io
import re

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


def give_roster(client, text, encoding="utf-8"):
    file = SimpleUploadedFile("class.csv", text.encode(encoding))
    return client.post("/organiser/people", {"roster": file})


def saved_rows(response):
    sheet = base64.b64decode(html.unescape(re.search(r'base64,([^"]+)"', response.text)[1]))
    return list(csv.DictReader(io.StringIO(sheet.decode("utf-8-sig"))))


def teams():
    """The members of each of the first event's teams, but the organiser's."""
    others = first_event().teams.exclude(name="boss")
    return {team.name: " ".join(sorted(one.name for one in team.members.all())) for team in others}


def token_client(account):
    from arena.web.accounts import new_token

    return Client(headers={"Authorization": f"Bearer {new_token(account, 'test')}"})


def upload(client, files=None, path="/my/upload"):
    """`files` has the contents by name."""
    files = {"bot.py": b"pass"} if files is None else files
    return client.post(path, {"file": [SimpleUploadedFile(*file) for file in files.items()]})


def configure(event=None, **changes):
    """Settings of the site or of the event, the first by default, wherever each is kept."""
    from arena.web.event_settings import change_settings, time_setting
    from arena.web.models import Event, Site

    event = event or Event.first()
    if "deadline" in changes:
        change_settings(event.folder, {("due",): time_setting(changes.pop("deadline"), "UTC")})
    Site.objects.update(**{k: changes.pop(k) for k in list(changes) if hasattr(Site, k)})
    Event.objects.filter(pk=event.pk).update(**changes)


def extend(name, until):
    from arena.web.event_settings import change_settings, time_setting

    change_settings(
        first_event().folder, {("grading", "extensions", name): time_setting(until, "UTC")}
    )


def first_event():
    from arena.web.models import Event

    return Event.first()


def team_of(account):
    return account.team_in(first_event())
