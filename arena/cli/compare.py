"""`arena compare`"""

from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import reporting, show_as


@click.command("compare")
@click.argument("bot_a")
@click.argument("opponents", metavar="BOT_B...", nargs=-1, required=True)
@options.option("--against", "BOT", "Play this bot instead of each other, both on the same deals.")
@options.margin_option
@options.count(
    "--max-games", "Stop after this many games, at the latest.", 20_000, click.IntRange(1, 10**9)
)
@click.option(
    "--keep",
    "--results",
    "keep",
    metavar="DIR",
    type=options.PATH,
    help="Store the games in this results folder, for games, replay and publish.",
)
@options.author_options
def command(
    bot_a: str,
    opponents: tuple[str, ...],
    against: str | None,
    margin: float,
    max_games: int,
    keep: Path | None,
    format: str,
    **flags: Any,
) -> None:
    """Play BOT_A against each BOT_B until it is known which is stronger.

    Each is a path, or the name of a shipped bot such as tactician. To try a variant, add
    variables or arguments, all in one pair of quotes: "DEPTH=3 mybot --fast".

    The verdict is a, b, equal (any edge is under --margin) or undecided (too few --max-games).
    At a larger table, copies of each bot fill half the seats.

    With --against, the verdict says which of them scores more against that bot, whose copies fill
    all the other seats. This flag is never taken from arena.toml.
    """
    from arena.settings import load_settings
    from arena.workflows.compare import compare_bots
    from arena.workflows.variants import paths_of

    with reporting() as reporter:
        third = [] if against is None else [against]
        settings = load_settings(flags, named=paths_of([bot_a, *opponents, *third]))
        every = compare_bots(bot_a, opponents, settings, reporter, margin, max_games, keep, against)
    result = every if len(opponents) > 1 else every.comparisons[0]
    show_as(format, result.to_dict(), str(result))
