"""Plays one game in this process, for an author's script."""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.errors import UsageError
from arena.games import Ruleset
from arena.games.course import play_game
from arena.settings import load_settings
from arena.text import plural
from arena.workflows.players import Entry, Players
from arena.workflows.progress import Reporter
from arena.workflows.variants import paths_of


def play_one_game(
    entries: Sequence[Entry],
    rules: Ruleset | None,
    seed: object,
    flags: Mapping[str, Any],
    reporter: Reporter,
) -> Any:
    """One entry a seat, or one a team. Without `rules`, they come from the flags and arena.toml."""
    if not isinstance(entries, list | tuple) or not 2 <= len(entries) <= 6:
        raise UsageError('Give a list of 2 to 6 players, as in: play([choose, "tactician"]).')
    if rules is None:
        rules = load_settings(flags, named=paths_of(entries)).rules
        if len(entries) not in (rules.seats, rules.sides) and not flags.get("seats"):
            rules = load_settings({**flags, "seats": len(entries)}, named=paths_of(entries)).rules
    if len(entries) not in (rules.seats, rules.sides):
        raise UsageError(
            f"The rules have {rules.seats} seats, and there are {plural(len(entries), 'player')}. "
            "Give one for each seat, or change seats."
        )
    key = str(seed).encode()  # as in `Game`, so that both deal the same cards
    seated = [*entries] * (rules.seats // len(entries))
    with Players(seated, rules, flags, reporter) as players:
        _, ending = play_game(rules, key, players.for_next_game())
    return ending.for_scripts(key)
