"""`arena verify`"""

from pathlib import Path

import click

from arena.cli.options import results_option


@click.command("verify")
@results_option
def command(results: Path) -> None:
    """Deal and replay every stored game again, and recompute the leaderboard.

    Names the first thing that differs, and then exits with status 1.
    """
    from arena.cli.progress import progress
    from arena.publish.saved import check_saved_leaderboard
    from arena.standings import compute_standings
    from arena.store import open_results
    from arena.store.audit import audit
    from arena.text import plural

    with open_results(results) as stored:
        total = stored.stored_games
        with progress("Verifying", total, "games") as bar:
            for games in audit(stored):
                bar.advance(games)
        saved = check_saved_leaderboard(results, compute_standings(stored))
        click.echo(f"Verified {plural(total, 'game')}: every deal, move and place is sound.")
        if saved:
            click.echo("The saved leaderboard is what those games give.")
        else:
            click.echo("There is no saved leaderboard to compare: the tournament is unfinished.")
        click.echo(f"Seed commitment: {stored.config.commitment}")
