"""`arena tune`"""

from typing import Any

import click

from arena.cli import options
from arena.cli.output import reporting, show_as, warn


@click.command("tune")
@click.argument("bot")
@options.option(
    "--set",
    "NAME=VALUES",
    "A list such as DEPTH=1,2,3, or a range such as GREED=0:1. Repeat it for each variable.",
    multiple=True,
)
@options.option("--against", "BOT", "The opponent.", "rank_order; in another game, random")
@options.option("--finish-in", "DURATION", "Stop after this time, at the latest.", "5m")
@options.author_options
def command(bot: str, set: tuple[str, ...], against: str | None, format: str, **flags: Any) -> None:
    """Find the values with which BOT scores most, and measure them on fresh deals.

    The bot reads each variable from its environment. A range keeps to whole numbers if its ends are
    whole and have one between them: 1:5 does, but 0:1 and 1.0:5.0 do not.

    Each bot is a path, a shipped bot's name, or a variant such as "DEPTH=3 mybot --fast".
    """
    from arena.workflows.tune import tune_bot

    with reporting() as reporter:
        tuning = tune_bot(bot, set, against, flags, reporter)
    show_as(format, tuning.to_dict(), str(tuning))
    for warning in tuning.warnings if format == "json" else ():
        warn(warning)
