"""`arena gradebook`"""

from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import deliver, headed, reporting, say
from arena.text import printable


@click.command("gradebook")
@click.argument("file", type=options.PATH)
@options.path(
    "--output", "FILE", "Write here, whole or not at all. It may be FILE itself.", "stdout"
)
@options.option("--column", "TEXT", "The heading of the column to fill, or part of it.")
@options.option("--points", "N", "The maximum, for a file that does not state it.")
@options.option("--results", "DIR", "The results folder.", "results")
@options.option("--stage", "NAME", "The grading stage.", "grade")
@options.game_file_option
def command(file: Path, output: Path | None, **flags: Any) -> None:
    """Fill the marks into the CSV gradebook FILE, ready to upload.

    How each mark came about, rows without a mark and bots without a row are listed on stderr. The
    scale, the late policy and your own marks are under [grading] in arena.toml.
    """
    from arena.web.hand_ins import without_late_uploads
    from arena.workflows.event import event_settings
    from arena.workflows.gradebook import fill_gradebook

    settings = event_settings(flags, results=flags["results"] and Path(flags["results"]))
    with reporting() as reporter:
        typed = [name for name in flags if flags[name]]
        filled = fill_gradebook(file, settings, reporter, typed, without_late_uploads)
    deliver(filled.content, output)
    for heading, lines in filled.notes.items():
        say(f"\n{headed(heading, lines)}")
    say(f"\n{printable(filled.summary)}")
