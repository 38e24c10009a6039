"""`arena grade`"""

from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import reporting, show_as
from arena.errors import UsageError


@click.command("grade")
@click.argument("bots", type=options.PATH, required=False)
@options.option(
    "--against",
    "BOT",
    "A baseline: a shipped bot's name, or a path. May be repeated.",
    "rank_order",
    multiple=True,
)
@options.option("--deals", "N", "Deals for each bot, each played in every seat.", 1000)
@options.option("--stage", "NAME", "A fresh set of deals, by its name.", "grade")
@options.option(
    "--regrade",
    "NAME",
    "Take this bot's new version into a stage that a later one has closed. May be repeated.",
    multiple=True,
)
@click.option(
    "--same-assignment",
    is_flag=True,
    help="Say that the hand-ins and arena.toml are still those of this stage's assignment.",
)
@click.option("--anonymous", is_flag=True, help="Tell each student their pseudonym for the site.")
@options.option("--results", "DIR", "Where games are stored.", "results")
@options.format_option
@options.finish_option
@options.event_options
def command(bots: Path | None, regrade: tuple[str, ...], format: str, **flags: Any) -> None:
    """Score every bot in the folder BOTS against baselines, all on the same deals.

    Also writes a page of feedback for each student. The same command again plays only what is
    missing, such as a late or newer hand-in, and needs none of the flags a second time. Each
    assignment needs a folder of its own: see `arena init --like`.
    """
    from arena.web.hand_ins import require_hand_ins, without_late_uploads
    from arena.workflows.event import event_settings
    from arena.workflows.grade import run_grading

    settings = event_settings(flags, bots)
    if settings.bots is None:
        raise UsageError("Name the folder of bots, as in: arena grade bots/")
    require_hand_ins(settings)
    submissions, rejected, times = without_late_uploads(settings) or (None, None, None)
    with reporting() as reporter:
        sheet = run_grading(
            settings,
            submissions,
            reporter,
            regrade,
            more_deals=flags["deals"] is not None,
            same_assignment=flags["same_assignment"],
            anonymous=flags["anonymous"],
            rejected=rejected,
            times=times,
        )
    show_as(format, sheet.to_dict(), str(sheet))
