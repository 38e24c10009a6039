"""Plays one game in this process, for an author's script."""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.errors import UsageError
from arena.palace.game import Game, resume_game
from arena.palace.round import Round
from arena.palace.rules import Rules
from arena.palace.scoring import Scoreboard
from arena.referee.game import Player, play_game
from arena.settings import load_settings
from arena.text import plural
from arena.workflows.players import Entry, Players
from arena.workflows.progress import Reporter
from arena.workflows.variants import paths_of


def play_one_game(
    entries: Sequence[Entry],
    rules: Rules | None,
    seed: object,
    flags: Mapping[str, Any],
    reporter: Reporter,
) -> Game:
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
        watched = [_Watched(player) for player in players.for_next_game()]
        play_game(rules, key, watched)
    return resume_game(*watched[0].ending, key, [player.events_seen for player in watched])


class _Watched:
    """A `Player` that keeps what a `Game` is made of."""

    def __init__(self, player: Player) -> None:
        self._player = player

    def start_round(self, state: Round, board: Scoreboard, seat: int, seed: int) -> None:
        self.events_seen = 0
        self._player.start_round(state, board, seat, seed)

    def choose(self, state: Round) -> int:
        self.events_seen = len(state.events)
        return self._player.choose(state)

    def end_round(self, state: Round, board: Scoreboard) -> None:
        self.ending = state, board
        self._player.end_round(state, board)
