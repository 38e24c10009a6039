"""The one competition becomes the first event. Its deadline and extensions go into arena.toml.

Rulings are kept in the results alone, so each team's waits as a job for the worker.
"""

from typing import Any

from django.db import migrations, models

from arena.web.application import current_folder
from arena.web.event_settings import change_settings, time_setting
from arena.web.folder import FIRST_EVENT
from arena.web.migrations._parts import ACCOUNT, TEAM, UPLOAD, link, model, one_of, status

EVENT = "web.event"
_MOVED = "title", "visibility", "frozen_at", "upload_quota", "team_size"
_KINDS = [(kind, kind.title()) for kind in ("match", "review", "try", "final", "grade")]
_KINDS += [("rule", "Ruling")]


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
    for team in rows("Team").exclude(disqualified=""):
        options = {"name": team.name, "reason": team.disqualified}
        rows("Job").create(event=event, kind="rule", options=options)
    rows("Job").filter(error__startswith="It was cancelled.").update(status="cancelled", error="")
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


class Migration(migrations.Migration):
    dependencies = [("web", "0001_initial")]
    # The last of the steps in which this was first written, which some folders have taken.
    replaces = [("web", "0009_event_try_quota_job_account_alter_job_kind_draft")]

    operations = [
        migrations.RenameModel("Competition", "Site"),
        model(
            "Event",
            name=models.CharField(max_length=40, unique=True),
            title=models.CharField(max_length=80),
            visibility=one_of("public", "members", "anonymous", default="public", max_length=10),
            opens=models.DateTimeField(blank=True, null=True),
            frozen_at=models.DateTimeField(blank=True, null=True),
            upload_quota=models.PositiveIntegerField(default=100),
            review_quota=models.PositiveIntegerField(default=10),
            try_quota=models.PositiveIntegerField(default=300),
            disk_quota=models.PositiveIntegerField(default=512),
            team_size=models.PositiveIntegerField(default=4),
        ),
        model(
            "Membership",
            event=link(EVENT, models.CASCADE, "memberships"),
            account=link(ACCOUNT, models.CASCADE, "memberships"),
            team=link(TEAM, models.CASCADE, "memberships"),
        ),
        model(
            "Marksheet",
            {"constraints": [models.UniqueConstraint(fields=("event", "stage"), name="one_sheet")]},
            event=link(EVENT, models.CASCADE, "marksheets"),
            stage=models.TextField(),
            released=models.BooleanField(default=False),
            points=models.FloatField(null=True),
            known_as=models.JSONField(default=dict),
            written=models.JSONField(default=dict),
        ),
        model(
            "Failure",
            key=models.CharField(db_index=True, max_length=64),
            expires=models.DateTimeField(db_index=True),
        ),
        model(
            "Draft",
            title=models.CharField(max_length=40),
            files=models.JSONField(),
            stamp=models.CharField(max_length=40),
            saved=models.DateTimeField(),
            account=link(ACCOUNT, models.CASCADE, "drafts"),
            base=link(UPLOAD, models.SET_NULL, "+", null=True),
            event=link(EVENT, models.CASCADE, "+"),
        ),
        migrations.AddField("site", "has_class", models.BooleanField(default=False)),
        migrations.AddField("action", "event", link(EVENT, models.SET_NULL, "+", null=True)),
        migrations.AddField("account", "group", models.TextField(blank=True)),
        migrations.AddField("account", "former_names", models.JSONField(default=list)),
        migrations.AddField("account", "is_active", models.BooleanField(default=True)),
        migrations.AddField("team", "event", link(EVENT, models.CASCADE, "teams", null=True)),
        migrations.AddField("team", "chosen", models.DateTimeField(null=True)),
        migrations.AddField("team", "former_names", models.JSONField(default=list)),
        migrations.AddField("upload", "entries", models.PositiveIntegerField(default=1)),
        migrations.AddField("upload", "printed", models.TextField(blank=True)),
        migrations.AlterField(
            "upload", "account", link(ACCOUNT, models.SET_NULL, "uploads", null=True)
        ),
        migrations.AlterField(
            "upload", "status", status("checking", "accepted", "rejected", "deleted", max_length=8)
        ),
        migrations.AddField("job", "event", link(EVENT, models.CASCADE, "jobs", null=True)),
        migrations.AddField("job", "account", link(ACCOUNT, models.CASCADE, "tries", null=True)),
        migrations.AddField("job", "is_free", models.BooleanField(default=False)),
        migrations.AddField("job", "page", models.BinaryField(null=True)),
        migrations.AlterField("job", "kind", models.CharField(choices=_KINDS, max_length=6)),
        migrations.AlterField(
            "job", "status", status("running", "done", "failed", "cancelled", max_length=9)
        ),
        migrations.RunPython(make_first_event),
        *(migrations.RemoveField("site", name) for name in (*_MOVED, "deadline")),
        migrations.RemoveField("account", "team"),
        migrations.RemoveField("team", "extension"),
        migrations.RemoveField("team", "disqualified"),
        migrations.AlterField("team", "event", link(EVENT, models.CASCADE, "teams")),
        migrations.AlterField("job", "event", link(EVENT, models.CASCADE, "jobs")),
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
