"""One folder is one assignment: what a grading stage remembers of it, and the marks that follow.

Only the newest stage is *open*. It follows the hand-ins and arena.toml. Once another stage has been
asked for, those may be the next assignment's, so a stage is closed and keeps all that it had.
"""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.builds.entry.starters import is_untouched_starter
from arena.classroom.attempts import late_policy
from arena.classroom.marks import Mark, Marking, read_marking
from arena.classroom.same_assignment import next_assignment
from arena.errors import ArenaError, UsageError
from arena.feedback.grade_pages import Steps, write_feedback
from arena.settings import Settings
from arena.standings.grades import Grade, compute_grades
from arena.store import GRADE, Entrant, Results, ResultsWriter, Stage, claim_results, open_results
from arena.store.schema import FILE_NAME
from arena.submissions import Submission
from arena.submissions.install import handed_in_name
from arena.submissions.register import SERVER, Register, read_register
from arena.text import listed, name_key, shell_word
from arena.workflows.baselines import kept_entry
from arena.workflows.progress import Reporter
from arena.workflows.setup import folder_bots, shipped_bots

_KEY = "assignment"  # in the stage's settings


class Assignment(msgspec.Struct, frozen=True):
    """Every field has a default, for stages that were stored without it."""

    marking: Marking | None = None
    folder: str | None = None  # of the bots, from the results folder
    submitted: dict[str, str] = {}  # ISO 8601, by the bot's name
    gone: list[str] = []  # graded, and no longer in the folder
    closed: bool = False
    shows_graded_deals: bool = False  # its first feedback was written without practice deals
    # What gradebooks have told.
    column: str | None = None
    points: float | None = None
    known_as: dict[str, str] = {}  # as `Marking.also_by` takes it
    written: dict[str, list[str]] = {}  # by a student's id, all that arena has put in their cell


class Uploaded(NamedTuple):
    """The hand-ins as a server's accounts have them."""

    bots: list[Submission]
    rejected: list[Entrant]  # the teams whose uploads were all rejected
    times: dict[str, str]  # by name, in place of those that the folder has


def assignment_of(stage: Stage) -> Assignment:
    if _KEY not in stage.settings:
        return Assignment(shows_graded_deals=bool(stage.settings))
    return msgspec.convert(stage.settings[_KEY], Assignment)


def with_assignment(stage: Stage, assignment: Assignment) -> Stage:
    plain = msgspec.json.decode(msgspec.json.encode(assignment))
    return stage._replace(settings=stage.settings | {_KEY: plain})


def grading_stages(results: Results) -> list[Stage]:
    return [] if results.blank else [stage for stage in results.stages if stage.kind == GRADE]


def is_closed(stage: Results) -> bool:
    earlier = [other.name for other in grading_stages(stage)[:-1]]
    return stage.stage.name in earlier or assignment_of(stage.stage).closed


def marking_of(assignment: Assignment, closed: bool, settings: Settings) -> Marking:
    if closed and assignment.marking:
        return assignment.marking
    late = late_policy(settings, _register(settings))
    return read_marking(settings, late).also_by(assignment.known_as)


def current_times(
    settings: Settings, before: Assignment, only: Iterable[str] | None = None
) -> dict[str, str]:
    """The stored times, with the register's in their place: for all its bots, or `only` those."""
    times = {bot.name: bot.submitted for bot in _register(settings).bots}
    if only is not None:
        times = {name: times.get(name) for name in only}
    return {name: time for name, time in {**before.submitted, **times}.items() if time}


def _register(settings: Settings) -> Register:
    return read_register(settings.bots) if settings.bots else Register()


def hand_ins(settings: Settings) -> list[Submission]:
    """The folder's bots. One that was not imported is its file's, whatever its bot.toml says.

    A server keeps the shipped bots there for its ladder, and nobody has handed those in.
    """
    is_served = any(bot.source == SERVER for bot in _register(settings).bots)
    return [
        replace(bot, owner=handed_in_name(bot)) if bot.claim and not bot.owner else bot
        for bot in folder_bots(settings)
        if not (is_served and is_shipped(bot))
    ]


def is_shipped(bot: Submission) -> bool:
    """By name, since the folder may have the copy of an earlier release."""
    return not bot.owner and bot.name in shipped_bots()


def folder_from(results: Path, bots: Path) -> str:
    try:
        return Path(os.path.relpath(bots.resolve(), results.resolve())).as_posix()
    except ValueError:  # on another of Windows' drives
        return bots.resolve().as_posix()


def not_graded(stage: Results, bots: Sequence[Submission]) -> list[str]:
    """The names of those that are new to the stage, or that it has in another version."""
    entered, barred = {(name_key(b.name), b.version) for b in stage.entrants}, stage.barred()
    return [
        bot.name
        for bot in bots
        if (name_key(bot.name), bot.version) not in entered and name_key(bot.name) not in barred
    ]


