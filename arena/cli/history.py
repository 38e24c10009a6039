"""`arena history`"""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import format_option, results_option, stage_option


@click.command("history")
@results_option
@stage_option
@format_option
def command(results: Path, stage: str | None, format: str) -> None:
    """Print the standings that each run left, with the version of each bot that played."""
    from arena.cli.output import show, show_json
    from arena.standings.history import history
    from arena.store import open_results

    with open_results(results, stage) as stored:
        if stage is None:
            stored.require_league()
        document = history(stored)
    if format == "json":
        show_json(document)
    else:
        show("\n\n".join(map(_in_words, document["runs"])))


def _in_words(run: dict[str, Any]) -> str:
    from tabulate import tabulate

    heading = (
        f"Run {run['run']}, {run['started']}: {run['games']:,} of {run['planned_games']:,} games"
    )
    if not run["bots"]:
        why = "an earlier release kept no standings" if run["stage"] == "league" else "cut short"
        return f"Run {run['run']}, {run['started']}: {why}."
    rows = [
        (
            bot["rank"],
            bot["name"],
            bot["version"][:12],
            _figure(bot),
            bot["entry"],
            bot["owner"],
        )
        for bot in run["bots"]
    ]
    figure = "Score" if "score" in run["bots"][0] else "Rating"
    headers = "Rank", "Bot", "Version", figure, "Entry", "Owner"
    return f"{heading}\n{tabulate(rows, headers, disable_numparse=True)}"


def _figure(bot: dict[str, Any]) -> str:
    if bot.get("score") is not None:
        return f"{bot['score']:.1%}"
    return str(bot["status"]) if bot["mu"] is None else f"{bot['mu']:.2f}"
