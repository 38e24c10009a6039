"""`arena leaderboard`"""

from pathlib import Path

import click

from arena.cli import options
from arena.errors import UsageError


@click.command("leaderboard")
@options.results_option
@options.option("--stage", "NAME", "Print this grading round's grades instead.")
@options.formats(
    "table",
    "json",
    "csv",
    "markdown",
    text="csv opens in a spreadsheet; markdown pastes into a README.",
)
@options.option("--baseline", "NAME", "Add each bot's score against this bot.")
@click.option("--head-to-head", is_flag=True, help="Add the score of every pair of bots.")
def command(
    results: Path, stage: str | None, format: str, baseline: str | None, head_to_head: bool
) -> None:
    """Print the ratings of a tournament, finished or still running."""
    from arena.publish.grades import grade_sheet
    from arena.publish.tables import render
    from arena.standings import compute_standings
    from arena.standings.grades import grading_stage
    from arena.store import LEAGUE, open_results

    with open_results(results, stage) as stored:
        if stored.stage == LEAGUE:
            stored.require_league()
            standings = compute_standings(stored)
            text = render(standings, format, baseline=baseline, head_to_head=head_to_head)
        elif baseline is not None or head_to_head:
            raise UsageError("--baseline and --head-to-head are for the league. Leave out --stage.")
        else:
            text = grade_sheet(grading_stage(stored, stage)).render(format)
    click.echo(text.encode(), nl=False)  # UTF-8 in any locale, as the CSV's byte-order mark says
