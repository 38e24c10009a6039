"""The one thread that writes to the results: it runs the ladder, and pauses it for other stages."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.utils import timezone

from arena.errors import ArenaError, GameError, UsageError
from arena.settings import Settings, load_settings
from arena.store import GRADE, open_results
from arena.text import plural
from arena.web.folder import EventFolder
from arena.web.game import require_same_game
from arena.web.hand_ins import NOTHING_TO_GRADE
from arena.web.marks import uploaded
from arena.web.models import Event, Job, Upload
from arena.web.worker.bots_folder import create_bots_folder, update_bots_folder
from arena.web.worker.queue import POLL_SECONDS, Changes
from arena.web.worker.status import Status, Stopping
from arena.web.worker.tasks import MARGIN, playing_settings
from arena.workflows.assignment import is_closed, is_shipped
from arena.workflows.final import run_final
from arena.workflows.grade import run_grading
from arena.workflows.ladder import Ladder, open_ladder
from arena.workflows.progress import Progress, Reporter
from arena.workflows.setup import folder_bots

PATIENCE = timedelta(minutes=10)  # for the checks and games that a stage would rather follow
ATTEMPTS = 5
_HALTED = "halted"  # among what the worker is doing, once the ladder has met a broken game
_OPTIONS = "top", "finish_in", "stage", "against", "deals"


class _Interrupted(Exception):
    """Something more urgent needs the results folder."""


def run(folder: EventFolder, status: Status) -> None:
    settings, event = playing_settings(folder), Event.objects.get(name=folder.name)
    assert settings.bots is not None
    try:
        while True:
            create_bots_folder(settings.bots, settings.generic)
            with open_ladder(settings, status.reporter) as ladder:
                job = _League(event, ladder, settings, status).play_until_a_job()
            _run_job(job, settings, status)
    except GameError as error:
        status.doing[_HALTED] = f"The ladder is halted until the server is started again. {error}"
        raise
    finally:
        status.doing.pop(__name__, None)


class _League:
    def __init__(self, event: Event, ladder: Ladder, settings: Settings, status: Status) -> None:
        self._ladder, self._settings, self._status = ladder, settings, status
        self._event, self._changes = event, Changes()
        self._job: Job | None = None
        self._rulings: list[Job] = []
        self._awaits_checks = False
        self._checks_elsewhere = 0  # those of other events, which need cores too

    @property
    def _will_play(self) -> bool:
        return bool(self._ladder.games_left) and _HALTED not in self._status.doing

    def play_until_a_job(self) -> Job:
        with suppress(_Interrupted, Stopping):
            while True:
                self._catch_up()
                if self._will_play:
                    self._ladder.play(self._catch_up)
                else:
                    self._status.pause(POLL_SECONDS)
        self._ladder.conclude()
        self._status.pause()  # which raises Stopping again
        assert self._job is not None
        return self._job

    def _catch_up(self) -> None:
        ladder, status = self._ladder, self._status
        status.pause()
        if self._changes.found():
            self._read_accounts()
        ladder.busy_cores = status.busy_cores + self._checks_elsewhere
        ladder.update()
        if self._rulings and ladder.rule([job.ruling for job in self._rulings]):
            Job.objects.filter(pk__in=[job.pk for job in self._rulings]).delete()
            self._rulings = []
        status.games_left = ladder.games_left
        if not ladder.up_to_date:
            status.doing[__name__] = "Getting bots ready for the ladder"
        elif self._will_play:
            waiting = f", and then the {self._job.kind}" if self._job else ""
            status.doing[__name__] = f"Playing {plural(ladder.games_left, 'more game')}{waiting}"
        else:
            status.doing.pop(__name__, None)
        if self._job and ladder.up_to_date and self._is_due(self._job):
            raise _Interrupted

    def _read_accounts(self) -> None:
        checking = Upload.objects.filter(status=Upload.Status.CHECKING)
        self._checks_elsewhere = checking.exclude(team__event=self._event).count()
        # The teams are read last, so that they are no older than what the job waits for.
        if job := self._event.jobs.rounds().filter(status__in=Job.UNFINISHED).first():
            earlier = Upload.objects.filter(status__in=Upload.UNFINISHED, created__lte=job.created)
            self._awaits_checks = earlier.filter(team__event=self._event).exists()
        self._job = job
        teams = list(self._event.teams.select_related("playing").prefetch_related("members"))
        assert self._settings.bots is not None
        update_bots_folder(self._settings.bots, teams)
        self._rulings = list(self._event.jobs.rulings())

    def _is_due(self, job: Job) -> bool:
        """A final starts from the league's ratings, so it lets the league finish if it can."""
        awaits_games = job.kind == Job.Kind.FINAL and self._will_play
        return not (self._awaits_checks or awaits_games) or timezone.now() > job.created + PATIENCE


