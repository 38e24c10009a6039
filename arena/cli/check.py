"""`arena check`"""

from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import reporting, show_as, warn
from arena.errors import UsageError


@click.command("check")
@click.argument("bot")
@click.option(
    "--log",
    is_flag=True,
    default=None,
    help="Show what the bot writes to stderr, each line beside its move.",
)
@click.option(
    "--opponent",
    metavar="BOT",
    multiple=True,
    help="A path or a shipped bot. Repeat it for a larger table.  [default: built in]",
)
@click.option("--games", metavar="N", help="Games to play.  [default: 100; fewer for a slow bot]")
@click.option("--seed", metavar="TEXT", help="Play other deals than the usual ones.")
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
@click.option(
    "--transcript",
    metavar="FILE",
    type=options.PATH,
    help="Send the bot the lines of this transcript, under the rules and clocks that it gives.",
)
@click.option("--results", metavar="DIR", help="The folder that holds --game.  [default: results]")
@options.format_option
@options.rule_options
@options.limit_options
def command(
    bot: str,
    save_transcript: Path | None,
    game: str | None,
    transcript: Path | None,
    format: str,
    **flags: Any,
) -> None:
    """Build BOT, play it under a tournament's rules and limits, and explain its first mistake.

    BOT is a source file, a folder or an archive, or a variant such as "DEPTH=3 mybot --fast". The
    exit status is 1 if it would fault or would not build.
    """
    from arena.workflows.check import check_path

    if game is None and flags["results"]:
        raise UsageError("--results only says where --game is stored. Add --game, or leave it out.")
    if game is not None and transcript is not None:
        raise UsageError("Give --game or --transcript, not both.")
    with reporting() as reporter:
        check = check_path(bot, flags, reporter, game, save_transcript, transcript)
    show_as(format, check.to_dict(), check.text)
    for warning in check.warnings:
        warn(warning)
    click.get_current_context().exit(0 if check.ok else 1)
