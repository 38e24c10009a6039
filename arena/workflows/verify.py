"""Checks stored results: against the seed and the engine, and against the bots themselves."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from arena.publish.saved import check_saved_leaderboard
from arena.scheduling.spread import spread
from arena.settings import Settings
from arena.standings import compute_standings
from arena.standings.grades import check_grades
from arena.store import GRADE, open_results
from arena.store.audit import audit
from arena.workflows.progress import Reporter, Step


class Verified(NamedTuple):
    games: int
    rerun_games: int
    has_saved_leaderboard: bool
    commitment: str
    has_league: bool
    grades: int


def verify_results(
    settings: Settings, reporter: Reporter, rerun: Path | None = None, bot: str | None = None
) -> Verified:
    """Raises at the first thing that differs. With `rerun`, that folder's bots play again."""
    with open_results(settings.results, game_file=settings.game_file) as results:
        stages = [results.in_stage(stage.name) for stage in results.stages]
        step = Step(reporter, "Verifying", results.stored_games, "games")
        for stage in stages:
            for games in audit(stage, partial(spread, jobs=settings.jobs)):
                step.advance(games)
        grades = sum(check_grades(stage) for stage in stages if stage.stage.kind == GRADE)
        saved = check_saved_leaderboard(results.folder, compute_standings(results))
        played = 0
        if rerun is not None:
            from arena.workflows.rerun import rerun_games  # which brings in the referee

            played = rerun_games(results, rerun, bot, settings, reporter)
        return Verified(
            step.done, played, saved, results.config.commitment, results.has_league, grades
        )
