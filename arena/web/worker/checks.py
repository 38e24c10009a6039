"""Runs checks and matches side by side, so that neither waits for the league or a slow bot."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from multiprocess.connection import wait

from arena.errors import ArenaError, HostError, UsageError
from arena.tournament.worker import WorkerProcess
from arena.web.board_file import match_folder
from arena.web.folder import ServerFolder
from arena.web.models import Job, Team, Upload
from arena.web.worker.queue import POLL_SECONDS, Changes, unfinished_uploads
from arena.web.worker.status import Status
from arena.web.worker.tasks import (
    MATCH_SECONDS,
    Verdict,
    check_upload,
    play_match,
    playing_settings,
)

SLOW_CHECK_SECONDS = 10
MATCH_ATTEMPTS = 3
_MOST_AT_ONCE = 3  # times as many as usual, when the others are slow
_LONGEST_MATCH = 1800  # seconds
_LONGEST_WAIT = 60  # seconds, before a check that the host keeps failing is tried again
_DELAYED = "The server could not check this just now, through no fault of yours. It will try again."

_UNFINISHED = Job.Status.QUEUED, Job.Status.RUNNING


@dataclass
class _Task:
    subject: Upload | Job
    team: int
    process: WorkerProcess
    started: float = field(default_factory=monotonic)

    @property
    def is_slow(self) -> bool:
        """It then leaves its place to another, and goes on beside it."""
        usual = SLOW_CHECK_SECONDS if isinstance(self.subject, Upload) else 2 * MATCH_SECONDS
        return monotonic() - self.started > usual


def run(folder: ServerFolder, status: Status) -> None:
    # These were under way when the last worker ended.
    Upload.objects.filter(status=Upload.Status.CHECKING).update(status=Upload.Status.QUEUED)
    _matches().filter(status=Job.Status.RUNNING).update(status=Job.Status.QUEUED)
    checker = _Checker(folder, status)
    try:
        while True:
            checker.step()
    finally:
        checker.close()


class _Checker:
    def __init__(self, folder: ServerFolder, status: Status) -> None:
        self._folder, self._status = folder, status
        self._settings = playing_settings(folder)
        self._tasks: list[_Task] = []
        self._changes = Changes()
        self._uploads: list[Upload] = []
        self._matches: list[Job] = []
        self._not_before: dict[int, float] = {}  # by upload

    def step(self) -> None:
        connections = [task.process.connection for task in self._tasks]
        ready = wait(connections, POLL_SECONDS) if connections else []
        self._status.pause(0 if connections else POLL_SECONDS)
        for task in [task for task in self._tasks if task.process.connection in ready]:
            try:
                answer = task.process.receive()
            except (EOFError, OSError):
                answer = HostError("The process of a check or a match died.")
            self._end(task, answer)
        if self._changes.found() or ready:
            self._uploads = unfinished_uploads()
            self._matches = list(_matches().filter(status__in=_UNFINISHED).order_by("pk"))
        for task in [task for task in self._tasks if isinstance(task.subject, Job)]:
            if task.subject not in self._matches or monotonic() - task.started > _LONGEST_MATCH:
                self._end(task, UsageError("The match took too long, and was stopped."))
        self._start_checks()
        self._start_matches()
        self._status.busy_cores = sum(not task.is_slow for task in self._tasks)

    def close(self) -> None:
        for task in self._tasks:
            task.process.connection.close()  # so that all of them leave at once
        for task in list(self._tasks):
            self._drop(task)
        self._status.busy_cores = 0

    def _has_room(self, kind: type[Upload | Job], team: int, places: int) -> bool:
        alike = [task for task in self._tasks if isinstance(task.subject, kind)]
        return (
            all(task.team != team for task in alike)
            and sum(not task.is_slow for task in alike) < places
            and len(alike) < _MOST_AT_ONCE * max(places, 2)
        )

    def _start_checks(self) -> None:
        for upload in self._uploads:
            is_due = self._not_before.get(upload.pk, 0) <= monotonic()
            if is_due and self._has_room(Upload, upload.team_id, self._settings.jobs):
                upload.status, upload.attempts = Upload.Status.CHECKING, upload.attempts + 1
                upload.save(update_fields=["status", "attempts"])
                doing = f"Checking upload {upload.number} of {upload.team.name}"
                self._start(upload, upload, doing, check_upload)

    def _start_matches(self) -> None:
        for job in self._matches:
            assert job.upload is not None
            if job.status == Job.Status.QUEUED and self._has_room(Job, job.upload.team_id, 1):
                job.status, job.attempts = Job.Status.RUNNING, job.attempts + 1
                queued = Job.objects.filter(pk=job.pk, status=Job.Status.QUEUED)
                if queued.update(status=job.status, attempts=F("attempts") + 1):
                    opponent = job.opponent_upload.source if job.opponent_upload else job.opponent
                    keep = match_folder(self._folder, job.pk)
                    doing = f"Playing a match for {job.upload.team.name}"
                    self._start(job, job.upload, doing, play_match, opponent, keep)

    def _start(
        self, subject: Upload | Job, bot: Upload, doing: str, work: Callable[..., Any], *more: Any
    ) -> None:
        task = _Task(subject, bot.team_id, WorkerProcess(0, 1))
        self._tasks.append(task)
        self._status.doing[repr(subject)] = doing
        request = work, self._settings, bot.source, bot.team.name, *more
        task.process.connection.send_bytes(pickle.dumps(request))

    def _drop(self, task: _Task) -> None:
        self._tasks.remove(task)
        del self._status.doing[repr(task.subject)]
        task.process.stop()

    def _end(self, task: _Task, answer: Verdict | dict[str, Any] | ArenaError) -> None:
        self._drop(task)
        subject = task.subject
        if isinstance(subject, Job):
            self._end_match(subject, answer)
        elif isinstance(answer, Verdict):
            self._not_before.pop(subject.pk, None)
            record_verdict(subject, answer)
        else:
            self._status.note_trouble(f"Upload {subject.number} of {subject.team.name}: {answer}")
            self._not_before[subject.pk] = monotonic() + min(subject.attempts**2, _LONGEST_WAIT)
            subject.status, subject.verdict = Upload.Status.QUEUED, _DELAYED
            subject.save(update_fields=["status", "verdict"])

    def _end_match(self, job: Job, answer: object) -> None:
        running, now = Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING), timezone.now()
        if not isinstance(answer, ArenaError):
            running.update(status=Job.Status.DONE, result=answer, finished=now)
        elif type(answer) is UsageError and "/" not in str(answer):
            running.update(status=Job.Status.FAILED, error=str(answer), finished=now)
        else:
            self._status.note_trouble(answer)
            if job.attempts < MATCH_ATTEMPTS:
                running.update(status=Job.Status.QUEUED)
            else:
                error = "The server failed to play this match. Ask for it again later."
                running.update(status=Job.Status.FAILED, error=error, finished=now)


def record_verdict(upload: Upload, verdict: Verdict) -> None:
    """An accepted upload goes into play, unless a later one has been accepted before it."""
    fields = verdict._asdict()
    status = Upload.Status.ACCEPTED if fields.pop("accepted") else Upload.Status.REJECTED
    with transaction.atomic():
        own = Upload.objects.filter(team=upload.team_id)
        own.filter(pk=upload.pk).update(status=status, checked=timezone.now(), **fields)
        later = own.filter(status=Upload.Status.ACCEPTED, number__gt=upload.number)
        if verdict.accepted and not later.exists():
            Team.objects.filter(pk=upload.team_id).update(playing=upload)


def _matches() -> Any:
    return Job.objects.filter(kind=Job.Kind.MATCH).select_related("upload__team", "opponent_upload")
