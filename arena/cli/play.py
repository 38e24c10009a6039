"""`arena play`"""

from itertools import cycle, islice
from pathlib import Path
from typing import Any

import click

from arena.cli import options
from arena.cli.output import reporting, say
from arena.errors import UsageError
from arena.settings import Settings, load_settings
from arena.text import plural


@click.command("play")
@click.argument("bots", metavar="[BOT]...", nargs=-1)
@click.option("--seat", metavar="N", default=0, help="Your seat. Seat 0 leads.  [default: 0]")
@options.option("--seed", "TEXT", "Fixes the deal.", "random")
@options.rule_options
@options.limit_options
def command(bots: tuple[str, ...], seat: int, **flags: Any) -> None:
    """Play a game against bots.

    A BOT is a path, or the name of a reference bot such as random. Without one you play
    tactician, or random in another game. The table grows to seat them all, and they take more
    than one seat each if the rules need more players.
    """
    from arena.store.seeds import random_seed
    from arena.submissions import read_submission
    from arena.terminal import play_against
    from arena.workflows.setup import Setup, find_bot, shipped_bots

    paths = [find_bot(typed) for typed in bots]
    paths = paths or [shipped_bots()[load_settings(flags).rules.opponent]]
    settings = _settings_to_seat(paths, flags)
    settings.rules.require_seat(seat)
    with reporting() as reporter:
        setup = Setup(settings, [read_submission(path) for path in paths], reporter)
        ready = [(bot.entrant.name, bot.require_program()) for bot in setup.prepare()]
    # A seed in arena.toml is the tournament's, and would give the same deal every time.
    seed = settings.seed if flags["seed"] else None
    if seed is None:
        seed = random_seed()
        say(f"For this deal again, add --seed {seed}")
    play_against(list(islice(cycle(ready), settings.rules.seats - 1)), setup.conditions, seat, seed)


def _settings_to_seat(paths: list[Path], flags: dict[str, Any]) -> Settings:
    settings = load_settings(flags, named=paths)
    rules, bots = settings.rules, len(paths)
    if bots < rules.seats:
        return settings
    most = rules.seats if flags["seats"] else rules.most_seats
    if bots >= most:
        raise UsageError(
            f"{most} seats leave room for you and {plural(most - 1, 'bot')}. Name fewer bots."
        )
    return load_settings({**flags, "seats": most if rules.teams else bots + 1}, named=paths)
