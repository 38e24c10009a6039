"""`arena similar`"""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from textwrap import dedent
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.cli.output import reporting, show_as
from arena.tables import paragraph, table
from arena.text import plural, printable

if TYPE_CHECKING:
    from arena.classroom.similar_source import Match
    from arena.workflows.similar import Pair, Similarities

# How much is quoted, unless --bot asks for one bot's pairs in full.
_PAIRS_QUOTED, _MATCHES_QUOTED, _LINES_QUOTED = 10, 3, 8
_COLUMN = 58  # characters for each bot's side


@click.command("similar")
@click.argument("bots", type=options.PATH, required=False)
@options.option("--results", "DIR", "Where `arena grade` played.", "results")
@options.option("--stage", "NAME", "The grading round to compare.", "grade")
@options.option("--rules", "FILE", "The game's file, to leave out its code.", "from arena.toml")
@options.path("--ignore", "PATH", "Code that everybody was given. May be repeated.", multiple=True)
@options.path(
    "--also",
    "BOTS",
    "Another folder to compare with, such as last year's. May be repeated.",
    multiple=True,
)
@options.option("--bot", "NAME", "Only this bot's pairs, with all the matching lines.")
@options.count("--limit", "The most pairs to list.", 200, click.IntRange(1))
@options.format_option
@options.jobs_option
@options.sandbox_option
def command(
    bots: Path | None,
    ignore: tuple[Path, ...],
    also: tuple[Path, ...],
    bot: str | None,
    limit: int,
    format: str,
    **flags: Any,
) -> None:
    """List the pairs of bots in the folder BOTS that are much alike, for a person to read.

    It compares source code, leaving out the starters and taking in the shipped bots. After
    `arena grade` it also compares how the bots played. It never says that anybody copied.
    """
    from arena.settings import load_settings
    from arena.workflows.similar import find_similar

    settings = load_settings(flags, bots)
    if settings.file and not also:
        also = tuple(settings.file.parent / Path(folder).expanduser() for folder in settings.also)
    with reporting() as reporter:
        found = find_similar(settings, reporter, ignore, also, bot, limit)
    show_as(format, found.to_dict(), "\n\n".join(_blocks(found, in_full=bot is not None)))


def _blocks(found: "Similarities", *, in_full: bool) -> Iterator[str]:
    pairs = [pair for pair in found.pairs if not pair.is_only_simple]
    if not pairs:
        yield "No two bots are much alike."
    else:
        rows = [(*_names(p), _percent(p.source), _percent(p.play), p.note or "") for p in pairs]
        yield table(("Bot", "Like", "Source", "Play", "Note"), rows, left=("Bot", "Like", "Note"))
        yield paragraph(
            "Source: how much of the smaller bot's own code the other has too. Play: how many of "
            "their common games were the same, move for move. Neither shows who wrote what, or "
            "that anybody copied: read the code. `--bot NAME` shows all of a bot's matching lines."
        )
        if found.left_out and len(pairs) == len(found.pairs):
            yield f"{plural(found.left_out, 'more pair')} not listed: raise --limit to see them."
    for rule, names in found.simple_play.items():
        yield paragraph(
            f"These nearly always {rule}, so playing alike means little: {', '.join(names)}."
        )
    quoted = [pair for pair in pairs if pair.matches]
    for pair in quoted if in_full else quoted[:_PAIRS_QUOTED]:
        a, b = _names(pair)
        yield f"== {a} and {b}: {plural(len(pair.matches), 'matching passage')}"
        for match in pair.matches if in_full else pair.matches[:_MATCHES_QUOTED]:
            yield "\n".join(_side_by_side(match, None if in_full else _LINES_QUOTED))


def _side_by_side(match: "Match", most: int | None) -> Iterator[str]:
    from rich.cells import set_cell_size

    columns = []
    for path, first, last, text in (match.a, match.b):
        lines = dedent("\n".join(line.expandtabs(4) for line in text)).split("\n")
        numbered = [f"{n:>5}  {line}" for n, line in enumerate(lines, first) if line.strip()]
        shown = numbered[:most] + ["       ..."] * (len(numbered[:most]) < len(numbered))
        columns.append([f"{path}, lines {first}-{last}", *shown])
    for row in zip_longest(*columns, fillvalue=""):
        cells = (set_cell_size(printable(cell[: 2 * _COLUMN]), _COLUMN) for cell in row)
        yield " | ".join(cells).rstrip()


def _names(pair: "Pair") -> tuple[str, str]:
    origin = "shipped" if pair.b_is_shipped else pair.b_folder
    return printable(pair.a), printable(f"{pair.b} ({origin})" if origin else pair.b)


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"
