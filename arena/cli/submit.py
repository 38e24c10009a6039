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
@rule_options
@limit_options
def command(source: Path, bots: Path, **flags: Any) -> None:
    """Check the bot SOURCE, and install it in the folder BOTS if it passes.

    An earlier version of the same name is kept in BOTS/_replaced. A failed check changes nothing.
    """
    from arena.cli.checking import check_bot, tell
    from arena.cli.progress import warn
    from arena.cli.venue import languages_of
    from arena.errors import ArenaError
    from arena.settings import load_settings
    from arena.submissions import read_submission
    from arena.submissions.install import frozen, install, require_destination

    require_destination(source, bots)
    settings = load_settings(flags, bots)
    languages = languages_of(settings)
    with frozen(read_submission(source), languages.suffixes) as bot:
        if not check_bot(bot, settings, languages):
            raise ArenaError(f"Nothing was submitted, and {bots} is unchanged. Mend the bot first.")
        installed = install(bot, bots, languages.suffixes)
    if not installed.changed:
        tell(f"\nThis version of {bot.name} is already there, as {installed.path}.")
        return
    tell(f"\nInstalled {bot.name} as {installed.path} (version {bot.version[:12]}).")
    for old in installed.replaced:
        tell(f"{old.source.name}, which it replaces, is kept in {installed.kept_in}.")
        if old.author not in (None, bot.author):
            warn(f"the {old.name} that was there is by {old.author}.")
