from django.db import migrations, models
from django.utils import timezone

from arena.web.migrations._parts import ACCOUNT, TEAM, UPLOAD, link, model, one_of, status
from arena.web.models import new_code


class Migration(migrations.Migration):
    initial = True

    operations = [
        model(
            "Account",
            {"abstract": False},
            password=models.CharField(max_length=128, verbose_name="password"),
            last_login=models.DateTimeField(blank=True, null=True, verbose_name="last login"),
            name=models.CharField(max_length=40, unique=True),
            key=models.TextField(unique=True),
            is_organiser=models.BooleanField(default=False),
            full_name=models.TextField(blank=True),
            student_ids=models.JSONField(default=list),
        ),
        model(
            "Action",
            time=models.DateTimeField(default=timezone.now),
            who=models.TextField(),
            what=models.TextField(),
        ),
        model(
            "Competition",
            title=models.CharField(default="Palace", max_length=80),
            join_code=models.CharField(blank=True, default=new_code, max_length=40),
            visibility=one_of("public", "members", "anonymous", default="public", max_length=10),
            frozen_at=models.DateTimeField(blank=True, null=True),
            deadline=models.DateTimeField(blank=True, null=True),
            time_zone=models.CharField(default="UTC", max_length=60),
            upload_quota=models.PositiveIntegerField(default=100),
            team_size=models.PositiveIntegerField(default=4),
            address=models.CharField(default="http://127.0.0.1:8000", max_length=200),
        ),
        model(
            "Team",
            name=models.CharField(max_length=40),
            key=models.TextField(unique=True),
            code=models.CharField(default=new_code, max_length=10, unique=True),
            extension=models.DateTimeField(blank=True, null=True),
            disqualified=models.TextField(blank=True),
        ),
        model(
            "Invitation",
            digest=models.CharField(max_length=64, unique=True),
            expires=models.DateTimeField(),
            account=link(ACCOUNT, models.CASCADE, "invitations", null=True),
        ),
        migrations.AddField("account", "team", link(TEAM, models.PROTECT, "members")),
        model(
            "Token",
            digest=models.CharField(max_length=64, unique=True),
            label=models.CharField(max_length=60),
            created=models.DateTimeField(default=timezone.now),
            account=link(ACCOUNT, models.CASCADE, "tokens"),
        ),
        model(
            "Upload",
            number=models.PositiveIntegerField(),
            created=models.DateTimeField(default=timezone.now),
            path=models.TextField(),
            label=models.TextField(),
            size=models.PositiveIntegerField(),
            status=status("checking", "accepted", "rejected", max_length=8),
            attempts=models.PositiveIntegerField(default=0),
            checked=models.DateTimeField(null=True),
            server_failed=models.BooleanField(default=False),
            version=models.CharField(blank=True, max_length=64),
            language=models.TextField(blank=True),
            verdict=models.TextField(blank=True),
            warnings=models.JSONField(default=list),
            build_log=models.TextField(blank=True),
            account=link(ACCOUNT, models.PROTECT, "uploads"),
            team=link(TEAM, models.PROTECT, "uploads"),
        ),
        migrations.AddField("team", "playing", link(UPLOAD, models.SET_NULL, "+", null=True)),
        model(
            "Job",
            kind=one_of("match", "final", "grade", max_length=5),
            status=status("running", "done", "failed", max_length=7),
            created=models.DateTimeField(default=timezone.now),
            finished=models.DateTimeField(null=True),
            attempts=models.PositiveIntegerField(default=0),
            options=models.JSONField(default=dict),
            result=models.JSONField(null=True),
            error=models.TextField(blank=True),
            opponent=models.TextField(blank=True),
            opponent_upload=link(UPLOAD, models.PROTECT, "+", null=True),
            upload=link(UPLOAD, models.PROTECT, "matches", null=True),
        ),
        migrations.AddConstraint(
            model_name="upload",
            constraint=models.UniqueConstraint(fields=("team", "number"), name="one_number"),
        ),
    ]
