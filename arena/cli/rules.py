"""`arena rules`"""

from typing import Any

import click

from arena.cli import options
from arena.cli.output import say


@click.command("rules")
@options.rule_options
@click.option("--list", "listing", is_flag=True, help="List the settings despite any house rules.")
@click.option(
    "--sheet", is_flag=True, help="Print the sheet for the rules in force, whatever they are."
)
def command(listing: bool, sheet: bool, **flags: Any) -> None:
    """List the presets, settings and powers.

    With a rule flag, or with house rules in arena.toml, print that game as a sheet to hand out.
    """
    from arena.catalogue import DEFAULT_RULES, catalogue_text
    from arena.games.words import sheet_text
    from arena.settings import load_settings

    if not listing:
        settings = load_settings(flags)
        if sheet or any(flags.values()) or settings.rules != DEFAULT_RULES:
            if settings.file:
                say(f"Using {settings.file}. `arena rules --list` lists every setting.")
            click.echo(sheet_text(settings.rules.presenter().sheet()))
            return
    click.echo(catalogue_text())
