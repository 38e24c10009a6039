"""`arena gradebook`"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click


@click.command("gradebook")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--results", metavar="DIR", help="The results folder.  [default: results]")
@click.option("--stage", metavar="NAME", help="The grading round.  [default: grade]")
@click.option("--column", metavar="TEXT", help="The heading of the column to fill, or part of it.")
def command(file: Path, **flags: Any) -> None:
    """Print the CSV gradebook FILE with the marks filled in, and every other cell as it was.

    Send the output to a new file. Rows without a mark, and bots without a row, are listed on
    stderr. The scale is under [grading] in arena.toml.
    """
    from arena.cli.output import reporting, say
    from arena.settings import load_settings
    from arena.text import printable
    from arena.workflows.gradebook import fill_gradebook

    settings = load_settings(flags)
    if settings.file is None:  # the course's scale may be beside its results
        settings = replace(load_settings(flags, settings.results), bots=None)
    with reporting() as reporter:
        filled = fill_gradebook(file, settings, reporter)
    click.echo(filled.content, nl=False)
    for heading, lines in filled.notes.items():
        say("\n  ".join([f"\n{heading}:", *map(printable, lines)]))
    say(f"\n{printable(filled.summary)}")
