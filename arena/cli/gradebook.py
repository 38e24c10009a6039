"""`arena gradebook`"""

from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import deliver, reporting, say
from arena.text import printable


@click.command("gradebook")
@click.argument("file", type=options.PATH)
@click.option(
    "--output",
    metavar="FILE",
    type=options.PATH,
    help="Write here, whole or not at all. It may be FILE itself.  [default: stdout]",
)
@click.option("--column", metavar="TEXT", help="The heading of the column to fill, or part of it.")
@click.option("--points", metavar="N", help="The maximum, for a file that does not state it.")
@click.option("--results", metavar="DIR", help="The results folder.  [default: results]")
@click.option("--stage", metavar="NAME", help="The grading stage.  [default: grade]")
def command(file: Path, output: Path | None, **flags: Any) -> None:
    """Fill the marks into the CSV gradebook FILE, ready to upload.

    How each mark came about, rows without a mark and bots without a row are listed on stderr. The
    scale, the late policy and your own marks are under [grading] in arena.toml.
    """
    from arena.workflows.event import event_settings
    from arena.workflows.gradebook import fill_gradebook

    settings = event_settings(flags, results=flags["results"] and Path(flags["results"]))
    with reporting() as reporter:
        filled = fill_gradebook(file, settings, reporter, [k for k in flags if flags[k]])
    deliver(filled.content, output)
    for heading, lines in filled.notes.items():
        say("\n  ".join([f"\n{heading}:", *map(printable, lines)]))
    say(f"\n{printable(filled.summary)}")
