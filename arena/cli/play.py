"""`arena play`"""

from typing import Any

import click

from arena.cli.options import limit_options, rule_options


@click.command("play")
@click.argument("bots", metavar="BOT...", nargs=-1, required=True)
@click.option("--seat", metavar="N", default=0, help="Your seat. Seat 0 leads.  [default: 0]")
@click.option("--seed", metavar="TEXT", help="Fixes the deal.  [default: random]")
@rule_options
@limit_options
def command(bots: tuple[str, ...], seat: int, **flags: Any) -> None:
    """Play a game against bots.

    A BOT is a path, or the name of a reference bot such as tactician. The table grows to seat
    them all, and they take more than one seat each if the rules need more players.
    """
    from arena.cli.playing import run_play

    run_play(bots, seat, flags)
