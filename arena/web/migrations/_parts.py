"""What the migrations are made of."""

from typing import Any

from django.conf import settings
from django.db import migrations, models

ACCOUNT, TEAM, UPLOAD = settings.AUTH_USER_MODEL, "web.team", "web.upload"


def model(name: str, options: Any = None, /, **fields: Any) -> migrations.CreateModel:
    key: Any = models.AutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )
    return migrations.CreateModel(name, [("id", key), *fields.items()], options)


def link(to: str, on_delete: Any, related_name: str, null: bool = False) -> Any:
    return models.ForeignKey(to, on_delete, related_name=related_name, null=null)


def one_of(*values: str, **more: Any) -> Any:
    return models.CharField(choices=[(value, value.title()) for value in values], **more)


def status(*later: str, max_length: int) -> Any:
    return one_of("queued", *later, default="queued", db_index=True, max_length=max_length)
