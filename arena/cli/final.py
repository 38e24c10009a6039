"""`arena final`"""

from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import reporting, show_as
from arena.tables import paragraph, span, table
from arena.text import plural


@click.command("final")
@click.argument("bots", type=options.PATH, required=False)
@options.option("--top", "K", "How many places to settle.", 3)
@options.margin_option
@options.option("--results", "DIR", "The league's results.", "results")
@options.game_file_option
@options.finish_option
@options.format_option
@options.jobs_option
@options.cluster_option
@options.sandbox_option
def command(bots: Path | None, margin: float, format: str, **flags: Any) -> None:
    """Settle the league's top places, with fresh deals among the bots that are still in doubt.

    BOTS is the folder that the league was played from. The rules, limits and seed are the
    league's, and its ratings do not change. The same command again goes on where it stopped.
    """
    from arena.settings import load_settings
    from arena.store.repeats import REMEDY
    from arena.workflows.final import run_final

    with reporting() as reporter:
        final = run_final(load_settings(flags, bots), margin, reporter)
    rows = [
        (
            bot.rank,
            span(bot.rank_low, bot.rank_high),
            bot.name,
            f"{bot.mu:.2f}",
            f"{bot.games:,}",
            ", ".join(bot.level_with),
        )
        for bot in final.ranking
    ]
    ranking = table(
        ("Rank", "Range", "Bot", "Rating", "Games", "Level with"), rows, left=("Bot", "Level with")
    )

    podium, games = final.ranking[: final.config.top], plural(final.games, "game")
    places = "First place is" if len(podium) == 1 else f"The top {len(podium)} are"
    if final.repeating:
        text = (
            f"{places} not settled after {games}, and new deals only repeat the same games. "
            f"{REMEDY}, to a league in a new --results folder."
        )
    elif not final.settled:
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
    show_as(format, final.to_dict(), f"{ranking}\n\n{paragraph(text)}")
