"""`arena compare`"""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import jobs_option, limit_options, rule_options, seed_option


def _margin(_: click.Context, __: click.Parameter, typed: str) -> float:
    try:
        points = float(typed.strip().removesuffix("%"))
    except ValueError:
        points = 0
    if not 0 < points < 50:
        raise click.BadParameter(f"give points above 0 and under 50 (2 means 52%), not {typed!r}.")
    return points / 100


@click.command("compare")
@click.argument("bot_a", type=click.Path(path_type=Path))
@click.argument("bot_b", type=click.Path(path_type=Path))
@click.option(
    "--margin",
    metavar="POINTS",
    default="2",
    show_default=True,
    callback=_margin,
    help="The least edge that matters: 2 means a score of 52%.",
)
@click.option(
    "--max-games",
    metavar="N",
    type=click.IntRange(1, 10**9),
    default=20_000,
    show_default=True,
    help="Give up, undecided, after this many games.",
)
@click.option(
    "--format",
    type=click.Choice(["table", "json"], case_sensitive=False),
    default="table",
    show_default=True,
)
@seed_option
@jobs_option
@rule_options
@limit_options
def command(
    bot_a: Path, bot_b: Path, margin: float, max_games: int, format: str, **flags: Any
) -> None:
    """Play BOT_A against BOT_B until it is known which is stronger.

    The verdict is a, b, equal (any edge is under --margin) or undecided (--max-games ran out).
    At a larger table, copies of each bot fill half the seats. Nothing is stored.
    """
    from arena.cli.comparing import run_comparison
    from arena.settings import load_settings

    run_comparison(load_settings(flags), bot_a, bot_b, margin, max_games, format)
