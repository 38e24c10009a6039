"""The accounts database. Games and ratings are not here, but in the results folder."""

import secrets
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models, transaction
from django.utils import timezone

from arena.classroom.marks import Marking
from arena.errors import ArenaError
from arena.settings import Settings
from arena.store.live import open_live
from arena.store.model import DISQUALIFIED, LEAGUE, REINSTATED, Ruling, barred_by
from arena.submissions.register import Student
from arena.text import name_key
from arena.web.application import current_folder
from arena.web.event_settings import in_force
from arena.web.folder import FIRST_EVENT, EventFolder
from arena.web.names import MAX_NAME


def new_code() -> str:
    """Ten characters that are easy to read out and to type."""
    return "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(10))


class Site(models.Model):
    """What holds for all events, in a single row."""

    join_code = models.CharField(max_length=40, blank=True, default=new_code)  # empty: closed
    has_class = models.BooleanField(default=False)  # then names are public only if that is meant
    time_zone = models.CharField(max_length=60, default="UTC")  # in which every time is shown
    address = models.CharField(max_length=200, default="http://127.0.0.1:8000")  # starts each link

    @classmethod
    def get(cls) -> "Site":
        # Every request asks, and building the query would take longer than running it.
        (row,) = cls.objects.raw(f"SELECT * FROM {cls._meta.db_table}")
        return row

    @classmethod
    def admit_class(cls) -> None:
        """Students never chose to be named in public. Call this before any of them is shown."""
        with transaction.atomic():
            if cls.objects.filter(has_class=False).update(has_class=True):
                public = Event.objects.filter(visibility=Event.Visibility.PUBLIC)
                if public.update(visibility=Event.Visibility.MEMBERS):
                    what = "Made the leaderboard members-only, since it has students' names."
                    Action.objects.create(who="The server", what=what)


class Event(models.Model):
    """An assignment or a season. Whatever arena.toml can say of it is there, and not here."""

    class Visibility(models.TextChoices):
        PUBLIC = "public"
        MEMBERS = "members"  # the board needs a login
        ANONYMOUS = "anonymous"  # the board is public, without names

    name = models.CharField(max_length=MAX_NAME, unique=True)  # of its folder, and in its address
    title = models.CharField(max_length=80)
    visibility = models.CharField(max_length=10, choices=Visibility, default=Visibility.PUBLIC)
    opens = models.DateTimeField(null=True, blank=True)  # until then it is the organisers' alone
    frozen_at = models.DateTimeField(null=True, blank=True)
    upload_quota = models.PositiveIntegerField(default=100)  # for each team, in any 24 hours
    review_quota = models.PositiveIntegerField(default=10)  # likewise
    try_quota = models.PositiveIntegerField(default=300)  # likewise, but for each person
    disk_quota = models.PositiveIntegerField(default=512)  # MiB, for each team
    team_size = models.PositiveIntegerField(default=4)

    @classmethod
    def every(cls) -> list["Event"]:
        """The first first. Every request asks."""
        return list(cls.objects.raw(f"SELECT * FROM {cls._meta.db_table} ORDER BY id"))

    @classmethod
    def first(cls) -> "Event":
        return cls.objects.get(name=FIRST_EVENT)

    @property
    def is_first(self) -> bool:
        return self.name == FIRST_EVENT

    @property
    def path(self) -> str:
        """With which the addresses of its pages start."""
        return "/" if self.is_first else f"/events/{self.name}/"

    @property
    def folder(self) -> EventFolder:
        return current_folder().event(self.name)

    @property
    def settings(self) -> Settings:
        return in_force(self.folder).settings

    @property
    def marking(self) -> Marking:
        return in_force(self.folder).marking

    @property
    def deadline(self) -> datetime | None:
        return self.marking.late.deadline()

    @cached_property
    def rulings(self) -> list[Ruling]:
        """Those of the results, and then those that the worker has yet to write there."""
        waiting = [job.ruling for job in self.jobs.rulings()]  # first, so that none slips between
        with suppress(ArenaError), open_live(self.settings.results) as results:
            return [*(results.rulings if results else ()), *waiting]
        return waiting  # uploads go on while the results are damaged

    @cached_property
    def barred(self) -> dict[str, Ruling]:
        """From the ladder, by the team's key."""
        return barred_by(self.rulings, LEAGUE.name)

    @property
    def has_opened(self) -> bool:
        return self.opens is None or self.opens <= timezone.now()

    @property
    def frozen_since(self) -> datetime | None:
        """When the freeze that is in force began."""
        return self.frozen_at if self.frozen_at and self.frozen_at <= timezone.now() else None

    @property
    def has_ended(self) -> bool:
        """Whether it is too late for everybody, extensions and late days included."""
        late = self.marking.late
        return (end := late.last_moment(late.extensions)) is not None and end < timezone.now()


