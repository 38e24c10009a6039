"""The bot's half of the protocol."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from random import Random
from typing import Any, SupportsIndex, TextIO

from arena.bot.clock import Clock
from arena.bot.memory import Memory
from arena.palace import Game, Rules
from arena.palace.view import plain

Choice = SupportsIndex | Mapping[str, Any]


class Turn(dict[str, Any]):
    """A `turn` message, which also knows what the earlier messages said."""

    __slots__ = ("_clock", "_memory", "rng")

    def __init__(
        self, message: Mapping[str, Any], memory: Memory, rng: Random, clock: Clock | None = None
    ) -> None:
        super().__init__(message)
        self._clock = clock or Clock()
        self._memory = memory
        self.rng = rng  # seeded by the round's `start`, so that games repeat

    @property
    def rules(self) -> Rules:
        return self._memory.rules

    @property
    def move_time(self) -> float:
        return self._clock.move_time

    @property
    def game_time(self) -> float | None:
        """Seconds for all the moves of one round, or None if there is no such limit."""
        return self._clock.game_time

    def game_time_left(self) -> float | None:
        """What is left of `game_time` at this moment, by the bot's own clock."""
        return self._clock.game_time_left()

    def guess(self) -> Game:
        """A game at this decision, with the hidden cards guessed anew on each call."""
        return self._memory.guess(self.rng)


def run(choose: Callable[[Turn], Choice]) -> None:
    """Play until the input ends. `choose` returns one of `turn["legal"]`, or its index.

    From here on, whatever the program prints goes to stderr.
    """
    memory, rng, clock = Memory(), Random(0), Clock()
    with _take_stdout() as answers:
        for line in filter(bytes.strip, sys.stdin.buffer):
            message = json.loads(line)
            clock.observe(message)
            memory.observe(message)
            if message["type"] == "start":
                rng.seed(message["seed"])
            if "id" in message:
                answer = {"id": message["id"]}
                if message["type"] == "turn":
                    legal = message["legal"][:]  # `choose` may well sort its own
                    answer["move"] = _index(choose(Turn(message, memory, rng, clock)), legal)
                print(json.dumps(answer), file=answers, flush=True)
                clock.end_move()


def _take_stdout() -> TextIO:
    """Moves the descriptor itself, to catch C libraries and child processes too."""
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.stdout.flush()  # only now, so that what is still buffered goes to stderr
    sys.stdout = sys.stderr
    return answers


def _index(choice: Choice, legal: list[dict[str, Any]]) -> int:
    if isinstance(choice, Mapping):
        if plain(choice) in legal:
            return legal.index(plain(choice))
    elif hasattr(choice, "__index__") and not isinstance(choice, bool):
        index = choice.__index__()
        if 0 <= index < len(legal):
            return index
    raise ValueError(
        f'choose returned {choice!r}. Return one of turn["legal"], '
        f"or an index from 0 to {len(legal) - 1}."
    )
