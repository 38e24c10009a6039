"""Plays each bot against the baselines on the same deals, and leaves its grade and feedback."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import msgspec

from arena.classroom.attempts import bring_up_to_date
from arena.classroom.marks import Mark
from arena.classroom.same_assignment import next_assignment
from arena.errors import UsageError
from arena.feedback.practice import FIRST_DEALS, unpractised
from arena.publish.grades import GradeSheet
from arena.scheduling.backlog import Backlog, Schedule
from arena.scheduling.grading import Intake, apart_from, find_stage, grading_schedule, take_in
from arena.scheduling.prepare import PreparedBot
from arena.settings import Settings
from arena.standings.grades import UNFINISHED, Grade, as_placings, compute_grades
from arena.store import Entrant, ResultsWriter, TournamentConfig
from arena.store.memory import Memory, remembering
from arena.store.repeats import MOSTLY_REPEATS, REMEDY
from arena.submissions import Submission, require_distinct_names
from arena.text import listed, name_key, plural
from arena.workflows import assignment as assignments
from arena.workflows.assignment import Assignment
from arena.workflows.baselines import choose_baselines, keep_copy, kept_copy
from arena.workflows.progress import Reporter
from arena.workflows.setup import Setup, as_stored, claim_for_play, config_for
from arena.workflows.stage import StagePlay, open_stage

DEALS = 1000


def run_grading(
    settings: Settings,
    submissions: Sequence[Submission] | None,
    reporter: Reporter,
    regrade: Collection[str] = (),
    *,
    more_deals: bool = False,
    same_assignment: bool = False,
    anonymous: bool = False,
    feedback: bool = True,
    rejected: Sequence[Entrant] | None = None,
    times: Mapping[str, str] | None = None,
) -> GradeSheet:
    """With no `submissions`, grades the attempts that count in the folder of bots.

    Once there are grades, `settings.deals` adds to their deals only with `more_deals`.
    A server gives the hand-ins that it `rejected`, which count as failed, and `times`, by name,
    in place of those that the folder has.
    """
    with claim_for_play(settings) as store:
        store.stage = find_stage(store, settings.stage)
        settings = as_stored(settings, store, reporter, keep=settings.given)
        before = assignments.assignment_of(store.stage)
        closed = assignments.is_closed(store) and not same_assignment
        marking = assignments.marking_of(before, closed, settings)
        if submissions is None:
            if settings.bots and not closed:
                for outcome in bring_up_to_date(settings.bots, marking.late):
                    if outcome.why_kept:
                        reporter.warn(outcome.why_kept)
            submissions = assignments.hand_ins(settings)
        require_distinct_names(submissions)
        if not same_assignment:
            assignments.require_own_hand_ins(store)
            assignments.require_same_hand_ins(store, submissions, settings)

        config = config_for(settings, store)
        baselines = choose_baselines(settings, store, reporter)
        if not store.baselines:
            fixed = {
                "baselines": [b._asdict() for b in baselines],
                "deals": settings.deals or DEALS,
            }
            store.stage = store.stage._replace(settings=fixed)
        intake = take_in(store, submissions, regrade, closed)
        now = _after(msgspec.structs.replace(before, marking=marking), settings, intake, closed)
        if rejected is not None and not closed:
            intake.rejected = [bot for bot in rejected if bot.name not in intake.gone]
            now.submitted.update(times or {})
        if not same_assignment:
            _require_same_folder(before, now, intake, regrade)
        store.stage = assignments.with_assignment(store.stage, now)
        deals = _deals(settings, store, intake, more_deals, reporter)
        opponents = list(baselines.values())
        grades = _play(settings, store, config, intake, opponents, deals, reporter, feedback)
        marks = assignments.leave_feedback(store, reporter, anonymous, grades) if feedback else []
        sheet = GradeSheet(store.stage.name, store.baselines, grades, intake.changed, intake.gone)
    for warning in _warnings(grades, marks, intake, regrade, now):
        reporter.warn(warning)
    return sheet


def _after(before: Assignment, settings: Settings, intake: Intake, closed: bool) -> Assignment:
    """What the stage is to remember. A closed one learns only of the bots that it takes in."""
    taken_in = {*intake.new, *intake.mended, *intake.regraded}
    submitted = assignments.current_times(settings, before, taken_in if closed else None)
    if closed:
        return msgspec.structs.replace(before, submitted=submitted)
    folder = settings.bots and assignments.folder_from(settings.results, settings.bots)
    changes = {"folder": folder, "submitted": submitted, "gone": intake.gone, "closed": False}
    return msgspec.structs.replace(before, **changes)


def _require_same_folder(
    before: Assignment, now: Assignment, intake: Intake, regrade: Collection[str]
) -> None:
    """A folder that was only moved still has all of its bots, as they were."""
    other = [*intake.regraded, *intake.mended, *(intake.new if intake.gone else ())]
    names = [name for name in other if name_key(name) not in map(name_key, regrade)]
    if names and before.folder not in (None, now.folder):
        raise UsageError(
            f"These results are for another folder of bots, which did not have these hand-ins: "
            f"{listed(names)}.\n{next_assignment()}\n"
            "If this is newer work for the same assignment, run again with --same-assignment."
        )


def _deals(
    settings: Settings, store: ResultsWriter, intake: Intake, more_deals: bool, reporter: Reporter
) -> int | None:
    """How many each bot is to have. None for as many as fit in the time."""
    deals = settings.deals
    if intake.deals:
        # A run for a late hand-in must not move the other grades by chance.
        catching_up = settings.finish_in and (intake.new or intake.mended or intake.regraded)
        if not (deals and deals > intake.deals and more_deals and not catching_up):
            if deals not in (None, intake.deals):
                reporter.note(
                    f"This stage's grades are from {plural(intake.deals, 'deal')}, so every bot "
                    "gets those. To add more for all, run again with a higher --deals."
                )
            return intake.deals
    elif deals is None and not settings.finish_in:
        deals = store.stage.settings["deals"]
    if deals is None or store.blank:
        return deals
    # Never inside a batch that some bot has already played whole.
    return min((bound for bound in store.batch_bounds() if bound >= deals), default=deals)


def _play(
    settings: Settings,
    store: ResultsWriter,
    config: TournamentConfig,
    intake: Intake,
    baselines: Sequence[Submission],
    deals: int | None,
    reporter: Reporter,
    feedback: bool,
) -> list[Grade]:
    """One run: enters every bot, plays those that lack deals, and records the grades."""
    lacking = {}
    if intake.graded:
        with remembering(store, "practice") as memory:
            lacking = unpractised(store, compute_grades(store), memory)
    short = [b for b, has in intake.graded.items() if has < (deals or 0) or b.name in lacking]
    copies = {bot: kept_copy(store.folder, bot.version, bot.entry) for bot in short}
    submissions = intake.ungraded + [replace(c, name=bot.name) for bot, c in copies.items() if c]
    entrants = {bot: _stored_log(store, bot) for bot in (*intake.graded, *intake.idle)}
    entrants |= dict.fromkeys(intake.rejected, "")
    entered = [*entrants, *([] if store.blank else store.versions())]
    names = [bot.name for bot in submissions] + [bot.name for bot in entered]
    baselines = apart_from(baselines, names)

    setup = Setup(settings, [*submissions, *baselines], reporter)
    prepared = setup.prepare()
    bots, opponents = prepared[: len(submissions)], prepared[len(submissions) :]
    for opponent in opponents:
        opponent.require_program(f"The baseline {opponent.submission.stem}")
    entrants |= {bot.entrant: bot.log for bot in bots[: len(intake.ungraded)]}
    for bot in bots:
        if bot.program is None:
            reporter.warn(bot.why_not())
    playing, against = _versions([bot for bot in bots if bot.program]), _versions(opponents)
    setup.conditions = replace(setup.conditions, baselines=tuple(against))

    with open_stage(setup, prepared) as stage:
        with store.transaction():
            if store.blank:
                store.create(config)
            store.set_entrants(entrants)
            backlog = Backlog(grading_schedule(playing, against, config.rules.sides), store)
            run = stage.add_run(backlog, deals)
            store.revise_stage(store.stage)
        for bot in prepared:
            if bot.program:
                keep_copy(store.folder, bot.submission)
        stage.report_plan(_plan(store, intake, len(playing)), backlog, deals)
        # The deals that count may take all the time. So practice gets up to a tenth of it first.
        for first in (min(FIRST_DEALS, deals or FIRST_DEALS), 1):
            if feedback and settings.finish_in and stage.fits(backlog, 10 * first):
                _practise(stage, backlog.schedule, store, first)
                break
        played = stage.play(backlog, deals) if playing else 0
        finished = dict.fromkeys(playing, played) if played >= intake.deals else {}
        grades = compute_grades(store, finished)
        games = sum(grade.games for grade in grades)
        store.add_standings(run, games, as_placings(grades), finished=True)
        if feedback:
            _complete_practice(stage, store, [g for g in grades if g.name in playing], against)
    return grades


def _complete_practice(
    stage: StagePlay, store: ResultsWriter, grades: list[Grade], against: Mapping[str, str]
) -> None:
    while grades and (wanted := unpractised(store, grades, Memory())):
        deals, grades = min(wanted.values()), [grade for grade in grades if grade.name in wanted]
        bots = {grade.name: grade.version for grade in grades}
        schedule = grading_schedule(bots, against, store.config.rules.sides)
        if not _practise(stage, schedule, store, deals):
            return


def _practise(stage: StagePlay, schedule: Schedule, store: ResultsWriter, deals: int) -> bool:
    """False if they do not fit in the time."""
    if fits := stage.fits(backlog := Backlog(schedule, store.practice), deals):
        stage.play_all(backlog, deals, "Practising, for the feedback")
    return fits


def _stored_log(store: ResultsWriter, bot: Entrant) -> str:
    return "" if bot.status == UNFINISHED else store.build_log(bot.name, bot.version)


def _versions(bots: Sequence[PreparedBot]) -> dict[str, str]:
    return {bot.entrant.name: bot.entrant.version for bot in bots}


def _plan(store: ResultsWriter, intake: Intake, playing: int) -> dict[str, object]:
    graded = f", {len(intake.graded):,} graded before" if intake.graded else ""
    named = {
        "Against": [baseline.name for baseline in store.baselines],
        "New": intake.new,
        "Mended": intake.mended,
        "Regraded": intake.regraded,
        "Barred": intake.barred,
    }
    rows = {"Stage": store.stage.name, "Bots": f"{playing:,} to play{graded}"}
    return {**rows, **{title: ", ".join(names) for title, names in named.items()}}


def _warnings(
    grades: Sequence[Grade],
    marks: Sequence[Mark],
    intake: Intake,
    regrade: Collection[str],
    assignment: Assignment,
) -> Iterator[str]:
    most, asked = max((grade.deals for grade in grades), default=0), set(map(name_key, regrade))
    unchanged = [bot.name for bot in intake.graded if name_key(bot.name) in asked]
    concerns = {
        "are new or changed, and were left out, since a later stage may be another assignment's. "
        "If they are for this one, give --regrade NAME, or --same-assignment for all": (
            intake.changed
        ),
        "may gain from the deals that this stage's first feedback showed. To rule that out, grade "
        "the class in a new --stage": [*intake.new, *intake.mended, *intake.regraded]
        * assignment.shows_graded_deals,
        "are the untouched starter": [mark.grade.name for mark in marks if mark.is_starter],
        "have left the folder, and keep their grades unless you run `arena exclude`": intake.gone,
        "are as they were graded, so --regrade had nothing to play": unchanged,
        "need a toolchain that this machine lacks, through no fault of theirs. "
        "Install it (see `arena doctor`) and run again": [
            grade.name for grade in grades if grade.status == "toolchain_missing"
        ],
        "have no grade yet, as their deals did not fit in the time. Run again": [
            grade.name for grade in grades if grade.status == UNFINISHED
        ],
        f"could not play again, so their grades are from fewer than {most:,} deals": [
            grade.name for grade in grades if 0 < grade.deals < most
        ],
        "won games in which a baseline faulted. If the machine was overloaded, "
        "grade again in another --stage": [grade.name for grade in grades if grade.baseline_faults],
        f"keep repeating their games, which widens their intervals. {REMEDY}, and a new "
        "--results folder": [grade.name for grade in grades if grade.weight < MOSTLY_REPEATS],
    }
    for concern, names in concerns.items():
        if names:
            yield f"these bots {concern}: {', '.join(names)}."
