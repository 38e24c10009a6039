"""The moments of a stored game, for the engine and for a `choose` function."""

import operator
from itertools import islice
from typing import Any, SupportsIndex

from arena.bot.protocol import Choose
from arena.errors import UsageError
from arena.games import GameState
from arena.games.course import dice_seeds, replay
from arena.store import Results
from arena.store.seeds import deal_key
from arena.workflows.players import FunctionPlayer


class Positions:
    """Of one game. Rounds and moves count from 0, as the lists of `arena export` do."""

    def __init__(self, results: Results, game_id: str) -> None:
        self._config, self._game = results.config, results.game(game_id)
        self._key = deal_key(results.secret_of(self._game.lineup), self._game.deal)

    def game_before(self, round: SupportsIndex, move: SupportsIndex) -> Any:
        return self._state_before(round, move).for_scripts(self._key)

    def ask(self, choose: Choose, round: SupportsIndex, move: SupportsIndex) -> Any:
        """`choose` is called once, by a bot that has been sent all of the round until then."""
        state = self._state_before(round, move)
        if len(state.legal) == 1:
            return state.legal[0]
        player = FunctionPlayer(choose, self._config.rules, self._config.limits)
        return state.legal[player.choose(self._state_before(round, move, player, state.seat))]

    def _state_before(
        self,
        round: SupportsIndex,
        move: SupportsIndex,
        player: FunctionPlayer | None = None,
        seat: int = 0,
    ) -> GameState:
        """On the way there, `player` is sent what `seat` was."""
        rules, game = self._config.rules, self._game
        state, index = rules.new_game(), self._index("round", round, len(game.rounds))
        record, moves = next(islice(replay(state, game.record, game.id), index, None))
        if player:
            player.start_round(state, seat, dice_seeds(self._key, index + 1, rules.seats)[seat])
        for mover, _ in islice(moves, self._index("move", move, len(record.moves))):
            if player and mover == seat and len(state.legal) > 1:
                player.read_turn(state)
        next(moves)
        return state

    def _index(self, name: str, given: SupportsIndex, count: int) -> int:
        if not (hasattr(given, "__index__") and 0 <= operator.index(given) < count):
            raise UsageError(
                f"Game {self._game.id} has no {name} {given!r}. Choose from 0 to {count - 1}."
            )
        return operator.index(given)
