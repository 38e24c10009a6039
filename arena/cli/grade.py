"""`arena grade`"""

from pathlib import Path
from typing import Any

import click

from arena.cli import options


@click.command("grade")
@click.argument("bots", type=click.Path(path_type=Path), required=False)
@click.option(
    "--against",
    metavar="BOT",
    multiple=True,
    help="A baseline: a shipped bot's name, or a path. May be repeated.  [default: rank_order]",
)
@click.option(
    "--deals", metavar="N", help="Deals for each bot, each played in every seat.  [default: 1000]"
)
@click.option(
    "--stage", metavar="NAME", help="The grading round. Each has its own deals.  [default: grade]"
)
@click.option(
    "--regrade",
    metavar="NAME",
    multiple=True,
    help="Grade this bot's new version. The old result is kept too. May be repeated.",
)
@click.option("--anonymous", is_flag=True, help="Tell each student their pseudonym for the site.")
@click.option("--results", metavar="DIR", help="Where games are stored.  [default: results]")
@options.format_option
@options.finish_option
@options.seed_option
@options.jobs_option
@options.cluster_option
@options.rule_options
@options.limit_options
def command(
    bots: Path | None, regrade: tuple[str, ...], anonymous: bool, format: str, **flags: Any
) -> None:
    """Score every bot in the folder BOTS against baselines, all on the same deals.

    Also writes a page of feedback for each student. The same command again plays only what is
    missing, such as a late hand-in, and needs none of the flags a second time. A graded bot that
    has changed keeps its grade until you name it with --regrade.
    """
    from arena.cli.output import reporting, show, show_json
    from arena.errors import UsageError
    from arena.settings import load_settings
    from arena.workflows.grade import run_grading
    from arena.workflows.setup import folder_bots

    settings = load_settings(flags, bots)
    if settings.bots is None:
        raise UsageError("Name the folder of bots, as in: arena grade bots/")
    with reporting() as reporter:
        sheet = run_grading(
            settings,
            folder_bots(settings),
            reporter,
            regrade,
            more_deals=flags["deals"] is not None,
            anonymous=anonymous,
        )
    if format == "json":
        show_json(sheet.to_dict())
    else:
        show(str(sheet))
