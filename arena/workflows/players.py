"""Players for games in this process: `choose` functions, shipped bots and submissions.

Functions and the shipped Python bots run right here. All others run in the sandbox.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from arena.builds import Program, is_intact
from arena.cache import cache_folder
from arena.errors import UsageError
from arena.feedback.diagnose import explain
from arena.games import GameState, Ruleset
from arena.games.course import play_game
from arena.games.state import Player
from arena.records import UsageTotals
from arena.referee.faults import classify
from arena.referee.function import FunctionPlayer
from arena.referee.process import LimitMonitor
from arena.referee.shipped import SHIPPED_IN_PYTHON, ShippedPlayer
from arena.referee.table import BotPlayer
from arena.reference_bots import PALACE_ONLY, PLAY_ANY_GAME
from arena.scheduling.batches import BATCH_DEALS
from arena.settings import load_settings
from arena.submissions import Submission
from arena.text import name_key, plural
from arena.workflows.progress import Reporter
from arena.workflows.setup import Setup
from arena.workflows.variants import Bot, paths_of, read_bot


class Players(ExitStack):
    """One player for each entry, good for any number of games. Close it, or use it in a `with`.

    `flags` are the settings for those that run in the sandbox. Their faults go to `on_fault`, or
    else to the `reporter`.
    """

    def __init__(
        self,
        entries: Sequence[Bot],
        rules: Ruleset,
        flags: Mapping[str, Any] | None = None,
        reporter: Reporter | None = None,
        on_fault: Callable[[str], None] | None = None,
    ) -> None:
        super().__init__()
        settings = load_settings(flags or {}, named=paths_of(entries)).under(rules)
        self._confined: list[_ConfinedPlayer] = []
        self._players: list[Player] = []
        monitor = LimitMonitor(settings.limits)
        for entry in entries:
            if callable(entry):
                self._players.append(FunctionPlayer(entry, rules, settings.limits))
            elif _is_bare_name(entry) and (name := name_key(str(entry))) in SHIPPED_IN_PYTHON:
                if rules.generic and name not in PLAY_ANY_GAME:
                    raise UsageError(f"{name} cannot play. {PALACE_ONLY}")
                self._players.append(ShippedPlayer(name, rules, settings.limits))
            else:
                bot = read_bot(entry)
                setup = Setup(settings, [bot], reporter or Reporter())
                tell = on_fault or setup.reporter.warn
                self._confined.append(_ConfinedPlayer(os.fspath(entry), bot, setup, monitor, tell))
                self._players.append(self._confined[-1])
                self.callback(self._confined[-1].leave)

    def for_next_game(self) -> list[Player]:
        """In the order of the entries. The game before may have been left unfinished."""
        for player in self._confined:
            player.get_ready()
        return self._players[:]


def play_one_game(
    entries: Sequence[Bot],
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


def _is_bare_name(entry: object) -> bool:
    return isinstance(entry, str) and not os.path.exists(entry)


class _ConfinedPlayer:
    def __init__(
        self,
        label: str,
        bot: Submission,
        setup: Setup,
        monitor: LimitMonitor,
        on_fault: Callable[[str], None],
    ) -> None:
        self._label, self._setup, self._on_fault = label, setup, on_fault
        self._program = _program(label, bot, setup)
        self._player = BotPlayer(self._program, setup.conditions, monitor, UsageTotals())
        self._games, self._in_a_game = 0, False

    def get_ready(self) -> None:
        # A process hears the end of each game, and never lives longer than in a tournament.
        if self._in_a_game or self._games == BATCH_DEALS:
            self.leave()
        self._games += 1
        self._player.get_ready()

    def leave(self) -> None:
        gracefully, self._games, self._in_a_game = not self._in_a_game, 0, False
        self._player.leave(gracefully)

    def start_round(self, state: GameState, seat: int, seed: int) -> None:
        self._in_a_game = True
        self._player.start_round(state, seat, seed)

    def choose(self, state: GameState) -> int:
        move = self._player.choose(state)
        if fault := self._player.forfeit:
            why = explain(fault, self._setup.conditions.limits, self._program.without_paths)
            self._on_fault(f"{self._label} faulted ({classify(fault)[0]}): {why}")
        return move

    def end_round(self, state: GameState) -> None:
        self._in_a_game = not state.places
        self._player.end_round(state)


_programs: dict[str, Program] = {}


def _program(label: str, bot: Submission, setup: Setup) -> Program:
    """Remembered, since finding out again that a bot starts would cost more than a game."""
    key = repr((bot, setup.settings.languages, setup.conditions.sandbox.name, cache_folder()))
    if key not in _programs or not is_intact(_programs[key]):
        _programs[key] = setup.prepare()[0].require_program(label)
    return _programs[key]
