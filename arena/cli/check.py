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
@options.option(
    "--opponent",
    "BOT",
    "A path or a shipped bot. Repeat it for a larger table.",
    "built in",
    multiple=True,
)
@options.option("--games", "N", "Games to play.", "100; fewer for a slow bot")
@options.option("--seed", "TEXT", "Play other deals than the usual ones.")
@options.option(
    "--save-transcript",
    "FILE",
    "Write the lines that the bot was sent, to pipe into it under a debugger.",
    type=click.Path(path_type=Path, dir_okay=False, writable=True),
)
@options.option(
    "--game",
    "GAME_ID",
    "Send the bot what it was sent in this stored game, under the stored limits.",
)
@options.path(
    "--transcript",
    "FILE",
    "Send the bot the lines of this transcript, under the rules and clocks that it gives.",
)
@options.option("--results", "DIR", "The folder that holds --game.", "results")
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
