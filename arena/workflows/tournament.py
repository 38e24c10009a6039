"""Plays the league, or what is missing of it, and leaves its leaderboard and reports."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from arena.feedback.reports import Reports
from arena.publish.saved import save_leaderboard
from arena.scheduling.backlog import Backlog
from arena.scheduling.league import league_schedule, playing_bots, require_enough_bots
from arena.settings import Settings
from arena.standings import Standings
from arena.standings.history import keep_standings, keep_unfinished_standings
from arena.standings.leaderboard import rate_lineups
from arena.store import Entrant, ResultsWriter, Run
from arena.store.repeats import MOSTLY_REPEATS, REMEDY
from arena.store.schema import REPORTS_FOLDER
from arena.submissions import Submission, require_distinct_names
from arena.text import listed
from arena.workflows.progress import Reporter
from arena.workflows.setup import Setup, as_entered, claim_for_play, config_for
from arena.workflows.stage import open_stage

NAMES_LISTED = 12
DEALS = 100


def run_tournament(
    settings: Settings, submissions: Sequence[Submission], reporter: Reporter
) -> Standings:
    require_distinct_names(submissions)
    submissions = sorted(submissions, key=lambda bot: bot.name)
    with claim_for_play(settings, submissions) as store:
        config = config_for(settings, store)
        submissions = as_entered(submissions, store)
        setup = Setup(settings, submissions, reporter)
        bots = setup.prepare()
        for bot in bots:
            if not bot.can_play:
                reporter.warn(bot.why_not())
        require_enough_bots(store, bots, config.rules)
        with open_stage(setup, bots) as stage:
            changes = {} if store.blank else _changes(store.entrants, submissions)
            keep_unfinished_standings(store)
            deals = settings.deals if settings.finish_in else settings.deals or DEALS
            with store.transaction():
                if store.blank:
                    store.create(config)
                backlog = Backlog(league_schedule(store, bots, settings.lineups), store)
                run = stage.add_run(backlog, deals)
            barred = [ruling.name for ruling in store.barred().values()]
            names = [bot.entrant.name for bot in playing_bots(store, bots)]
            rows = {
                "Bots": f"{len(names)}: {listed(names, NAMES_LISTED)}",
                **changes,
                "Barred": ", ".join(barred),
            }
            stage.report_plan(rows, backlog, deals)
            stage.play(backlog, deals)
        standings = conclude(store, run, {bot.name: bot.source for bot in submissions}, reporter)
    if standings.worth < MOSTLY_REPEATS * standings.games:
        reporter.warn(f"the bots keep repeating their games. {REMEDY}, and a new --results folder.")
    return standings


def conclude(
    store: ResultsWriter, run: Run | None, sources: Mapping[str, Path], reporter: Reporter
) -> Standings:
    """Rates the league, and leaves its standings, leaderboard files and reports."""
    reports = Reports(store)
    lineups = reports.noting(store.lineup_tallies())
    standings = rate_lineups(store.entrants, lineups, store.planned_games)
    if run:
        keep_standings(store, run, standings)
    spared = save_leaderboard(store.folder, standings) + reports.write(sources)
    for path in spared:
        reporter.warn(
            f"{path} is left as it is, since somebody else wrote or edited it. "
            "To get arena's, move it away and run again."
        )
    reporter.note(f"Each bot's private report is in {store.folder / REPORTS_FOLDER}")
    return standings


def _changes(before: Sequence[Entrant], now: Sequence[Submission]) -> dict[str, str]:
    old, new = ({bot.name: bot.version for bot in bots} for bots in (before, now))
    return {
        "New": ", ".join(name for name in new if name not in old),
        "Changed": ", ".join(name for name in new if old.get(name, new[name]) != new[name]),
        "Gone": ", ".join(name for name in old if name not in new),
    }
