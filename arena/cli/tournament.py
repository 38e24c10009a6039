"""`arena tournament`"""

from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import reporting


@click.command("tournament")
@click.argument("bots", type=options.PATH, required=False)
@options.option("--results", "DIR", "Where games are stored. Never overwritten.", "results")
@options.option("--deals", "N", "Deals for each lineup, each played in every rotation.", 100)
@options.finish_option
@options.option("--lineups", "N", "With three or more sides, sample this many lineups.", 500)
@options.event_options
def command(bots: Path | None, **flags: Any) -> None:
    """Play the bots in the folder BOTS against each other, and rate them.

    The same command again plays only what is missing: after an interruption, with a new or
    changed bot, or with more --deals. Every flag can also stand in arena.toml.
    """
    from arena.scheduling.worker import spare_worker

    with spare_worker():  # which gets ready while the rest is imported
        from arena.publish.tables import render
        from arena.settings import load_settings
        from arena.workflows.setup import folder_bots
        from arena.workflows.tournament import run_tournament

        settings = load_settings(flags, bots)
        with reporting() as reporter:
            standings = run_tournament(settings, folder_bots(settings), reporter)
        click.echo(render(standings, "table").encode(), nl=False)
