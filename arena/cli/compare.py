"""`arena compare`"""

from typing import Any

import click

from arena.cli.options import (
    format_option,
    jobs_option,
    limit_options,
    margin_option,
    rule_options,
    seed_option,
)


@click.command("compare")
@click.argument("bot_a")
@click.argument("bot_b")
@margin_option
@click.option(
    "--max-games",
    metavar="N",
    type=click.IntRange(1, 10**9),
    default=20_000,
    show_default=True,
    help="Give up, undecided, after this many games.",
)
@format_option
@seed_option
@jobs_option
@rule_options
@limit_options
def command(
    bot_a: str, bot_b: str, margin: float, max_games: int, format: str, **flags: Any
) -> None:
    """Play BOT_A against BOT_B until it is known which is stronger.

    Each is a path, or the name of a shipped bot such as tactician.
    The verdict is a, b, equal (any edge is under --margin) or undecided (--max-games ran out).
    At a larger table, copies of each bot fill half the seats. Nothing is stored.
    """
    from arena.cli.output import reporting, show, show_json
    from arena.settings import load_settings
    from arena.workflows.compare import compare_bots

    with reporting() as reporter:
        result = compare_bots(bot_a, bot_b, load_settings(flags), reporter, margin, max_games)
    if format == "json":
        show_json(result.to_dict())
    else:
        show(result.text)
