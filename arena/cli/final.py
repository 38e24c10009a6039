"""`arena final`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import (
    cluster_option,
    finish_option,
    format_option,
    jobs_option,
    margin_option,
    sandbox_option,
)

if TYPE_CHECKING:
    from arena.standings.podium import Final


@click.command("final")
@click.argument("bots", type=click.Path(path_type=Path), required=False)
@click.option("--top", metavar="K", help="How many places to settle.  [default: 3]")
@margin_option
@click.option("--results", metavar="DIR", help="The league's results.  [default: results]")
@finish_option
@format_option
@jobs_option
@cluster_option
@sandbox_option
def command(bots: Path | None, margin: float, format: str, **flags: Any) -> None:
    """Settle the league's top places, with fresh deals among the bots that are still in doubt.

    BOTS is the folder that the league was played from. The rules, limits and seed are the
    league's, and its ratings do not change. The same command again goes on where it stopped.
    """
    from arena.cli.output import reporting, show, show_json
    from arena.settings import load_settings
    from arena.workflows.final import run_final

    with reporting() as reporter:
        final = run_final(load_settings(flags, bots), margin, reporter)
    if format == "json":
        show_json(final.to_dict())
    else:
        show(_in_words(final))


def _in_words(final: "Final") -> str:
    from textwrap import fill

    from tabulate import tabulate

    from arena.text import plural, printable

    rows = [
        (
            bot.rank,
            bot.rank_low if bot.rank_low == bot.rank_high else f"{bot.rank_low}-{bot.rank_high}",
            printable(bot.name),
            f"{bot.mu:.2f}",
            f"{bot.games:,}",
            printable(", ".join(bot.level_with)),
        )
        for bot in final.ranking
    ]
    headers = "Rank", "Range", "Bot", "Rating", "Games", "Level with"
    sides = "right", "right", "left", "right", "right", "left"
    table = tabulate(rows, headers, disable_numparse=True, colalign=sides)

    podium, games = final.ranking[: final.config.top], plural(final.games, "game")
    places = "First place is" if len(podium) == 1 else f"The top {len(podium)} are"
    if not final.settled:
        text = f"{places} not settled after {games}. Run the same command to go on."
    elif final.games:
        text = f"{places} settled, after {games} in the stage {final.stage}."
    else:
        text = f"{places} settled by the league's games already."
    if any(bot.level_with for bot in podium):
        text += (
            f" Bots are level if neither would take {50 + 100 * final.config.margin:g}% of the "
            "points from the other. Their order means nothing: let them share the place."
        )
    return f"{table}\n\n{fill(text, 96)}"
