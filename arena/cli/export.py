"""`arena export`"""

from pathlib import Path

import click

from arena.cli import options
from arena.cli.output import deliver


@click.command("export")
@options.results_option
@options.game_file_option
@options.stage_option
@options.option("--bot", "NAME", "Only this bot's games.")
@click.option("--all", "everything", is_flag=True, help="Also games of replaced or removed bots.")
@options.option("--jobs", "N", "Cores to use.", "usable cores")
@options.formats("json", "csv", text="csv is a flat table with a row for each decision.")
@options.option(
    "--output",
    "FILE",
    "Write this file, whole or not at all.",
    "stdout",
    type=click.Path(path_type=Path, readable=False),
)
def command(
    results: Path,
    rules: str | None,
    stage: str | None,
    bot: str | None,
    everything: bool,
    jobs: str | None,
    format: str,
    output: Path | None,
) -> None:
    """Write every game, with its deal and moves, as one line of JSON."""
    from arena.publish.export import decisions_csv, export_lines
    from arena.settings import load_settings, named_game_file
    from arena.store import open_results

    cores = load_settings({"jobs": jobs}).jobs
    with open_results(results, stage, named_game_file(rules)) as stored:
        name = None if bot is None else stored.require_bot(bot, everything)
        lines = decisions_csv if format == "csv" else export_lines
        deliver(lines(stored, name, everything, cores), output)
