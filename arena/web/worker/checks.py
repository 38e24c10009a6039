"""Runs checks, tries, matches and reviews side by side, so that none waits for another kind."""

import shutil
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from math import inf
from time import monotonic
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from multiprocess.connection import wait

from arena.errors import ArenaError, GameError, UsageError
from arena.scheduling.worker import Died, WorkerProcess
from arena.web.draft_files import DraftFiles
from arena.web.folder import EventFolder
from arena.web.models import Event, Job, Team, Upload
from arena.web.worker.queue import POLL_SECONDS, Changes, unfinished_uploads
from arena.web.worker.status import Status
from arena.web.worker.tasks import (
    MATCH_SECONDS,
    Paged,
    Verdict,
    check_upload,
    play_match,
    playing_settings,
    review_upload,
)
from arena.web.worker.trying import try_draft

SLOW_CHECK_SECONDS = 15
SLOW_TRY_SECONDS = 3
WARM_SECONDS = 120  # that a try's process waits for another, as starting takes most of the time
JOB_ATTEMPTS = 3
KEPT_MATCHES = 100  # of a team, with their games. Older ones keep only their scores
MOST_CRASHES = 5  # of one upload's check. A failure that arena can name is tried again for ever
_MOST_MATCHES = 3  # at once, when all but one are slow
LONGEST_SECONDS: dict[str, float] = {Job.Kind.MATCH: 1800, Job.Kind.REVIEW: 300, Job.Kind.TRY: 180}
_LONGEST_WAIT = 60.0  # seconds, before a check that the host keeps failing is tried again
_DELAYED = "The server could not check this just now, through no fault of yours. It will try again."
_GAME_FAILED = (
    "The game itself failed during this check, through no fault of yours. The organiser has been "
    "told. It will be checked again when the server is next started."
)
_GIVEN_UP = "The server crashes whenever it checks these files. Tell the organiser."
_TOO_LONG: dict[str, str] = {
    Job.Kind.MATCH: "The match took too long, and was stopped.",
    Job.Kind.TRY: "It took too long to build and to play one game, and was stopped.",
    Job.Kind.REVIEW: (
        "It took too long, and was stopped. A review needs many games. If your bot thinks for "
        "long, upload a version that thinks less. If not, the server was busy: ask again later."
    ),
}
_SET_ASIDE = "This bot takes long to check, so it is waiting for another slow check to end."


@dataclass
class _Task:
    subject: Upload | Job
    team: int | None
    process: WorkerProcess
    is_slow: bool  # it has left its place to another, and goes on beside it
    started: float = field(default_factory=monotonic)

    @property
    def name(self) -> str:
        return f"{type(self.subject).__name__} {self.subject.pk}"


def run(folder: EventFolder, status: Status) -> None:
    # These were under way when the last worker ended.
    event = Event.objects.get(name=folder.name)
    begun = Upload.objects.filter(team__event=event, status=Upload.Status.CHECKING)
    begun.update(status=Upload.Status.QUEUED)
    _jobs(event).filter(status=Job.Status.RUNNING).update(status=Job.Status.QUEUED)
    with closing(Checker(folder, status)) as checker:
        while True:
            checker.step()


