"""The moments of a stored game, for the engine and for a bot."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import asdict
from itertools import islice
from typing import Any, SupportsIndex

from arena.errors import ArenaError, UsageError
from arena.games import GameState
from arena.games.course import dice_seeds
from arena.games.replay import replay
from arena.games.state import Player
from arena.referee.function import FunctionPlayer
from arena.settings import with_own_default
from arena.store import Results
from arena.store.seeds import deal_key
from arena.workflows.players import Players
from arena.workflows.variants import Bot


class Positions:
    """Of one game. Rounds and moves count from 0, as the lists of `arena export` do."""

    def __init__(self, results: Results, game_id: str) -> None:
        self._config, self._game = results.config, results.game(game_id)
        self._folder = results.folder
        self._key = deal_key(results.secret_of(self._game.lineup), self._game.deal)

    def game_before(self, round: SupportsIndex, move: SupportsIndex) -> Any:
        return self._state_before(round, move).for_scripts(self._key)

    def ask(
        self, bot: Bot, round: SupportsIndex, move: SupportsIndex, flags: Mapping[str, Any]
    ) -> Any:
        """It is sent all of the round until then. A function is called only for this move.

        `flags` are the settings for a bot that runs in the sandbox.
        """
        rules, limits = self._config.rules, self._config.limits
        state = self._state_before(round, move)

        def answer(player: Player, tell: Callable[[GameState], object]) -> Any:
            if state.choices == 1:
                return state.legal[0]
            now = self._state_before(round, move, player, tell, state.seat)
            return state.legal[player.choose(now)]

        if callable(bot):
            function = FunctionPlayer(bot, rules, limits)
            return answer(function, function.read_turn)
        flags = {**asdict(limits), "results": self._folder, **with_own_default(flags)}
        with Players([bot], rules, flags, on_fault=_refuse) as players:
            (player,) = players.for_next_game()
            return answer(player, player.choose)

    def _state_before(
        self,
        round: SupportsIndex,
        move: SupportsIndex,
        player: Player | None = None,
        tell: Callable[[GameState], object] = lambda _: None,
        seat: int = 0,
    ) -> GameState:
        """On the way there, `player` starts the round at `seat`, and `tell` gets its turns."""
        rules, game = self._config.rules, self._game
        state, index = rules.new_game(), self._index("round", round, len(game.rounds))
        record, moves = next(islice(replay(state, game.record, game.id), index, None))
        if player:
            player.start_round(state, seat, dice_seeds(self._key, index + 1, rules.seats)[seat])
        for mover, _ in islice(moves, self._index("move", move, len(record.moves))):
            if mover == seat and state.choices > 1:
                tell(state)
        next(moves)
        return state

    def _index(self, name: str, given: SupportsIndex, count: int) -> int:
        if not (hasattr(given, "__index__") and 0 <= operator.index(given) < count):
            raise UsageError(
                f"Game {self._game.id} has no {name} {given!r}. Choose from 0 to {count - 1}."
            )
        return operator.index(given)


def _refuse(why: str) -> None:
    raise ArenaError(why)