class Team(models.Model):
    """Owns one bot in one event, of the same name. An author who works alone is a team of one."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=MAX_NAME)
    former_names = models.JSONField(default=list)  # under which the results know it
    key = models.TextField()  # `name_key` of the name
    code = models.CharField(max_length=10, unique=True, default=new_code)  # lets a teammate in
    members: "models.ManyToManyField[Account, Membership]" = models.ManyToManyField(
        "Account", through="Membership", related_name="teams"
    )
    # The accepted upload that is to play. The worker makes the bots folder agree with this.
    playing = models.ForeignKey("Upload", models.SET_NULL, null=True, related_name="+")
    chosen = models.DateTimeField(null=True)  # when. An earlier upload no longer takes its place

    class Meta:
        constraints = (models.UniqueConstraint(fields=["event", "key"], name="one_name"),)

    @property
    def ruling(self) -> Ruling | None:
        """That keeps its bot off the ladder."""
        return self.event.barred.get(self.key)

    @property
    def rulings(self) -> list[Ruling]:
        """All that are in force. `arena exclude` can make one for a single stage."""
        own = [ruling for ruling in self.event.rulings if name_key(ruling.name) == self.key]
        stages = dict.fromkeys(ruling.stage or "" for ruling in own)
        return list(dict.fromkeys(r for stage in stages for r in barred_by(own, stage).values()))

    @property
    def disqualified(self) -> str:
        """The reason, if it is."""
        ruling = self.ruling
        return ruling.reason or "" if ruling and ruling.action == DISQUALIFIED else ""

    def rule(self, reason: str | None) -> None:
        """Disqualifies it from every stage, or with no reason lifts every ruling."""
        options = {"name": self.name, "reason": reason}
        self.event.jobs.create(kind=Job.Kind.RULING, options=options)

    @property
    def extended(self) -> list[str]:
        """The ids under which its members have extensions."""
        late = self.event.marking.late
        return late.extended(one.student for one in self.members.all()) if late.extensions else []

    @property
    def deadline(self) -> datetime | None:
        return self.event.marking.late.deadline(self.extended)

    @property
    def last_moment(self) -> datetime | None:
        """At which it may upload, late or not."""
        return self.event.marking.late.last_moment(self.extended)


class Account(AbstractBaseUser):
    """Has no usable password until its invitation has been opened."""

    name = models.CharField(max_length=MAX_NAME, unique=True)
    key = models.TextField(unique=True)  # `account_key` of the name
    is_organiser = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)  # or else it is removed, and cannot log in
    former_names = models.JSONField(default=list)  # which an erasure must find too
    full_name = models.TextField(blank=True)  # from a roster, like the ids and the group
    student_ids = models.JSONField(default=list)
    group = models.TextField(blank=True)  # the name of its team in a new event

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()
    USERNAME_FIELD = "key"

    def __str__(self) -> str:
        return self.name

    @property
    def has_joined(self) -> bool:
        return self.last_login is not None or self.has_usable_password()

    @property
    def student(self) -> Student:
        first, *others = [*map(str, self.student_ids), self.name]
        return Student(first, self.full_name or self.name, tuple(others))

    @property
    def own_id(self) -> str:
        """For a mark or an extension. One student's number in one system may be another's too."""
        others = Account.objects.exclude(pk=self.pk).values_list("name", "student_ids")
        theirs = {name_key(str(id)) for name, ids in others for id in (name, *ids)}
        return next((id for id in self.student.ids if name_key(id) not in theirs), self.name)

    def team_in(self, event: Event) -> Team:
        # Nearly every request asks.
        own = "SELECT team_id FROM web_membership WHERE account_id = %s AND event_id = %s"
        (team,) = Team.objects.raw(
            f"SELECT * FROM web_team WHERE id = ({own})", [self.pk, event.pk]
        )
        team.event = event
        return team


class Membership(models.Model):
    """Every account has exactly one in every event. memberships.py keeps it so."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="memberships")
    event = models.ForeignKey(Event, models.CASCADE, related_name="memberships")
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["account", "event"], name="one_team"),)


class Invitation(models.Model):
    """A link that sets an account's password, once. Without an account it makes the organiser."""

    digest = models.CharField(max_length=64, unique=True)
    account = models.ForeignKey(Account, models.CASCADE, null=True, related_name="invitations")
    expires = models.DateTimeField()


class Failure(models.Model):
    """A wrong password or code, which counts towards a lock-out."""

    key = models.CharField(max_length=64, db_index=True)  # a hash of whom it counts against
    expires = models.DateTimeField(db_index=True)


class Token(models.Model):
    digest = models.CharField(max_length=64, unique=True)
    account = models.ForeignKey(Account, models.CASCADE, related_name="tokens")
    label = models.CharField(max_length=60)
    created = models.DateTimeField(default=timezone.now)


