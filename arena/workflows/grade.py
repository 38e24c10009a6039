"""Plays each bot against the baselines on the same deals, and leaves its grade and feedback."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, replace

from arena import cluster
from arena.feedback.grade_pages import write_feedback
from arena.publish.grades import GradeSheet, grade_sheet
from arena.settings import Settings
from arena.standings.grades import UNFINISHED, Grade, as_placings, compute_grades
from arena.store import Entrant, Results, ResultsWriter, TournamentConfig, claim_results
from arena.submissions import Submission, require_distinct_names
from arena.text import name_key, plural
from arena.tournament.grading import Intake, apart_from, find_stage, grading_schedule, take_in
from arena.tournament.league import resolve_config
from arena.tournament.prepare import PreparedBot
from arena.workflows.baselines import choose_baselines, keep_copy, kept_copy
from arena.workflows.progress import Reporter
from arena.workflows.scheduler import open_scheduler
from arena.workflows.setup import Setup

DEALS = 1000


def run_grading(
    settings: Settings,
    submissions: Sequence[Submission],
    reporter: Reporter,
    regrade: Collection[str] = (),
    *,
    more_deals: bool = False,
    anonymous: bool = False,
) -> GradeSheet:
    """Once there are grades, `settings.deals` adds to their deals only with `more_deals`."""
    require_distinct_names(submissions)
    if settings.cluster:
        cluster.check(settings.cluster)
    with claim_results(settings.results) as store:
        store.stage = find_stage(store, settings.stage)
        settings = _as_stored(settings, store)
        config = resolve_config(
            store, settings.rules, settings.limits, settings.sandbox, settings.seed
        )
        baselines = choose_baselines(settings, store, reporter)
        if not store.baselines:
            fixed = {
                "baselines": [b._asdict() for b in baselines],
                "deals": settings.deals or DEALS,
            }
            store.stage = store.stage._replace(settings=fixed)
        intake = take_in(store, submissions, regrade)
        deals = _deals(settings, store, intake, more_deals, reporter)
        _play(settings, store, config, intake, list(baselines.values()), deals, reporter)
        sheet = grade_sheet(store)
        leave_feedback(store, reporter, anonymous)
    for warning in _warnings(sheet.bots, intake, regrade):
        reporter.warn(warning)
    return replace(sheet, changed=intake.changed, gone=intake.gone)


def leave_feedback(stage: Results, reporter: Reporter, anonymous: bool = False) -> None:
    folder, in_the_way = write_feedback(stage, anonymous)
    for path in in_the_way:
        reporter.warn(f"{path} is not arena's, so it stays. Move it and run again for a new page.")
    reporter.note(f"Each student's feedback page is in {folder}")


def _as_stored(settings: Settings, store: ResultsWriter) -> Settings:
    """The folder's own rules and limits, wherever no others are asked for."""
    if store.blank:
        return settings
    stored = store.config
    rules = settings.rules if settings.given & {"rules", "rule", "seats"} else stored.rules
    asked = {k: v for k, v in asdict(settings.limits).items() if k in settings.given}
    return replace(settings, rules=rules, limits=replace(stored.limits, **asked))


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
) -> None:
    """One run: enters every bot, plays those that lack deals, and records the grades."""
    short = [bot for bot, has in intake.graded.items() if has < (deals or 0)]
    copies = {bot: kept_copy(store.folder, bot.version, bot.entry) for bot in short}
    submissions = intake.ungraded + [replace(c, name=bot.name) for bot, c in copies.items() if c]
    entrants = {bot: _stored_log(store, bot) for bot in (*intake.graded, *intake.barred)}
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
    playing = [bot for bot in bots if bot.program]

    with open_scheduler(setup, prepared, store) as scheduler:
        with store.transaction():
            if store.blank:
                store.create(config)
            store.set_entrants(entrants)
            schedule = grading_schedule(store, _versions(playing), _versions(opponents))
            run = scheduler.add_run(schedule, deals)
        for bot in (*playing, *opponents):
            keep_copy(store.folder, bot.submission)
        scheduler.report_plan(_plan(store, intake, len(playing)), schedule, deals)
        played = scheduler.play(schedule, deals) if playing else 0
    finished = dict.fromkeys(_versions(playing), played) if played >= intake.deals else {}
    grades = compute_grades(store, finished)
    games = sum(grade.games for grade in grades)
    store.add_standings(run, games, as_placings(grades), finished=True)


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
        "Barred": [bot.name for bot in intake.barred],
    }
    rows = {"Stage": store.stage.name, "Bots": f"{playing:,} to play{graded}"}
    return {**rows, **{title: ", ".join(names) for title, names in named.items()}}


def _warnings(grades: Sequence[Grade], intake: Intake, regrade: Collection[str]) -> Iterator[str]:
    most, asked = max((grade.deals for grade in grades), default=0), set(map(name_key, regrade))
    unchanged = [bot.name for bot in intake.graded if name_key(bot.name) in asked]
    concerns = {
        "changed since they were graded, and keep their grades unless you give --regrade NAME": (
            intake.changed
        ),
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
    }
    for concern, names in concerns.items():
        if names:
            yield f"these bots {concern}: {', '.join(names)}."
