"""The course of `arena tournament`, and what it tells the organiser along the way."""

from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path

import click

from arena import cluster
from arena.builds import Languages
from arena.cli.progress import aligned, duration, progress, say, warn
from arena.cli.venue import conditions_of, languages_of
from arena.errors import UsageError
from arena.palace.rules import describe_rules
from arena.referee.table import Conditions
from arena.settings import Settings
from arena.store import ResultsWriter, claim_results
from arena.store.seeds import GUESSABLE_BELOW
from arena.submissions import find_submissions
from arena.submissions.filetypes import is_set_aside
from arena.text import plural
from arena.tournament.batches import Runner
from arena.tournament.league import Plan, record_plan, require_enough_bots, resolve_config
from arena.tournament.pool import LocalPool
from arena.tournament.prepare import PreparedBot, prepare_all

LONG_RUN_SECONDS = 2 * 3600
NAMES_LISTED = 12


def run_tournament(settings: Settings) -> None:
    bots = _bots_folder(settings)
    languages = languages_of(settings)
    submissions = find_submissions(bots, languages.suffixes)
    if settings.cluster:
        cluster.check(settings.cluster)
    with claim_results(settings.results) as store:
        config = resolve_config(
            store, settings.rules, settings.limits, settings.sandbox, settings.seed
        )
        conditions = conditions_of(settings)
        with progress("Building", len(submissions), "bots") as bar:
            contenders = prepare_all(
                submissions, languages, conditions, settings.jobs, lambda _: bar.advance()
            )
        for contender in contenders:
            if contender.program is None:
                warn(contender.why_not())
        require_enough_bots(contenders, config.rules)
        with _runner(settings, contenders, languages, conditions) as runner:
            plan = record_plan(store, config, contenders, settings.deals, settings.lineups)
            _show_plan(plan, settings, conditions, runner.cores)
            _play(plan, runner, store)
        _conclude(store, bots)


def _bots_folder(settings: Settings) -> Path:
    if settings.bots is None:
        raise UsageError("Name the folder of bots, as in: arena tournament bots/")
    bots, results = settings.bots.resolve(), settings.results.resolve()
    if results.is_relative_to(bots) and not is_set_aside(str(results.relative_to(bots))):
        raise UsageError(
            f"The results folder {settings.results} is inside the bots folder, where it would be "
            "taken for a bot. Name another with --results."
        )
    return settings.bots


def _runner(
    settings: Settings, contenders: list[PreparedBot], languages: Languages, conditions: Conditions
) -> AbstractContextManager[Runner]:
    if settings.cluster:
        return cluster.connect(settings.cluster, contenders, languages, conditions, warn)
    programs = {c.entrant.name: c.program for c in contenders if c.program is not None}
    return nullcontext(LocalPool(programs, conditions, settings.jobs, warn))


def _show_plan(plan: Plan, settings: Settings, conditions: Conditions, cores: int) -> None:
    schedule, limits = plan.schedule, plan.config.limits
    names = list(schedule.versions)
    listed = ", ".join(names[:NAMES_LISTED]) + (", ..." if len(names) > NAMES_LISTED else "")
    shape = (
        f"{plural(len(schedule.lineups), 'lineup')} x {plural(schedule.deals, 'deal')} "
        f"x {schedule.sides} rotations"
    )
    rows = {
        "Settings": str(settings.file or "no arena.toml; flags and defaults"),
        "Bots": f"{len(names)}: {listed}",
        "Games": f"{plan.missing_games:,} to play, {plan.stored_games:,} stored ({shape})",
        "Rules": describe_rules(plan.config.rules),
        "Limits": limits.describe(),
        "Sandbox": conditions.sandbox.name,
        "Workers": f"{cores} on the cluster at {settings.cluster}" if settings.cluster else cores,
        "Results": str(settings.results),
        "Seed": f"commitment {plan.config.commitment}",
    }
    say(aligned(rows))
    if settings.seed is not None and len(settings.seed) < GUESSABLE_BELOW:
        warn(
            "a short seed can be guessed, and with it every hidden card. "
            "For grading, leave --seed out: a random one is stored with the results."
        )


def _play(plan: Plan, runner: Runner, store: ResultsWriter) -> None:
    store.begin_playing()
    warned = _warn_if_long(plan.least_seconds(runner.cores), "at least")
    try:
        with (
            progress("Playing", plan.missing_games, "games") as bar,
            closing(runner.play(plan.schedule.missing_batches(store))) as played,
        ):
            for count, batch in enumerate(played, start=1):
                store.add_batch(batch)
                bar.advance(batch.deals)
                if not warned and count >= runner.cores:  # by now the pace is known
                    warned = _warn_if_long(bar.seconds_left, "about")
    except KeyboardInterrupt:
        say("Interrupted. What was stored is safe: run the same command to finish.")
        raise


def _warn_if_long(seconds: float, qualifier: str) -> bool:
    if seconds >= LONG_RUN_SECONDS:
        warn(
            f"this will take {qualifier} {duration(seconds)}. Ctrl-C loses nothing that is "
            "stored; fewer --deals, more --jobs or a --cluster will shorten it."
        )
    return seconds >= LONG_RUN_SECONDS


def _conclude(store: ResultsWriter, bots: Path) -> None:
    # Imported only now, so that workers are forked from a small process with no threads.
    from arena.feedback.reports import write_reports
    from arena.publish.saved import save_leaderboard
    from arena.publish.tables import render
    from arena.standings import compute_standings

    standings = compute_standings(store)
    click.echo(render(standings, "table").encode(), nl=False)
    save_leaderboard(store.folder, standings)
    say(f"Each bot's private report is in {write_reports(store, bots)}")
