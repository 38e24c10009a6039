"""`arena submit`"""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import limit_options, rule_options


@click.command("submit")
@click.argument("source", type=click.Path(path_type=Path))
@click.option(
    "--to",
    "bots",
    metavar="BOTS",
    type=click.Path(path_type=Path),
    required=True,
    help="The tournament's folder of bots.",
)
@click.option(
    "--replace", is_flag=True, help="Take the place of a bot of that name, whoever it belongs to."
)
@rule_options
@limit_options
def command(source: Path, bots: Path, replace: bool, **flags: Any) -> None:
    """Check the bot SOURCE, and install it in the folder BOTS if it passes.

    An earlier version of the same name is kept in BOTS/_replaced. A failed check changes nothing.
    """
    from arena.cli.output import reporting, show, warn
    from arena.errors import ArenaError
    from arena.settings import load_settings
    from arena.workflows.submit import submit_bot

    with reporting() as reporter:
        settings = load_settings(flags, bots)
        bot, check, installed = submit_bot(source, bots, settings, reporter, replace=replace)
    show(check.text)
    for warning in check.warnings:
        warn(warning)
    if installed is None:
        raise ArenaError(f"Nothing was submitted, and {bots} is unchanged. Mend the bot first.")
    if not installed.changed:
        show(f"\nThis version of {bot.name} is already there, as {installed.path}.")
        return
    show(f"\nInstalled {bot.name} as {installed.path} (version {bot.version[:12]}).")
    for old in installed.replaced:
        show(f"{old.source.name}, which it replaces, is kept in {installed.kept_in}.")
        if old.author not in (None, bot.author):
            warn(f"the {old.name} that was there is by {old.author}.")
