"""`arena export`"""

import sys
from pathlib import Path

import click

from arena.cli.options import results_option, stage_option


@click.command("export")
@results_option
@stage_option
@click.option("--bot", metavar="NAME", help="Only this bot's games.")
@click.option("--all", "everything", is_flag=True, help="Also games of replaced or removed bots.")
def command(results: Path, stage: str | None, bot: str | None, everything: bool) -> None:
    """Write every game, with its deal and moves, as one line of JSON."""
    from arena.publish.export import export_lines
    from arena.store import open_results

    with open_results(results, stage) as stored:
        name = None if bot is None else stored.require_bot(bot, everything)
        sys.stdout.buffer.writelines(export_lines(stored, name, everything))
        sys.stdout.buffer.flush()
