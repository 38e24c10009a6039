"""`arena replay`"""

import sys
from pathlib import Path

import click

from arena.cli.options import results_option
from arena.errors import UsageError


@click.command("replay")
@click.argument("game_id")
@results_option
@click.option("--seat", metavar="N", type=int, help="Show only what this seat could see.")
@click.option(
    "--transcript",
    metavar="SEAT",
    type=int,
    help="Print the exact lines that this seat's process was sent, to pipe into a bot.",
)
def command(game_id: str, results: Path, seat: int | None, transcript: int | None) -> None:
    """Tell a stored game move by move. `arena games` lists the ids. Seats count from 0."""
    if transcript is None:
        _tell(results, game_id, seat)
    elif seat is None:
        _print_transcript(results, game_id, transcript)
    else:
        raise UsageError("--transcript names its own seat. Leave out --seat.")


def _tell(results: Path, game_id: str, seat: int | None) -> None:
    from arena.palace.rules import require_seat
    from arena.store import open_results
    from arena.terminal.replay import show_game

    with open_results(results) as stored:
        rules, game = stored.config.rules, stored.game(game_id)
    show_game(rules, game, None if seat is None else require_seat(rules, seat))


def _print_transcript(results: Path, game_id: str, seat: int) -> None:
    from arena.cli.output import say
    from arena.store import open_results
    from arena.tournament.transcripts import game_transcript

    with open_results(results) as stored:
        lines = b"".join(game_transcript(stored, game_id, seat))
    if not lines:
        say(f"Seat {seat} was sent nothing: its bot had been benched.")
    sys.stdout.buffer.write(lines)
    sys.stdout.buffer.flush()
