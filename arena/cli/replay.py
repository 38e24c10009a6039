"""`arena replay`"""

import json
from pathlib import Path

import click

from arena.cli import options
from arena.cli.output import deliver, say, show
from arena.errors import UsageError


@click.command("replay")
@click.argument("game_id")
@options.results_option
@options.option("--seat", "N", "Show only what this seat could see.", type=int)
@options.option(
    "--transcript",
    "SEAT",
    "Print the exact lines that this seat's process was sent, to pipe into a bot.",
    type=int,
)
@options.format_option
def command(
    game_id: str, results: Path, seat: int | None, transcript: int | None, format: str
) -> None:
    """Tell a stored game move by move. `arena games` lists the ids. Seats count from 0."""
    if transcript is None:
        _tell(results, game_id, seat, format)
    elif format == "json":
        raise UsageError("A transcript is lines of JSON already. Leave out --format.")
    elif seat is None:
        _print_transcript(results, game_id, transcript)
    else:
        raise UsageError("--transcript names its own seat. Leave out --seat.")


def _tell(results: Path, game_id: str, seat: int | None, format: str) -> None:
    from arena.publish.export import told_game
    from arena.store import open_results
    from arena.terminal import show_game

    with open_results(results) as stored:
        rules, game = stored.config.rules, stored.game(game_id)
    viewer = None if seat is None else rules.require_seat(seat)
    if format == "json":
        show(json.dumps(told_game(rules, game, viewer)))
    else:
        show_game(rules, game, viewer)


def _print_transcript(results: Path, game_id: str, seat: int) -> None:
    from arena.store import open_results
    from arena.store.transcripts import game_transcript

    with open_results(results) as stored:
        lines = b"".join(game_transcript(stored, game_id, seat))
    if not lines:
        say(f"Seat {seat} was sent nothing: its bot had been benched.")
    deliver(lines, None)
