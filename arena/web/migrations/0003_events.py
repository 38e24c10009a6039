"""The one competition becomes the first event. Its deadline and extensions go into arena.toml."""

from typing import Any

from django.db import migrations, models

from arena.web.application import current_folder
from arena.web.event_settings import change_settings, time_setting
from arena.web.folder import FIRST_EVENT

_MOVED = "title", "visibility", "frozen_at", "upload_quota", "team_size"


def make_first_event(apps: Any, _: object) -> None:
    def rows(model: str) -> Any:
        return apps.get_model("web", model).objects

    if (site := rows("Site").first()) is None:
        return
    event = rows("Event").create(name=FIRST_EVENT, **{name: getattr(site, name) for name in _MOVED})
    rows("Team").update(event=event)
    rows("Job").update(event=event)
    for team in rows("Team").exclude(playing=None):
        team.chosen = team.uploads.filter(status="accepted").latest("created").created
        team.save()
    times: dict[tuple[str, ...], Any] = {("due",): site.deadline} if site.deadline else {}
    for account in rows("Account").select_related("team"):
        rows("Membership").create(account=account, event=event, team=account.team)
        if account.student_ids and account.team.key != account.key:
            account.group = account.team.name
            account.save()
        if account.team.extension:
            times["grading", "extensions", account.name] = account.team.extension
    if times:  # before the columns go. After a crash it is only written again
        changes = {key: time_setting(time, site.time_zone) for key, time in times.items()}
        change_settings(current_folder().event(), changes)


def _event(related_name: str, null: bool = False) -> Any:
    return models.ForeignKey("web.event", models.CASCADE, related_name=related_name, null=null)


def _id() -> Any:
    return models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


class Migration(migrations.Migration):
    dependencies = [("web", "0002_competition_has_class")]

    operations = [
        migrations.RenameModel("Competition", "Site"),
        migrations.CreateModel(
            "Event",
            [
                ("id", _id()),
                ("name", models.CharField(max_length=40, unique=True)),
                ("title", models.CharField(max_length=80)),
                (
                    "visibility",
                    models.CharField(
                        choices=[(one, one.title()) for one in ("public", "members", "anonymous")],
                        default="public",
                        max_length=10,
                    ),
                ),
                ("opens", models.DateTimeField(blank=True, null=True)),
                ("frozen_at", models.DateTimeField(blank=True, null=True)),
                ("upload_quota", models.PositiveIntegerField(default=100)),
                ("disk_quota", models.PositiveIntegerField(default=512)),
                ("team_size", models.PositiveIntegerField(default=4)),
            ],
        ),
        migrations.CreateModel(
            "Membership",
            [
                ("id", _id()),
                ("event", _event("memberships")),
                *(
                    (name, models.ForeignKey(f"web.{name}", models.CASCADE, "memberships"))
                    for name in ("account", "team")
                ),
            ],
        ),
        migrations.AddField("team", "event", _event("teams", null=True)),
        migrations.AddField("job", "event", _event("jobs", null=True)),
        migrations.AddField(
            "action", "event", models.ForeignKey("web.event", models.SET_NULL, "+", null=True)
        ),
        migrations.AddField("team", "chosen", models.DateTimeField(null=True)),
        migrations.AddField("account", "group", models.TextField(blank=True)),
        migrations.RunPython(make_first_event),
        *(migrations.RemoveField("site", name) for name in (*_MOVED, "deadline")),
        migrations.RemoveField("account", "team"),
        migrations.RemoveField("team", "extension"),
        migrations.AlterField("team", "event", _event("teams")),
        migrations.AlterField("job", "event", _event("jobs")),
        migrations.AlterField("team", "key", models.TextField()),
        migrations.AddField(
            "team",
            "members",
            models.ManyToManyField("web.account", related_name="teams", through="web.Membership"),
        ),
        migrations.AddConstraint(
            "team", models.UniqueConstraint(fields=("event", "key"), name="one_name")
        ),
        migrations.AddConstraint(
            "membership", models.UniqueConstraint(fields=("account", "event"), name="one_team")
        ),
    ]
