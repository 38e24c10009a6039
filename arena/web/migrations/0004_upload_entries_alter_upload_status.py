from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("web", "0003_events"),
    ]

    operations = [
        migrations.AddField(
            model_name="upload",
            name="entries",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AlterField(
            model_name="upload",
            name="status",
            field=models.CharField(
                choices=[
                    ("queued", "Queued"),
                    ("checking", "Checking"),
                    ("accepted", "Accepted"),
                    ("rejected", "Rejected"),
                    ("deleted", "Deleted"),
                ],
                db_index=True,
                default="queued",
                max_length=8,
            ),
        ),
    ]
