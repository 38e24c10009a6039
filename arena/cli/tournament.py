"""`arena tournament`"""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import limit_options, rule_options, schedule_options


@click.command("tournament")
@click.argument("bots", type=click.Path(path_type=Path), required=False)
@schedule_options
@rule_options
@limit_options
def command(bots: Path | None, **flags: Any) -> None:
    """Play the bots in the folder BOTS against each other, and rate them.

    The same command again plays only what is missing: after an interruption, with a new or
    changed bot, or with more --deals. Every flag can also stand in arena.toml.
    """
    from arena.scheduling.worker import spare_worker

    with spare_worker():
        _run(bots, flags)


def _run(bots: Path | None, flags: dict[str, Any]) -> None:
    from arena.cli.output import reporting
    from arena.publish.tables import render
    from arena.settings import load_settings
    from arena.workflows.setup import folder_bots
    from arena.workflows.tournament import run_tournament

    settings = load_settings(flags, bots)
    with reporting() as reporter:
        standings = run_tournament(settings, folder_bots(settings), reporter)
    click.echo(render(standings, "table").encode(), nl=False)
