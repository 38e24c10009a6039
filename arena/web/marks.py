"""A grading round's marks as they are now, for the round's page, a gradebook and each student.

The scores are in the results. The scale, deadlines and rulings are read anew each time, and so are
the teams, since a mark belongs to those who are in the team that uploaded the bot.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from django.db.models import QuerySet
from msgspec.structs import replace as revised

from arena.classroom.column import Column
from arena.classroom.gradebook import Filled, Filler, other_ids
from arena.classroom.lateness import LatePolicy, as_number
from arena.classroom.marks import Mark
from arena.classroom.matching import match_students
from arena.classroom.roster import read_roster
from arena.errors import UsageError
from arena.feedback.grade_pages import Steps, feedback_pages
from arena.publish.grades import GradeSheet
from arena.standings.grades import MISSING, REJECTED, UNFINISHED, Grade, compute_grades
from arena.store import Entrant, Results
from arena.store.model import barred_by
from arena.submissions import Submission
from arena.submissions.owners import Owner, read_owner
from arena.submissions.register import SERVER
from arena.text import name_key
from arena.web.event_settings import change_settings
from arena.web.game import open_with
from arena.web.models import Account, Event, Marksheet, Team, Upload
from arena.web.worker.tasks import read_upload
from arena.workflows import assignment as assignments


class TeamMark(NamedTuple):
    team: Team
    mark: Mark
    graded: Upload | None  # None if the round has nothing of the team's
    counting: Upload | None  # which it would grade if it were started again

    @property
    def is_outdated(self) -> bool:
        return self.counting not in (None, self.graded)


@contextmanager
def open_stage(event: Event, name: str) -> Iterator[Results]:
    with open_with(event.settings.results, event.settings.rules) as results:
        if results is None:
            raise UsageError("The results of this round are gone.")
        stage = results.in_stage(name)
        stage.config = results.config
        yield stage


class Round:
    """With `only`, it has the mark of that team alone."""

    def __init__(self, event: Event, stage: Results, only: Team | None = None) -> None:
        self.stage, self.is_closed = stage, assignments.is_closed(stage)
        name, self._event = stage.stage.name, event
        sheet = event.marksheets.filter(stage=name).first()
        self.sheet = sheet or Marksheet(event=event, stage=name)
        self._stored = assignments.assignment_of(stage.stage)
        self._grades = _grades_of(stage)
        teams = event.teams.filter(pk=only.pk) if only else event.teams.exclude(members=None)
        self._hand_ins = list(self._find_hand_ins(teams.prefetch_related("members")))
        self._work_out()

    def _work_out(self) -> None:
        stored, settings = self._stored, self._event.settings
        marking = assignments.marking_of(stored, self.is_closed, settings)
        self.marking = marking.also_by(self.sheet.known_as)
        self.points = settings.points or self.sheet.points or stored.points
        self._assignment = revised(stored, marking=self.marking, points=self.points)
        self.marks: list[TeamMark] = []
        for team, grade, time, graded in self._hand_ins:
            mark = assignments.mark_of(self.stage, self.marking, grade, time)
            counting = None if team.ruling else counting_upload(team, self.marking.late)
            self.marks.append(TeamMark(team, mark, graded, counting))

    def steps(self, one: TeamMark, student: Account) -> Steps:
        """From the score to that student's own mark, which comes last."""
        given = self.marking.own_mark(student.student.ids)
        return assignments.own_steps(one.mark, given, self.points)

    def set_mark(self, student: Account, typed: str) -> None:
        """In arena.toml, in place of any that they have there under another id."""
        if self.is_closed:
            raise UsageError("A later round has followed this one. Set the mark there.")
        ids = set(map(name_key, student.student.ids))
        ids |= {name_key(other) for other, id in self.sheet.known_as.items() if name_key(id) in ids}
        marks: dict[str, object] = {id: None for id in self.marking.own if name_key(id) in ids}
        marks[student.own_id] = (typed if "%" in typed else as_number(typed)) if typed else None
        change_settings(self._event.folder, {("grading", "marks", id): marks[id] for id in marks})

    @property
    def strangers(self) -> list[str]:
        """The ids of extensions and marks that are nobody's here."""
        students = (student for one in self.marks for student in one.mark.owner.students)
        known = {name_key(id) for student in students for id in student.ids}
        known.update(map(name_key, self.sheet.known_as))
        ids = [*self.marking.late.extensions, *self.marking.own]
        return [id for id in ids if name_key(id) not in known]

    def feedback(self) -> dict[str, bytes]:
        """The pages of the teams that were graded, by file name."""
        marks = {one.mark.grade.name: one.mark for one in self.marks if one.graded}
        grades = [marks[g.name].grade if g.name in marks else g for g in self._grades]
        steps = {name: assignments.team_steps(m, self._assignment) for name, m in marks.items()}
        return feedback_pages(self.stage, grades, steps)

    def scores(self) -> GradeSheet:
        """With each team's members as they are now. A bot that all have left is nobody's."""
        owners = {one.mark.grade.name: one.mark.grade.owner for one in self.marks if one.graded}
        grades = [
            replace(grade, owner=owners.get(grade.name))
            if read_owner(grade.owner or "").source == SERVER
            else grade
            for grade in self._grades
        ]
        return GradeSheet(self.stage.stage.name, self.stage.baselines, grades)

    def fill(self, file: Path, heading: str, points: float | None) -> tuple[Filled, list[str]]:
        """With advice. What the gradebook tells is kept, so that students read what it holds."""
        settings, sheet, roster = self._event.settings, self.sheet, read_roster(file)
        if settings.points and points not in (None, settings.points):
            raise UsageError(
                f"This event is out of {settings.points:g} points. Change that under Settings, "
                "or leave the field Points empty."
            )
        title = self.stage.config.rules.title
        column = Column(roster, heading or settings.column, points or settings.points, title)
        matches = match_students(roster, [one.mark.owner for one in self.marks])
        sheet.known_as |= other_ids(self.marking, roster, matches)
        self._work_out()
        marks = [one.mark for one in self.marks]
        filled = Filler(roster, column, self.marking, marks, (), sheet.written).fill(matches)
        told = {"known_as": sheet.known_as, "points": filled.points, "written": filled.written}
        self._event.marksheets.update_or_create(stage=sheet.stage, defaults=told)
        return filled, list(column.advice())

    def _find_hand_ins(
        self, teams: QuerySet[Team]
    ) -> Iterator[tuple[Team, Grade, datetime | None, Upload | None]]:
        graded, rejected = self._by_team(teams), last_rejected(teams)
        barred = barred_by(self._event.rulings, self.stage.stage.name)
        waiting = Upload.objects.filter(team__in=teams, status__in=Upload.UNFINISHED)
        unchecked = set(waiting.values_list("team", flat=True))
        for team in teams.select_related("playing").order_by("key"):
            grade, upload = graded.get(team.pk, (None, None))
            handed_in = upload or rejected.get(team.pk)
            if grade is None and handed_in:
                grade = _unscored(rejected_entrant(team, handed_in))
            elif grade is None:
                status = UNFINISHED if team.playing_id or team.pk in unchecked else MISSING
                if status == MISSING and all(one.is_organiser for one in team.members.all()):
                    continue
                grade = _unscored(Entrant(team.name, "", None, status, None, None))
            # The store has neither a ruling that still waits, nor one under the team's new name.
            if ruling := barred.get(team.key):
                bot = Entrant(grade.name, grade.version, None, ruling.action, ruling.reason, None)
                grade = _unscored(bot._replace(entry=grade.entry))
            time = handed_in.created if handed_in else None
            yield team, replace(grade, owner=_owner(team)), time, upload

    def _by_team(self, teams: QuerySet[Team]) -> dict[int, tuple[Grade, Upload]]:
        """A team may have been renamed, so a grade also finds it by its upload's time."""
        versions, by_version = {grade.version for grade in self._grades}, defaultdict(list)
        uploads = Upload.objects.filter(team__in=teams, version__in=versions).select_related("team")
        for upload in uploads.only("number", "created", "version", "team__name"):
            by_version[upload.version].append(upload)
        claims = []
        for grade in self._grades:
            time = self._stored.submitted.get(grade.name)
            for upload in by_version[grade.version]:
                signs = upload.team.name == grade.name, upload.created.isoformat() == time
                if any(signs):
                    claims.append(((grade.name not in self._stored.gone, *signs), grade, upload))
        claims.sort(key=lambda claim: claim[0])  # the surest last
        return {upload.team_id: (grade, upload) for _, grade, upload in claims}