def require_same_hand_ins(
    store: ResultsWriter, bots: Sequence[Submission], settings: Settings
) -> None:
    """For a stage that is about to begin. If it is refused, it still closes the one before."""
    if store.baselines:
        return
    _refuse_after(store, store.stage.name, bots)
    # Other rules need new results, so the assignment before may be in another folder.
    if settings.bots is None or not _register(settings).bots:
        return
    for folder in (file.parent for file in settings.bots.glob(f"../*/{FILE_NAME}")):
        if not folder.samefile(store.folder) and _is_other_work(folder, store.stage.name, settings):
            with claim_results(folder) as earlier:
                _refuse_after(earlier, store.stage.name, bots)


def _is_other_work(folder: Path, stage: str, settings: Settings) -> bool:
    """Whether it has grades of this folder of bots, under another name or other rules."""
    with suppress(ArenaError), open_results(folder) as results:
        for last in grading_stages(results)[-1:]:
            own = settings.bots and folder_from(folder, settings.bots)
            is_alike = (last.name, results.config.rules) == (stage, settings.rules)
            return assignment_of(last).folder in (None, own) and not is_alike
    return False


def _refuse_after(earlier: ResultsWriter, stage: str, bots: Sequence[Submission]) -> None:
    for last in grading_stages(earlier)[-1:]:
        if names := not_graded(earlier.in_stage(last.name), bots):
            closed = msgspec.structs.replace(assignment_of(last), closed=True)
            with earlier.transaction():
                earlier.revise_stage(with_assignment(last, closed))
            raise UsageError(
                f"A stage is only a fresh set of deals, but these hand-ins are not those that the "
                f"stage {last.name} graded: {listed(names)}. Its marks stay as they are.\n"
                f"{next_assignment() if stage == GRADE else next_assignment(stage)}\n"
                "If they are late work for this assignment, run again with --same-assignment."
            )


def require_own_hand_ins(stage: Results) -> None:
    """An earlier release let a stage begin with some new hand-ins and the rest left over."""
    for before, this in pairwise(grading_stages(stage)):
        if this.name == stage.stage.name and _KEY not in this.settings:
            graded = {(bot.name, bot.version) for bot in stage.in_stage(before.name).entrants}
            old = [bot.name for bot in stage.entrants if (bot.name, bot.version) in graded]
            if 0 < len(old) < len(stage.entrants):
                raise UsageError(
                    f"The stage {this.name} has new hand-ins, but also these from the stage "
                    f"{before.name}, which would be marked twice: {listed(old)}.\n"
                    f"{next_assignment(this.name)}\nIf it is all one assignment, run: "
                    f"arena grade --stage {shell_word(this.name)} --same-assignment"
                )


def marks_of(stage: Results, assignment: Assignment, grades: Sequence[Grade]) -> list[Mark]:
    marking = assignment.marking or Marking()
    times = {name: datetime.fromisoformat(time) for name, time in assignment.submitted.items()}
    return [mark_of(stage, marking, grade, times.get(grade.name)) for grade in grades]


def mark_of(stage: Results, marking: Marking, grade: Grade, submitted: datetime | None) -> Mark:
    entry = kept_entry(stage.folder, grade.version, grade.entry)
    return Mark(marking, grade, submitted, any(map(is_untouched_starter, entry)))


def leave_feedback(
    stage: Results, reporter: Reporter, anonymous: bool = False, grades: list[Grade] | None = None
) -> list[Mark]:
    """`grades` spares computing them again, if the caller has just done so."""
    assignment, grades = assignment_of(stage.stage), grades or compute_grades(stage)
    marks = marks_of(stage, assignment, grades)
    steps = {mark.grade.name: team_steps(mark, assignment) for mark in marks}
    folder, in_the_way = write_feedback(stage, grades, steps, anonymous)
    for path in in_the_way:
        reporter.warn(f"{path} is not arena's, so it stays. Move it and run again for a new page.")
    reporter.note(f"Each student's feedback page is in {folder}")
    return marks


def team_steps(mark: Mark, assignment: Assignment) -> Steps:
    """A group shares its page, so that says nothing of one member's own mark."""
    marking, points = assignment.marking, assignment.points
    steps = mark.steps(points)
    if marking is None:  # the scale that it was graded by is not known
        return steps[:1]
    own = {marking.own_mark(student.ids) for student in mark.owner.students}
    if own <= {None}:
        return steps
    if len(own) > 1:
        return [*steps, ("Note", "Your teacher has set some members' marks: see the gradebook.")]
    (given,) = own
    return own_steps(mark, given, points)


def own_steps(mark: Mark, given: float | str | None, points: float | None) -> Steps:
    """For one student, whom the teacher may have `given` a mark."""
    steps = mark.steps(points)
    if isinstance(given, int | float):
        given = f"{given:.2f} of {points:g} points" if points else f"{given:.2f} points"
    return steps if given is None else [*steps[:-1], ("Mark", f"{given}, set by your teacher")]
