"""Plays the league, or what is missing of it, and leaves its leaderboard and reports."""

from collections.abc import Sequence
from contextlib import closing

from arena import cluster
from arena.feedback.reports import write_reports
from arena.publish.saved import save_leaderboard
from arena.settings import Settings
from arena.standings import Standings, compute_standings
from arena.standings.history import keep_standings, keep_unfinished_standings
from arena.store import Entrant, ResultsWriter, claim_results
from arena.store.seeds import GUESSABLE_BELOW
from arena.submissions import Submission, require_distinct_names
from arena.text import duration, plural
from arena.tournament.batches import Runner
from arena.tournament.league import Plan, record_plan, require_enough_bots, resolve_config
from arena.workflows.progress import Reporter, Step
from arena.workflows.setup import Setup

LONG_RUN_SECONDS = 2 * 3600
NAMES_LISTED = 12
DEALS = 100


def run_tournament(
    settings: Settings, submissions: Sequence[Submission], reporter: Reporter
) -> Standings:
    require_distinct_names(submissions)
    submissions = sorted(submissions, key=lambda bot: bot.name)
    if settings.cluster:
        cluster.check(settings.cluster)
    with claim_results(settings.results) as store:
        config = resolve_config(
            store, settings.rules, settings.limits, settings.sandbox, settings.seed
        )
        setup = Setup(settings, submissions, reporter)
        bots = setup.prepare()
        for bot in bots:
            if bot.program is None:
                reporter.warn(bot.why_not())
        require_enough_bots(bots, config.rules)
        with setup.runner(bots) as runner:
            changes = {} if store.blank else _changes(store.entrants, submissions)
            keep_unfinished_standings(store)
            plan = record_plan(store, config, bots, settings.deals or DEALS, settings.lineups)
            _report_plan(plan, changes, settings, setup, runner, config.commitment, reporter)
            _play(plan, runner, store, reporter)
        standings = compute_standings(store)
        keep_standings(store, plan.run, standings)
        save_leaderboard(store.folder, standings)
        reports = write_reports(store, {bot.name: bot.source for bot in submissions})
    reporter.note(f"Each bot's private report is in {reports}")
    return standings


def _changes(before: Sequence[Entrant], now: Sequence[Submission]) -> dict[str, str]:
    old, new = ({bot.name: bot.version for bot in bots} for bots in (before, now))
    return {
        "New": ", ".join(name for name in new if name not in old),
        "Changed": ", ".join(name for name in new if old.get(name, new[name]) != new[name]),
        "Gone": ", ".join(name for name in old if name not in new),
    }


def _report_plan(
    plan: Plan,
    changes: dict[str, str],
    settings: Settings,
    setup: Setup,
    runner: Runner,
    commitment: str,
    reporter: Reporter,
) -> None:
    names = list(plan.versions)
    listed = ", ".join(names[:NAMES_LISTED]) + (", ..." if len(names) > NAMES_LISTED else "")
    shape = (
        f"{plural(len(plan.lineups), 'lineup')} x {plural(plan.run.deals, 'deal')} "
        f"x {settings.rules.sides} rotations"
    )
    where = f" on the cluster at {settings.cluster}" if settings.cluster else ""
    reporter.plan(
        {
            "Bots": f"{len(names)}: {listed}",
            **changes,
            "Games": f"{plan.missing_games:,} to play, {plan.stored_games:,} stored ({shape})",
            **setup.describe(),
            "Settings": settings.file or "no arena.toml; flags and defaults",
            "Workers": f"{runner.cores}{where}",
            "Results": settings.results,
            "Seed": f"commitment {commitment}",
        }
    )
    if settings.seed is not None and len(settings.seed) < GUESSABLE_BELOW:
        reporter.warn(
            "a short seed can be guessed, and with it every hidden card. "
            "For grading, leave --seed out: a random one is stored with the results."
        )


def _play(plan: Plan, runner: Runner, store: ResultsWriter, reporter: Reporter) -> None:
    def warn_if_long(seconds: float, qualifier: str) -> bool:
        if seconds >= LONG_RUN_SECONDS:
            reporter.warn(
                f"this will take {qualifier} {duration(seconds)}. Ctrl-C loses nothing that is "
                "stored; fewer --deals, more --jobs or a --cluster will shorten it."
            )
        return seconds >= LONG_RUN_SECONDS

    store.begin_playing()
    warned = warn_if_long(plan.least_seconds(store.config.rules, runner.cores), "at least")
    step = Step(reporter, "Playing", plan.missing_games, "games")
    try:
        with closing(runner.play(plan.missing_batches(store))) as played:
            for count, batch in enumerate(played, start=1):
                store.add_batch(batch)
                step.advance(batch.deals)
                if not warned and count >= runner.cores:  # by now the pace is known
                    warned = warn_if_long(step.seconds_left, "about")
    except KeyboardInterrupt:
        reporter.note("Interrupted. What was stored is safe: run the same command to finish.")
        raise
