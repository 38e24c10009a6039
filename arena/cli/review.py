"""`arena review`"""

from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import reporting, show_as


@click.command("review")
@click.argument("bot")
@options.option("--against", "BOT", "The opponent.", "rank_order; in another game, random")
@options.option("--coach", "BOT", "A stronger bot.", "the strongest shipped bot that can run")
@options.option("--deals", "N", "Fresh deals to measure on.", "400, or what fits in a minute")
@options.finish_option
@options.option(
    "--output",
    "PAGE.html",
    "Also write one page, with the positions in the viewer.",
    type=click.Path(path_type=Path, dir_okay=False, writable=True),
)
@options.author_options
def command(
    bot: str, against: str | None, coach: str | None, output: Path | None, format: str, **flags: Any
) -> None:
    """Find out why BOT loses.

    A coach takes over one kind of its decisions at a time, on the same deals. The kinds that gain
    points are listed, each with real positions and the coach's move beside the bot's.

    Each bot is a path, a shipped bot's name, or a variant such as "DEPTH=3 mybot --fast".
    """
    from arena.workflows.review import review_path

    with reporting() as reporter:
        review = review_path(bot, against, coach, flags, reporter, output)
    show_as(format, review.to_dict(), str(review))