class Checker:
    def __init__(self, folder: EventFolder, status: Status) -> None:
        self._folder, self._status = folder, status
        self._settings = playing_settings(folder)
        self._event = Event.objects.get(name=folder.name)
        self._tasks: list[_Task] = []
        self._changes = Changes()
        self._uploads: list[Upload] = []
        self._jobs: list[Job] = []
        self._not_before: dict[int, float] = {}  # by upload
        self._known_slow: set[int] = set()
        self._crashes: Counter[int] = Counter()
        self._warm: list[tuple[WorkerProcess, float]] = []  # each with its end, the soonest first

    def step(self) -> None:
        connections = [task.process.connection for task in self._tasks]
        ready = wait(connections, POLL_SECONDS) if connections else []
        self._status.pause(0 if connections else POLL_SECONDS)
        for task in [task for task in self._tasks if task.process.connection in ready]:
            answer = task.process.receive()
            if isinstance(answer, Died) and isinstance(task.subject, Upload):
                self._crashes[task.subject.pk] += 1
                if self._crashes[task.subject.pk] >= MOST_CRASHES:
                    answer = Verdict(False, _GIVEN_UP, server_failed=True)
            self._end(task, answer)
        if self._changes.found() or ready:
            self._uploads = unfinished_uploads(self._event)
            self._jobs = list(_jobs(self._event).filter(status__in=Job.UNFINISHED))
        for kind, seconds in LONGEST_SECONDS.items():
            for task in self._playing(kind):
                if monotonic() - task.started > seconds:
                    self._end(task, UsageError(_TOO_LONG[kind]))
        while self._warm and self._warm[0][1] < monotonic():
            self._warm.pop(0)[0].stop()
        self._make_way()
        self._start_checks()
        self._start_tries()
        self._start_matches()
        self._start_reviews()
        self._status.busy_cores = sum(not task.is_slow for task in self._tasks)

    def close(self) -> None:
        for task in self._tasks:
            task.process.connection.close()  # so that all of them leave at once
        for task in list(self._tasks):
            self._drop(task)
        while self._warm:
            self._warm.pop()[0].stop()
        self._status.busy_cores = 0

    def _checking(self) -> list[_Task]:
        return [task for task in self._tasks if isinstance(task.subject, Upload)]

    def _playing(self, kind: str) -> list[_Task]:
        return [t for t in self._tasks if isinstance(t.subject, Job) and t.subject.kind == kind]

    def _waiting(self, kind: str) -> list[Job]:
        return [job for job in self._jobs if job.kind == kind and job.status == Job.Status.QUEUED]

    def _has_place(self, slow: bool) -> bool:
        taken = sum(task.is_slow == slow for task in self._checking())
        return taken < self._settings.jobs * (2 if slow else 1)

    def _ready_uploads(self) -> list[Upload]:
        """The first of each team that has no check under way."""
        teams, ready = {task.team for task in self._checking()}, []
        for upload in self._uploads:
            if upload.team_id not in teams and self._not_before.get(upload.pk, 0) <= monotonic():
                teams.add(upload.team_id)
                ready.append(upload)
        return ready

    def _make_way(self) -> None:
        """However many checks are slow, each keeps the others waiting only for a while."""
        for task in self._checking():
            if not task.is_slow and monotonic() - task.started > SLOW_CHECK_SECONDS:
                if self._has_place(slow=True):
                    task.is_slow = True
                elif any(one.pk not in self._known_slow for one in self._ready_uploads()):
                    self._drop(task)
                    self._known_slow.add(task.subject.pk)
                    _queue_again(task.subject.pk, _SET_ASIDE)

    def _start_checks(self) -> None:
        for upload in self._ready_uploads():
            if self._has_place(upload.pk in self._known_slow):
                doing = f"Checking upload {upload.number} of {upload.team.name}"
                self._start_on(upload, upload, doing, check_upload)

    def _start_tries(self) -> None:
        """One to a core. One that is slow, as a long build is, leaves its place to the next."""
        running, cores = self._playing(Job.Kind.TRY), self._settings.jobs
        for task in running:
            task.is_slow = monotonic() - task.started > SLOW_TRY_SECONDS
        free = min(cores - sum(not task.is_slow for task in running), 3 * cores - len(running))
        for job in self._waiting(Job.Kind.TRY)[: max(free, 0)]:
            files = msgspec.convert(job.options["files"], DraftFiles)
            self._start(
                job, None, f"Trying a draft of {job.account}", try_draft, files, f"try{job.pk}"
            )

    def _start_matches(self) -> None:
        for task in self._playing(Job.Kind.MATCH):
            task.is_slow = monotonic() - task.started > 2 * MATCH_SECONDS
        for job in self._waiting(Job.Kind.MATCH):
            assert job.upload is not None
            running = self._playing(Job.Kind.MATCH)
            others_allow = all(one.is_slow and one.team != job.upload.team_id for one in running)
            if others_allow and len(running) < _MOST_MATCHES:
                opponent = job.opponent_upload.source if job.opponent_upload else job.opponent
                doing = f"Playing a match for {job.upload.team.name}"
                keep = self._folder.server.match(job.pk)
                self._start_on(job, job.upload, doing, play_match, opponent, keep)

    def _start_reviews(self) -> None:
        """In the order of asking, on half of the cores. They take no check's place."""
        free = max(self._settings.jobs // 2, 1) - len(self._playing(Job.Kind.REVIEW))
        for job in self._waiting(Job.Kind.REVIEW)[:free]:
            assert job.upload is not None
            name = f"Version {job.upload.number}"
            doing = f"Reviewing {name.lower()} of {job.upload.team.name}"
            self._start_on(job, job.upload, doing, review_upload, name)

    def _start_on(
        self, subject: Upload | Job, bot: Upload, doing: str, work: Callable[..., Any], *more: Any
    ) -> None:
        self._start(subject, bot.team_id, doing, work, bot.source, bot.team.name, *more)

    def _start(
        self,
        subject: Upload | Job,
        team: int | None,
        doing: str,
        work: Callable[..., Any],
        *more: Any,
    ) -> None:
        subject.status = Job.Status.RUNNING if isinstance(subject, Job) else Upload.Status.CHECKING
        subject.attempts += 1
        subject.save(update_fields=["status", "attempts"])
        is_slow = isinstance(subject, Upload) and subject.pk in self._known_slow
        process = self._warm.pop()[0] if self._warm and _is_try(subject) else WorkerProcess(0, 1)
        task = _Task(subject, team, process, is_slow)
        self._tasks.append(task)
        self._status.doing[task.name] = doing
        task.process.send(work, self._settings, *more)

    def _drop(self, task: _Task, keep_warm: bool = False) -> None:
        self._tasks.remove(task)
        del self._status.doing[task.name]
        if keep_warm:
            self._warm.append((task.process, monotonic() + WARM_SECONDS))
        else:
            task.process.stop()

    def _end(self, task: _Task, answer: object) -> None:
        subject = task.subject
        self._drop(task, _is_try(subject) and isinstance(answer, Paged))
        if isinstance(subject, Job):
            self._end_job(subject, answer)
        elif isinstance(answer, Verdict):
            self._not_before.pop(subject.pk, None)
            self._known_slow.discard(subject.pk)
            record_verdict(subject, answer)
        else:
            self._status.note_trouble(f"Upload {subject.number} of {subject.team.name}: {answer}")
            seconds, why = min(subject.attempts**2, _LONGEST_WAIT), _DELAYED
            if isinstance(answer, GameError):  # which would only come again
                seconds, why = inf, _GAME_FAILED
            self._not_before[subject.pk] = monotonic() + seconds
            _queue_again(subject.pk, why, server_failed=True)

    def _end_job(self, job: Job, answer: object) -> None:
        if isinstance(answer, Paged):
            with transaction.atomic():
                if job.kind == Job.Kind.REVIEW:
                    Job.objects.reviews().filter(upload=job.upload).update(result=None, page=None)
                job.move_to(Job.Status.DONE, error="", **answer._asdict())
        elif not isinstance(answer, ArenaError):
            job.move_to(Job.Status.DONE, result=answer)
            own = Job.objects.filter(kind=job.kind, upload__team__uploads=job.upload)
            for old in own.order_by("-pk").values_list("pk", flat=True)[KEPT_MATCHES:]:
                shutil.rmtree(self._folder.server.match(old), ignore_errors=True)
        elif type(answer) is UsageError and "/" not in str(answer):
            job.move_to(Job.Status.FAILED, error=str(answer))
        else:
            self._status.note_trouble(answer)
            if job.attempts < JOB_ATTEMPTS:
                job.move_to(Job.Status.QUEUED)
            else:
                error = f"The server failed to play this {job}. Ask for it again later."
                job.move_to(Job.Status.FAILED, error=error, is_free=True)


def record_verdict(upload: Upload, verdict: Verdict) -> None:
    """An accepted upload goes into play, unless the team has made a later choice."""
    fields = verdict._asdict()
    status = Upload.Status.ACCEPTED if fields.pop("accepted") else Upload.Status.REJECTED
    with transaction.atomic():
        Upload.objects.filter(pk=upload.pk).update(status=status, checked=timezone.now(), **fields)
        if verdict.accepted:
            team = Team.objects.filter(Q(chosen=None) | Q(chosen__lte=upload.created))
            team.filter(uploads=upload).update(playing=upload, chosen=upload.created)


def _is_try(subject: Upload | Job) -> bool:
    return isinstance(subject, Job) and subject.kind == Job.Kind.TRY


def _queue_again(upload: int, why: str, server_failed: bool = False) -> None:
    fields = {"status": Upload.Status.QUEUED, "verdict": why, "checked": timezone.now()}
    Upload.objects.filter(pk=upload).update(**fields, server_failed=server_failed)


def _jobs(event: Event) -> QuerySet[Job]:
    jobs = event.jobs.filter(kind__in=LONGEST_SECONDS).order_by("pk")
    return jobs.select_related("upload__team", "opponent_upload", "account")
