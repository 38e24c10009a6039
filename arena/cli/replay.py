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
@options.game_file_option
@options.option("--seat", "N", "Show only what this seat could see.", type=int)
@options.option(
    "--transcript",
    "SEAT",
    "Print the exact lines that this seat's process was sent, to pipe into a bot.",
    type=int,
)
@options.format_option
def command(
    game_id: str,
    results: Path,
    rules: str | None,
    seat: int | None,
    transcript: int | None,
    format: str,
) -> None:
    """Tell a stored game move by move. `arena games` lists the ids. Seats count from 0."""
    from arena.publish.export import told_game
    from arena.settings import named_game_file
    from arena.store import open_results
    from arena.store.transcripts import game_transcript

    if transcript is not None and format == "json":
        raise UsageError("A transcript is lines of JSON already. Leave out --format.")
    if transcript is not None and seat is not None:
        raise UsageError("--transcript names its own seat. Leave out --seat.")
    with open_results(results, None, named_game_file(rules), glance=True) as stored:
        if transcript is not None:
            lines = b"".join(game_transcript(stored, game_id, transcript))
            if not lines:
                say(f"Seat {transcript} was sent nothing: its bot had been benched.")
            deliver(lines, None)
            return
        ruleset, game = stored.config.rules, stored.game(game_id)
    viewer = None if seat is None else ruleset.require_seat(seat)
    if format == "json":
        show(json.dumps(told_game(ruleset, game, viewer)))
    else:
        from arena.terminal import show_game  # which takes long to load

        show_game(ruleset, game, viewer)
