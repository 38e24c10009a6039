from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("web", "0007_failure"),
    ]

    operations = [
        migrations.AddField(
            model_name="event",
            name="review_quota",
            field=models.PositiveIntegerField(default=10),
        ),
        migrations.AddField(
            model_name="job",
            name="is_free",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="job",
            name="page",
            field=models.BinaryField(null=True),
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("match", "Match"),
                    ("review", "Review"),
                    ("final", "Final"),
                    ("grade", "Grade"),
                    ("rule", "Ruling"),
                ],
                max_length=6,
            ),
        ),
    ]
