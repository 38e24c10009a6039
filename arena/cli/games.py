"""`arena games`"""

import json
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.cli.output import say
from arena.errors import UsageError
from arena.records import FAULT_KINDS
from arena.text import printable

if TYPE_CHECKING:
    from arena.store import StoredGame


@click.command("games")
@options.results_option
@options.stage_option
@options.option("--bot", "NAME", "Games of this bot.")
@options.option("--opponent", "NAME", "Games that also have this bot.")
@click.option(
    "--result",
    type=click.Choice(["win", "loss", "tie"], case_sensitive=False),
    help="How --bot did: first alone, not first, or sharing first place.",
)
@click.option(
    "--fault",
    type=click.Choice(["any", *FAULT_KINDS], case_sensitive=False),
    metavar="[KIND]",
    is_flag=False,
    flag_value="any",
    help=f"Games with a fault, by --bot if that is given. Kinds: {', '.join(FAULT_KINDS)}.",
)
@click.option("--stalled", is_flag=True, help="Games with a round that stalled.")
@click.option("--all", "everything", is_flag=True, help="Also games of replaced or removed bots.")
@options.count("--limit", "List this many at most; 0 for no limit.", 50, click.IntRange(min=0))
@options.format_option
def command(results: Path, stage: str | None, limit: int, format: str, **wanted: Any) -> None:
    """List stored games: the id for `arena replay`, then each seat's bot and place."""
    from arena.store import open_results
    from arena.store.search import Search

    if wanted["result"] in ("win", "loss") and wanted["bot"] is None:
        raise UsageError(f"--result {wanted['result']} is about one bot. Name it with --bot.")
    with open_results(results, stage, glance=True) as stored:
        if stage is None:
            stored.require_league()
        for role in ("bot", "opponent"):
            if wanted[role] is not None:
                wanted[role] = stored.require_bot(wanted[role], wanted["everything"])
        if (bot := wanted["bot"]) is not None and bot == wanted["opponent"]:
            raise UsageError(f"{bot} never plays itself. Name another bot with --opponent.")
        found = Search(**wanted).games(stored)
        first, listed = islice(found, min(limit, sys.maxsize) or None), 0
        if format == "json":
            _print_json(first, found)
            return
        for game in first:
            click.echo(_line(game).encode())
            listed += 1
        if not listed:
            say("No game matches.")
        elif next(found, None):
            say(f"More than {limit:,} games match. --limit 0 lists them all.")


def _print_json(games: Iterator["StoredGame"], rest: Iterator["StoredGame"]) -> None:
    """Game by game, as there may be millions."""
    from arena.publish.export import summary

    sys.stdout.write('{"games": [')
    for number, game in enumerate(games):
        entry = json.dumps(summary(game) | {"stalled": game.record.stalled})
        sys.stdout.write(f", {entry}" if number else entry)
    click.echo(f'], "more": {json.dumps(next(rest, None) is not None)}}}')


def _line(game: "StoredGame") -> str:
    """The id, the bots in seat order with their places, and anything unusual."""
    from arena.games.words import ordinal

    seats = zip(game.bots, game.places, strict=True)
    notes = [f"{game.bots[fault.seat]}: {fault.kind}" for fault in game.faults]
    notes += ["stalled"] if game.record.stalled else []
    line = f"{game.id:<20}  {', '.join(f'{bot} {ordinal(place)}' for bot, place in seats)}"
    return printable(f"{line}  [{'; '.join(notes)}]" if notes else line)
