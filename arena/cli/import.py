"""`arena import`"""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import headed, reporting, show_as
from arena.tables import table
from arena.text import plural


@click.command("import")
@click.argument("export", type=options.PATH)
@options.path("--to", "BOTS", "The folder of bots.", "bots in arena.toml")
@options.option("--roster", "CSV", "A class list or gradebook: adds ids and partners.")
@options.option("--due", "TIME", "The deadline, as in '2027-03-01 23:59 Europe/Paris'.")
@options.format_option
def command(export: Path, to: Path | None, format: str, **flags: Any) -> None:
    """Make a bot in BOTS for each student or group in the download EXPORT.

    EXPORT is a zip or folder from Canvas, Moodle, Blackboard, Brightspace or Gradescope, or a
    folder of cloned repositories. Downloads may be imported again, in any order: every attempt
    is kept, and the one that counts is put in place.
    """
    from arena.submissions.owners import describe
    from arena.workflows.event import event_settings
    from arena.workflows.importing import import_download

    settings = event_settings(flags, to)
    if settings.bots is None:
        raise click.UsageError("Name the folder of bots, as in: --to bots")
    with reporting() as reporter:
        imported = import_download(export, settings.bots, settings, reporter, flags["due"])

    entries = imported.entries
    rows = [
        (
            bot.name,
            change,
            "; ".join(f"{student.name} [{student.id}]" for student in bot.students),
            (bot.submitted or "")[:16].replace("T", " "),
            ", ".join(["late"] * bot.late + ["unreadable"] * bool(bot.problem)),
        )
        for bot, _, change, *_ in entries
    ]
    lists = {
        "Replaced versions are kept in": [str(e.replaced) for e in entries if e.replaced],
        "Skipped": [f"{path}: {reason}" for path, reason in imported.skipped],
        "Imported earlier, and not in this download": [bot.name for bot in imported.absent],
        "Handed in nothing": [describe(student) for student in imported.missing or ()],
    }
    counts = Counter(entry.change for entry in entries)
    changes = "".join(f", {number:,} {change}" for change, number in counts.items())
    blocks = [
        table(("Bot", "Change", "Students", "Handed in", ""), rows),
        *(headed(title, lines) for title, lines in lists.items() if lines),
        f"{plural(len(entries), 'hand-in')} from {imported.source} in {settings.bots}{changes}.",
    ]
    show_as(format, imported.to_dict(), "\n\n".join(blocks))
