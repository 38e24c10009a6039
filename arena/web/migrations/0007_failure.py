from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("web", "0006_account_former_names_account_is_active_and_more"),
    ]

    operations = [
        migrations.CreateModel(
            name="Failure",
            fields=[
                (
                    "id",
                    models.AutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(db_index=True, max_length=64)),
                ("expires", models.DateTimeField(db_index=True)),
            ],
        ),
    ]
