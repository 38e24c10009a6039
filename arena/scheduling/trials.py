"""Bots that each play the same deals, seats and dice against one opponent.

Luck then falls on all of them alike, so the difference of two scores needs far fewer games than
either score does. Two bots that choose alike differ by exactly nothing.
"""

from collections.abc import Generator, Iterable
from contextlib import closing
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.scheduling.batches import Batch, Runner, Watcher, play_in_order
from arena.store import Lineup, StoredBatch


class Trial(NamedTuple):
    """One bot's games on a span of deals. It is the first of its lineup."""

    batches: list[StoredBatch]  # by rotation

    @property
    def bot(self) -> str:
        return self.batches[0].lineup.bots[0]

    def game_scores(self) -> NDArray[np.float64]:
        """Rotation x deal. Over the opponent's copies: 1 for finishing ahead, half for a tie."""
        sides = len(self.batches)
        places = np.array([np.frombuffer(b.places, np.int8) for b in self.batches])
        places = places.reshape(sides, -1, sides)
        return np.asarray((np.sign(places[..., 1:] - places[..., :1]).mean(axis=2) + 1) / 2)

    def scores(self) -> NDArray[np.float64]:
        """By deal."""
        return np.asarray(self.game_scores().mean(axis=0))


def play_trials(
    runner: Runner,
    wanted: Iterable[tuple[str, range]],
    opponent: str,
    sides: int,
    secret: bytes,
    watch: Watcher = lambda _: None,
) -> Generator[Trial, None, None]:
    """`wanted` are bots, by the names that the runner knows, each with the deals of one batch.

    They are taken no faster than they are played, and come back in the same order.
    """
    batches = (
        Batch(Lineup("", (bot, *[opponent] * (sides - 1)), ("",) * sides), secret, rotation, deals)
        for bot, deals in wanted
        for rotation in range(sides)
    )
    with closing(play_in_order(runner, batches, watch)) as played:
        while rotations := list(islice(played, sides)):
            yield Trial(rotations)
