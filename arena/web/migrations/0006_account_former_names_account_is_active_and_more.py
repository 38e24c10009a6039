import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("web", "0005_rulings_and_marks"),
    ]

    operations = [
        migrations.AddField(
            model_name="account",
            name="former_names",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="account",
            name="is_active",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="team",
            name="former_names",
            field=models.JSONField(default=list),
        ),
        migrations.AlterField(
            model_name="upload",
            name="account",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="uploads",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
    ]
