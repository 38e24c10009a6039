"""`arena check`"""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import limit_options, rule_options


@click.command("check")
@click.argument("bot", type=click.Path(path_type=Path))
@click.option(
    "--save-transcript",
    metavar="FILE",
    type=click.Path(path_type=Path, dir_okay=False, writable=True),
    help="Write the lines that the bot was sent, to pipe into it under a debugger.",
)
@click.option(
    "--game",
    metavar="GAME_ID",
    help="Send the bot what it was sent in this stored game, under the stored limits.",
)
@click.option("--results", metavar="DIR", help="The folder that holds --game.  [default: results]")
@rule_options
@limit_options
def command(bot: Path, save_transcript: Path | None, game: str | None, **flags: Any) -> None:
    """Build BOT, play it under a tournament's rules and limits, and explain its first mistake.

    BOT is a source file, a folder or an archive. The exit status is 1 if it would fault or would
    not build.
    """
    from arena.cli.checking import run_check

    if not run_check(bot, flags, game, save_transcript):
        click.get_current_context().exit(1)
