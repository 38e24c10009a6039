"""`arena verify`"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import reporting, show
from arena.errors import UsageError
from arena.text import plural


@click.command("verify")
@options.results_option
@options.game_file_option
@options.path(
    "--rerun", "BOTS", "Also have the bots of this folder play the games that count again."
)
@options.option("--bot", "NAME", "With --rerun, play only this bot's games.")
@options.jobs_option
@options.cluster_option
@options.sandbox_option
def command(rerun: Path | None, bot: str | None, **flags: Any) -> None:
    """Deal and replay every stored game again, and recompute the leaderboard.

    Names the first thing that differs, and then exits with status 1.
    """
    from arena.settings import load_settings, named_game_file
    from arena.workflows.verify import verify_results

    if bot is not None and rerun is None:
        raise UsageError("--bot says whose games to play again. Add --rerun BOTS.")
    with reporting() as reporter:
        game_file = named_game_file(flags["rules"])
        settings = replace(load_settings(flags, rerun), game_file=game_file)
        verified = verify_results(settings, reporter, rerun, bot)
    show(f"Verified {plural(verified.games, 'game')}: every deal, move and place is sound.")
    if rerun is not None:
        show(f"The bots played {plural(verified.rerun_games, 'game')} again, with the same moves.")
    if verified.has_saved_leaderboard:
        show("The saved leaderboard is what those games give.")
    elif verified.has_league:
        show("There is no saved leaderboard to compare: the tournament is unfinished.")
    if verified.grades:
        show(f"Every recorded score ({verified.grades:,} of them) is what those games give.")
    show(f"Seed commitment: {verified.commitment}")