class Upload(models.Model):
    class Status(models.TextChoices):
        QUEUED = "queued"
        CHECKING = "checking"
        ACCEPTED = "accepted"
        REJECTED = "rejected"
        DELETED = "deleted"  # by its team, to make room

    UNFINISHED = Status.QUEUED, Status.CHECKING

    team = models.ForeignKey(Team, models.PROTECT, related_name="uploads")
    # A team keeps the uploads of a member who is erased.
    account = models.ForeignKey(Account, models.SET_NULL, null=True, related_name="uploads")
    number = models.PositiveIntegerField()  # counts the team's uploads from 1
    created = models.DateTimeField(default=timezone.now)
    path = models.TextField()  # in the uploads folder: KEY/FILE for one file, KEY for several
    label = models.TextField()  # the files' names, for people
    size = models.PositiveIntegerField()
    entries = models.PositiveIntegerField(default=1)  # files and folders

    # The worker writes the rest.
    status = models.CharField(max_length=8, choices=Status, default=Status.QUEUED, db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    checked = models.DateTimeField(null=True)
    server_failed = models.BooleanField(default=False)  # then it uses none of the quota
    version = models.CharField(max_length=64, blank=True)  # the hash, as the results have it
    language = models.TextField(blank=True)
    verdict = models.TextField(blank=True)  # what `arena check` prints
    warnings = models.JSONField(default=list)
    build_log = models.TextField(blank=True)
    printed = models.TextField(blank=True)  # its first lines on stderr, during the check

    class Meta:
        constraints = (models.UniqueConstraint(fields=["team", "number"], name="one_number"),)

    @property
    def source(self) -> Path:
        """The file, archive or folder to give to `read_submission`."""
        return current_folder().uploads / self.path


class Draft(models.Model):
    """A bot in the editor. drafts.py explains it."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="drafts")
    event = models.ForeignKey(Event, models.CASCADE, related_name="+")
    title = models.CharField(max_length=40)  # what it began as, or was last submitted as
    base = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="+")
    files = models.JSONField()
    stamp = models.CharField(max_length=40)  # of its last save
    saved = models.DateTimeField()


class Jobs(models.Manager["Job"]):
    def rounds(self) -> "models.QuerySet[Job]":
        return self.filter(kind__in=[Job.Kind.FINAL, Job.Kind.GRADE]).order_by("pk")

    def rulings(self) -> "models.QuerySet[Job]":
        """A ruling's job is deleted once the results have it."""
        return self.filter(kind=Job.Kind.RULING).order_by("pk")

    def reviews(self) -> "models.QuerySet[Job]":
        return self.filter(kind=Job.Kind.REVIEW).defer("page").order_by("pk")


class Job(models.Model):
    """Work for the worker, other than checks and the ladder."""

    class Kind(models.TextChoices):
        MATCH = "match"
        REVIEW = "review"
        TRY = "try"
        FINAL = "final"
        GRADE = "grade"
        RULING = "rule"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = Status.QUEUED, Status.RUNNING

    event = models.ForeignKey(Event, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=6, choices=Kind)
    status = models.CharField(max_length=9, choices=Status, default=Status.QUEUED, db_index=True)
    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    options = models.JSONField(default=dict)  # settings, by their names in arena.toml
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)

    # A match sets `upload` against a bot on the ladder, or against another of the team's uploads.
    upload = models.ForeignKey(Upload, models.PROTECT, null=True, related_name="matches")
    opponent = models.TextField(blank=True)  # its real name, which an anonymous site hides
    opponent_upload = models.ForeignKey(Upload, models.PROTECT, null=True, related_name="+")

    # A review is of `upload`. Only a version's latest keeps its `result` and its page.
    is_free = models.BooleanField(default=False)  # the server failed or dropped it: no quota
    page = models.BinaryField(null=True)  # compressed

    # A try is of a person's draft, which is in `options`. It too has a `result` and a page.
    account = models.ForeignKey(Account, models.CASCADE, null=True, related_name="tries")

    objects: ClassVar[Jobs] = Jobs()

    @property
    def ruling(self) -> Ruling:
        name, reason = self.options["name"], self.options["reason"]
        action = DISQUALIFIED if reason else REINSTATED
        return Ruling(self.created.isoformat(), None, name, action, reason)

    def move_to(self, status: Status, **fields: Any) -> bool:
        """Changes its row. False if it has ended meanwhile, as when it is cancelled."""
        row = Job.objects.filter(pk=self.pk, status__in=self.UNFINISHED)
        finished = None if status in self.UNFINISHED else timezone.now()
        return bool(row.update(status=status, finished=finished, **fields))

    def __str__(self) -> str:
        if self.kind == self.Kind.FINAL:
            return f"final for the top {self.options.get('top', 'places')}"
        if self.kind == self.Kind.GRADE:
            return f"grading round “{self.options.get('stage', 'grade')}”"
        return f"ruling on {self.ruling.name}" if self.kind == self.Kind.RULING else self.kind


class Marksheet(models.Model):
    """What the site knows of a grading stage. The scores are in the results."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="marksheets")
    stage = models.TextField()
    released = models.BooleanField(default=False)
    # What gradebooks have told, as an `Assignment` has it.
    points = models.FloatField(null=True)
    known_as = models.JSONField(default=dict)
    written = models.JSONField(default=dict)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["event", "stage"], name="one_sheet"),)


class Action(models.Model):
    """Something that an organiser did."""

    time = models.DateTimeField(default=timezone.now)
    event = models.ForeignKey(Event, models.SET_NULL, null=True, related_name="+")  # on whose page
    who = models.TextField()
    what = models.TextField()
