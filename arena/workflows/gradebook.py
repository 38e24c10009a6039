"""From a stage's grades to the teacher's own gradebook file."""

from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from pathlib import Path

from msgspec.structs import replace as revised

from arena.classroom.attempts import out_of_date
from arena.classroom.column import Column
from arena.classroom.gradebook import Filled, Filler, other_ids
from arena.classroom.marks import Mark, Marking, owner_of
from arena.classroom.matching import match_students
from arena.classroom.roster import read_roster
from arena.classroom.same_assignment import next_assignment
from arena.errors import ArenaError, UsageError
from arena.settings import Settings
from arena.standings.grades import compute_grades, grading_stage
from arena.store import Results, claim_results, open_results
from arena.submissions.owners import read_owner
from arena.submissions.register import SERVER
from arena.text import listed, name_key, shell_word
from arena.workflows import assignment as assignments
from arena.workflows.assignment import Assignment, Uploaded
from arena.workflows.progress import Reporter


def fill_gradebook(
    file: Path,
    settings: Settings,
    reporter: Reporter,
    typed: Container[str] = (),
    ask_server: Callable[[Settings], Uploaded | None] = lambda _: None,
) -> Filled:
    """`typed` names the settings that are not from arena.toml, which a closed stage ignores.

    `ask_server` gives the hand-ins, if those that count are not the ones in the folder.
    """
    if file.is_file() and not file.stat().st_size:
        raise UsageError(
            f"{file} is empty. If you sent the output to it with >, the shell has emptied it: "
            "download it again, and use --output."
        )
    with open_results(settings.results, game_file=settings.game_file) as results:
        stage = grading_stage(results, settings.stage)
        assignments.require_own_hand_ins(stage)
        before, closed = assignments.assignment_of(stage.stage), assignments.is_closed(stage)
        bots = settings.bots
        if before.folder:
            bots = (settings.results / before.folder).resolve()
        settings = replace(settings, bots=bots if bots and bots.is_dir() else None)
        grades, roster = compute_grades(stage), read_roster(file)
        heading = before.column if closed and "column" not in typed else settings.column
        points = None if closed and "points" not in typed else settings.points
        column = Column(roster, heading, points, stage.config.rules.title)
        matches = match_students(roster, list(map(owner_of, grades)))

        marking = assignments.marking_of(before, closed, settings)
        known_as, submitted, waiting = before.known_as, before.submitted, []
        if not closed:
            uploaded = ask_server(settings)
            submitted = assignments.current_times(settings, before)
            submitted |= uploaded.times if uploaded else {}
            known_as = before.known_as | other_ids(marking, roster, matches)
            marking = marking.also_by(known_as)
            waiting = sorted({*_waiting(stage, settings, marking, uploaded)})
        now = revised(before, marking=marking, known_as=known_as, submitted=submitted)
        marks = assignments.marks_of(stage, now, grades)
    if waiting:
        _remember(stage, revised(before, known_as=now.known_as), before, reporter)
        raise UsageError(
            f"The hand-in that counts has not been graded yet for: {listed(waiting)}. Run "
            f"`arena grade --stage {shell_word(stage.stage.name)}` first, if it is for this "
            f"assignment.\n{next_assignment()}"
        )
    filled = Filler(roster, column, marking, marks, now.gone, now.written).fill(matches)
    _explain(settings, marking, marks, closed and before.marking is not None, reporter)
    for advice in column.advice():
        reporter.warn(advice)
    told = {"column": column.heading, "points": filled.points, "written": filled.written}
    _remember(stage, revised(now, **told), before, reporter)
    return filled


def _waiting(
    stage: Results, settings: Settings, marking: Marking, uploaded: Uploaded | None
) -> Iterator[str]:
    """The bots that `arena grade` would take in another version, or as other students'."""
    if settings.bots is None or not any(settings.bots.iterdir()):
        return
    bots = uploaded.bots if uploaded else assignments.hand_ins(settings)
    # A server's own rounds grade only what was uploaded.
    bots = [bot for bot in bots if read_owner(bot.owner or "").source == SERVER] or bots
    yield from assignments.not_graded(stage, bots)
    barred, owners = stage.barred(), {name_key(bot.name): bot.owner for bot in stage.entrants}
    for name, in_the_way in out_of_date(settings.bots, marking.late).items():
        if name_key(name) not in barred:
            if in_the_way:
                raise UsageError(in_the_way)
            yield name
    for bot in (bot for bot in bots if bot.owner and name_key(bot.name) in owners):
        graded_as = read_owner(owners[name_key(bot.name)] or bot.name)
        if graded_as.students != read_owner(bot.owner or "").students:
            yield bot.name


def _explain(
    settings: Settings, marking: Marking, marks: list[Mark], is_stored: bool, reporter: Reporter
) -> None:
    late, sources = marking.late, {mark.owner.source for mark in marks}
    steps = ", ".join(f"{score * 100:g}% earns {share * 100:g}%" for score, share in marking.scale)
    stored = "as stored with this stage. To use today's, run `arena grade --same-assignment` on it"
    reporter.plan(
        {
            "Settings": stored if is_stored else settings.file,
            "Scale": steps or "none: the share is the score",
            "Due": late.due,
        }
    )
    if not late.penalty and late.days is None:
        return
    if "canvas" in sources:
        reporter.note("Canvas gives no times and has its own late policy: arena takes nothing off.")
    elif late.due is None:
        reporter.warn("arena.toml sets no `due`, so the late policy takes nothing off.")
    elif sources == {""}:
        reporter.warn("bots that were not imported have no times, so they count as on time.")


def _remember(stage: Results, now: Assignment, before: Assignment, reporter: Reporter) -> None:
    """So that the feedback pages agree with the gradebook, now and whenever they are written."""
    if now == before:
        return
    try:
        with claim_results(stage.folder, game_file=stage.game_file) as store:
            store.stage = store.in_stage(stage.stage.name).stage
            if store.stage != stage.stage:
                raise ArenaError("They were graded again meanwhile. Fill in the gradebook again.")
            with store.transaction():
                store.revise_stage(assignments.with_assignment(store.stage, now))
            if revised(now, column=before.column, written=before.written) != before:
                assignments.leave_feedback(store, reporter)
    except (ArenaError, OSError) as error:
        reporter.warn(f"the results and the feedback pages do not have these marks yet. {error}")
