"""`arena history`"""

from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import show_as
from arena.tables import table


@click.command("history")
@options.results_option
@options.stage_option
@options.format_option
def command(results: Path, stage: str | None, format: str) -> None:
    """Print the standings that each run left, with the version of each bot that played."""
    from arena.standings.history import history
    from arena.store import open_results

    with open_results(results, stage, glance=True) as stored:
        if stage is None:
            stored.require_league()
        document = history(stored)
    show_as(format, document, "\n\n".join(map(_in_words, document["runs"])))


def _in_words(run: dict[str, Any]) -> str:
    heading = f"Run {run['run']}, {run['started']}"
    if not run["bots"]:
        why = "an earlier release kept no standings" if run["stage"] == "league" else "cut short"
        return f"{heading}: {why}."
    rows = [
        (bot["rank"], bot["name"], bot["version"][:12], _figure(bot), bot["entry"], bot["owner"])
        for bot in run["bots"]
    ]
    figure = "Score" if "score" in run["bots"][0] else "Rating"
    headers = "Rank", "Bot", "Version", figure, "Entry", "Owner"
    return f"{heading}: {run['games']:,} of {run['planned_games']:,} games\n{table(headers, rows)}"


def _figure(bot: dict[str, Any]) -> str:
    if bot.get("score") is not None:
        return f"{bot['score']:.1%}"
    return str(bot["status"]) if bot["mu"] is None else f"{bot['mu']:.2f}"
