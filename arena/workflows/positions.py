"""The moments of a stored game, for the engine and for a `choose` function."""

import operator
from collections.abc import Iterator
from itertools import islice
from typing import SupportsIndex

from arena.bot.protocol import Choose
from arena.errors import UsageError
from arena.palace.deal import dice_seeds
from arena.palace.game import Game, resume_game
from arena.palace.moves import Move
from arena.palace.round import Round
from arena.records import RoundReplay, replay
from arena.store import Results
from arena.store.seeds import deal_key
from arena.workflows.players import FunctionPlayer


class Positions:
    """Of one game. Rounds and moves count from 0, as the lists of `arena export` do."""

    def __init__(self, results: Results, game_id: str) -> None:
        self._config, self._game = results.config, results.game(game_id)
        self._key = deal_key(results.secret_of(self._game.lineup), self._game.deal)

    def game_before(self, round: SupportsIndex, move: SupportsIndex) -> Game:
        played, seen = self._round(round), [0] * self._config.rules.seats
        for state in self._choices_before(played, move):
            seen[state.seat] = len(state.events)
        return resume_game(played.state, played.board, self._key, seen)

    def ask(self, choose: Choose, round: SupportsIndex, move: SupportsIndex) -> Move:
        """`choose` is called once, by a bot that has been sent all of the round until then."""
        game, played = self.game_before(round, move), self._round(round)
        if len(game.legal) == 1:
            return game.legal[0]
        rules, seat = self._config.rules, game.seat
        player = FunctionPlayer(choose, rules, self._config.limits)
        seed = dice_seeds(self._key, played.board.round_number, rules.seats)[seat]
        player.start_round(played.state, played.board, seat, seed)
        for state in self._choices_before(played, move):
            if state.seat == seat:
                player.read_turn(state)
        return game.legal[player.choose(played.state)]

    def _round(self, number: SupportsIndex) -> RoundReplay:
        index = self._index("round", number, len(self._game.rounds))
        rounds = replay(self._config.rules, self._game.record, self._game.id)
        return next(islice(rounds, index, None))

    def _choices_before(self, played: RoundReplay, move: SupportsIndex) -> Iterator[Round]:
        """The round at each earlier decision that was not forced. It is left just before `move`."""
        for _ in islice(played.moves, self._index("move", move, len(played.record.moves))):
            if len(played.state.legal) > 1:
                yield played.state
        next(played.moves)

    def _index(self, name: str, given: SupportsIndex, count: int) -> int:
        if not (hasattr(given, "__index__") and 0 <= operator.index(given) < count):
            raise UsageError(
                f"Game {self._game.id} has no {name} {given!r}. Choose from 0 to {count - 1}."
            )
        return operator.index(given)
