"""Rulings are kept in the results alone. Each team's waits as a job for the worker."""

from typing import Any

from django.db import migrations, models


def move_rulings(apps: Any, _: object) -> None:
    jobs = apps.get_model("web", "Job").objects
    for team in apps.get_model("web", "Team").objects.exclude(disqualified=""):
        options = {"name": team.name, "reason": team.disqualified}
        jobs.create(event_id=team.event_id, kind="rule", options=options)
    jobs.filter(error__startswith="It was cancelled.").update(status="cancelled", error="")


_ID: Any = models.AutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")
_KINDS = [("match", "Match"), ("final", "Final"), ("grade", "Grade"), ("rule", "Ruling")]
_STATUSES = [(word, word.title()) for word in ("queued", "running", "done", "failed", "cancelled")]


class Migration(migrations.Migration):
    dependencies = [("web", "0004_upload_entries_alter_upload_status")]

    operations = [
        migrations.AlterField("job", "kind", models.CharField(choices=_KINDS, max_length=5)),
        migrations.AlterField(
            "job",
            "status",
            models.CharField(choices=_STATUSES, db_index=True, default="queued", max_length=9),
        ),
        migrations.RunPython(move_rulings),
        migrations.RemoveField("team", "disqualified"),
        migrations.AddField("upload", "printed", models.TextField(blank=True)),
        migrations.CreateModel(
            "Marksheet",
            [
                ("id", _ID),
                (
                    "event",
                    models.ForeignKey("web.event", models.CASCADE, related_name="marksheets"),
                ),
                ("stage", models.TextField()),
                ("released", models.BooleanField(default=False)),
                ("points", models.FloatField(null=True)),
                ("known_as", models.JSONField(default=dict)),
                ("written", models.JSONField(default=dict)),
            ],
            {"constraints": [models.UniqueConstraint(fields=("event", "stage"), name="one_sheet")]},
        ),
    ]