def uploaded(event: Event, installed: list[Submission]) -> assignments.Uploaded:
    """What is to be graded: the `installed` bots, each team's as the upload that counts."""
    teams = event.teams.exclude(members=None).select_related("playing").prefetch_related("members")
    bots, failed = {bot.name: bot for bot in installed}, last_rejected(teams)
    rejected, times, late = [], {}, event.marking.late
    for team in teams:
        if upload := failed.get(team.pk):
            rejected.append(rejected_entrant(team, upload))
            times[team.name] = upload.created.isoformat()
        elif (bot := bots.get(team.name)) and (upload := counting_upload(team, late)):
            if upload == team.playing:
                continue
            bots[team.name] = replace(read_upload(upload.source, team.name), owner=bot.owner)
            times[team.name] = upload.created.isoformat()
    return assignments.Uploaded(list(bots.values()), rejected, times)


def counting_upload(team: Team, late: LatePolicy) -> Upload | None:
    """The one that plays. If a change of deadline has made it too late, the last that is not."""
    students = [member.student for member in team.members.all()]
    if team.playing is None or late.accepts(students, team.playing.created):
        return team.playing
    accepted = team.uploads.filter(status=Upload.Status.ACCEPTED).order_by("-number")
    return next((one for one in accepted if late.accepts(students, one.created)), team.playing)


def last_rejected(teams: QuerySet[Team]) -> dict[int, Upload]:
    """By team, the last upload of each that has had no other verdict."""
    checked = Upload.objects.exclude(status__in=Upload.UNFINISHED)
    uploads = checked.filter(team__in=teams, team__playing=None)
    return {one.team_id: one for one in uploads.defer("build_log", "printed").order_by("number")}


def rejected_entrant(team: Team, upload: Upload) -> Entrant:
    """One that the server failed to check is not the team's failure."""
    status = "toolchain_missing" if upload.server_failed else REJECTED
    language = upload.language or None
    return Entrant(
        team.name, upload.version, None, status, upload.verdict, language, owner=_owner(team)
    )


def _owner(team: Team) -> str:
    members = sorted(team.members.all(), key=lambda member: member.pk)
    return str(Owner([member.student for member in members], SERVER))


def _unscored(bot: Entrant) -> Grade:
    return Grade(bot.name, bot.owner, bot.author, bot.version, bot.entry, bot.status, bot.reason)


_known: dict[tuple[Path, str], tuple[object, list[Grade]]] = {}


def _grades_of(stage: Results) -> list[Grade]:
    """A whole class asks within a minute of the release, so they are worked out only once."""
    key, run = (stage.folder, stage.stage.name), stage.runs[-1]
    stamp = run, stage.standings_after(run) is None, stage.entrants
    if key not in _known or _known[key][0] != stamp:
        _known[key] = stamp, compute_grades(stage)
    return _known[key][1]
