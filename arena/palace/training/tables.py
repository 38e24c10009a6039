"""Many episodes that move together. These loops are compiled, and so know nothing of NumPy."""

from typing import Any

from arena.palace.actions import ACTION_COUNT
from arena.palace.native import i64
from arena.palace.observation import OBSERVATION_SIZE
from arena.palace.training.episode import Episode


class Sights:
    """The observations, masks and seats of the learners that are to move, table after table."""

    def __init__(self, tables: int) -> None:
        self.observations = bytearray(tables * OBSERVATION_SIZE)
        self.masks = bytearray(tables * ACTION_COUNT)
        self.seats = bytearray(tables)

    def write(self, table: i64, episode: Episode) -> None:
        """Only once for each table, as it writes over zeros."""
        episode.write_observation(episode.seat, self.observations, table * OBSERVATION_SIZE)
        masks, start = self.masks, table * ACTION_COUNT
        for action in episode.actions:
            masks[start + action] = 1
        self.seats[table] = episode.seat


def act_at_all(
    episodes: list[Episode], actions: list[Any], strict: bool, sights: Sights
) -> list[int]:
    """Returns the tables whose games this ended, and writes the sights of those that go on.

    A game that was over already is left alone. If any action is refused, no table moves.
    """
    indexes = [
        episode.index_of(actions[table], strict) if episode.actions else 0
        for table, episode in enumerate(episodes)
    ]
    ended = []
    for table, episode in enumerate(episodes):
        if episode.actions:
            episode.apply(indexes[table])
            episode.forget_events()
            if episode.actions:
                sights.write(table, episode)  # now, while the game is in the processor's cache
            else:
                ended.append(table)
    return ended


def all_legal_actions(episodes: list[Episode]) -> list[list[int]]:
    return [episode.actions.copy() for episode in episodes]