def _run_job(job: Job, settings: Settings, status: Status) -> None:
    """One that is interrupted stays unfinished, and later goes on from its stored games."""
    unfinished = Job.objects.filter(pk=job.pk, status__in=Job.UNFINISHED)
    changes, warnings = Changes(), []

    def follow(news: Progress) -> None:
        if news.kind == "warning":
            warnings.append(news.text)
        elif news.kind == "step":
            status.doing[__name__] = f"{job.get_kind_display()}. {news}"
            status.pause()
            if changes.found() and (not unfinished.exists() or job.event.jobs.rulings().exists()):
                raise _Interrupted

    if job.attempts >= ATTEMPTS:
        last = job.error or "The worker died."
        job.move_to(Job.Status.FAILED, error=f"It was given up after {ATTEMPTS} tries. {last}")
        return
    job.move_to(Job.Status.RUNNING, attempts=job.attempts + 1)
    try:
        result = _play_stage(job, settings, Reporter(follow))
    except (_Interrupted, Stopping):
        job.move_to(Job.Status.QUEUED, attempts=job.attempts)
    except (UsageError, GameError) as error:
        job.move_to(Job.Status.FAILED, error=str(error))
    except (ArenaError, OSError) as error:
        job.move_to(Job.Status.QUEUED, error=str(error))
        raise
    else:
        job.move_to(Job.Status.DONE, result=result | {"warnings": warnings}, error="")
    status.pause()


def _play_stage(job: Job, league: Settings, reporter: Reporter) -> dict[str, Any]:
    require_same_game(league)
    flags = {name: job.options.get(name) for name in _OPTIONS}
    flags |= {"bots": league.bots, "results": league.results}
    settings = replace(load_settings(flags, path=league.file), private=league.private)
    if job.kind == Job.Kind.FINAL:
        if all(map(is_shipped, folder_bots(settings))):
            raise UsageError("No team has a bot yet, and reference bots take no place.")
        return run_final(settings, MARGIN, reporter).to_dict()
    if not flags["against"]:  # those under Settings are only for a round that has none yet
        settings = replace(settings, given=settings.given - {"against"})
    if not flags["deals"]:
        settings = replace(settings, deals=None)  # those of arena.toml are the ladder's
    teams = set(job.event.teams.exclude(members=None).values_list("name", flat=True))
    installed = [bot for bot in folder_bots(settings) if bot.name in teams]
    bots, rejected, times = uploaded(job.event, installed)
    if not (bots or rejected):
        raise UsageError(NOTHING_TO_GRADE)
    # A server has only this folder, so a new round or the latest takes the bots as they are.
    as_now = True
    with suppress(UsageError), open_results(settings.results, settings.stage or GRADE) as stage:
        as_now = bool(job.options.get("regrade")) or not is_closed(stage)
    sheet = run_grading(
        settings,
        bots,
        reporter,
        more_deals=bool(flags["deals"]),
        same_assignment=as_now,
        rejected=rejected,
        times=times,
    )
    return sheet.to_dict()
