"""The opponent in a check. It runs in the referee, and tries to show the bot the whole game."""

from collections.abc import Callable
from random import Random

from arena.palace.round import Round
from arena.palace.scoring import Scoreboard


class SparringPartner:
    """A `Player`. A gentle one often picks up, so that even a weak bot reaches its last cards."""

    def __init__(self, gentle: bool, pause: Callable[[], None]) -> None:
        self._whim = 0.5 if gentle else 0.0
        self._pause = pause
        self._dice = Random(0)

    def start_round(self, state: Round, board: Scoreboard, seat: int, seed: int) -> None:
        self._dice.seed(seed)

    def choose(self, state: Round) -> int:
        self._pause()
        if state.phase == "arrange":
            return self._dice.randrange(len(state.legal))
        if self._dice.random() < self._whim:
            return len(state.legal) - 1  # the pickup or pass, where there is one
        # Every copy of the lowest rank that fits. Of moves that are no play, the first.
        lowest = state.legal[0].rank
        return sum(move.rank == lowest for move in state.legal) - 1 if lowest else 0

    def end_round(self, state: Round, board: Scoreboard) -> None:
        pass
