"""Many tables as one Gymnasium `VectorEnv`. It behaves as Gymnasium's own `SyncVectorEnv` does."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from arena.errors import UsageError
from arena.palace.training import spaces
from arena.palace.training.environment import is_strict
from arena.palace.training.episode import NOT_RUNNING, Episode
from arena.palace.training.spaces import Observation
from arena.palace.training.tables import Sights, act_at_all, all_legal_actions
from arena.text import unknown

Dealer = Callable[[int | None], Episode]  # starts one table's next game, from a seed or none
Flags = NDArray[np.bool_]
Info = dict[str, Any]


class Tables(VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    def __init__(
        self, dealers: list[Dealer], on_illegal: str, autoreset_mode: AutoresetMode | str
    ) -> None:
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = [mode.value for mode in AutoresetMode]
            raise UsageError(unknown("autoreset_mode", autoreset_mode, modes)) from None
        self.metadata = {"autoreset_mode": self.autoreset_mode, "render_modes": []}
        self.num_envs = len(dealers)
        self.single_observation_space = spaces.observation_space()
        self.single_action_space = spaces.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._dealers, self._strict = dealers, is_strict(on_illegal)
        self._everywhere = np.ones(self.num_envs, np.bool_)
        self._episodes: list[Episode] = []
        self._ended: list[int] = []  # the tables that wait for a new game

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        if isinstance(seed, int | np.integer):
            seed = range(seed, seed + self.num_envs)
        seeds = [None] * self.num_envs if seed is None else self._for_each("seed", seed)
        if options and "reset_mask" in options:
            chosen, episodes = self._for_each("reset_mask", options["reset_mask"]), self._started()
            for table in np.flatnonzero(chosen):
                episodes[table] = self._dealers[table](seeds[table])
            self._ended = [table for table in self._ended if not chosen[table]]
        else:
            self._episodes, self._ended = [], []
            self._episodes = [deal(one) for deal, one in zip(self._dealers, seeds, strict=True)]
        return self._report(Sights(self.num_envs), range(self.num_envs))

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float64], Flags, Flags, Info]:
        episodes, mode = self._started(), self.autoreset_mode
        if self._ended and mode is AutoresetMode.DISABLED:
            raise UsageError(f"Table {self._ended[0]} has ended its game. Call reset() for it.")
        sights, waiting = Sights(self.num_envs), self._ended
        ended = act_at_all(episodes, self._for_each("actions", actions), self._strict, sights)
        rewards, over = np.zeros(self.num_envs), np.zeros(self.num_envs, np.bool_)
        info: Info = {}
        for table in ended:
            episode = episodes[table]
            rewards[table], over[table] = episode.reward(episode.seat), True
            self._add_info(info, self._last_info(episode), table)
        self._ended = [] if mode is AutoresetMode.SAME_STEP else ended
        for table in ended if mode is AutoresetMode.SAME_STEP else waiting:
            episodes[table] = self._dealers[table](None)
        observations, turns = self._report(sights, ended + waiting)
        return observations, rewards, over, np.zeros(self.num_envs, np.bool_), turns | info

    def legal_actions(self) -> list[list[int]]:
        """For each table, those of the learner that is to move."""
        return all_legal_actions(self._started())

    def _report(self, sights: Sights, unwritten: Iterable[int]) -> tuple[Observation, Info]:
        for table in unwritten:
            sights.write(table, self._episodes[table])
        info = {
            "action_mask": np.frombuffer(sights.masks, np.int8).reshape(self.num_envs, -1),
            "_action_mask": self._everywhere.copy(),
            "seat": np.frombuffer(sights.seats, np.uint8).astype(int),
            "_seat": self._everywhere.copy(),
        }
        return spaces.observation_array(sights.observations).reshape(self.num_envs, -1), info

    def _last_info(self, episode: Episode) -> Info:
        rewards = [episode.reward(seat) for seat in range(episode.state.rules.seats)]
        info = episode.outcome() | {"rewards": np.array(rewards)}
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            return info
        info |= {"action_mask": spaces.mask_array([]), "seat": episode.seat}
        observation = spaces.observation_array(episode.observation(episode.seat))
        return {"final_obs": observation, "final_info": info}

    def _started(self) -> list[Episode]:
        if not self._episodes:
            raise UsageError(NOT_RUNNING)
        return self._episodes

    def _for_each(self, name: str, values: Any) -> list[Any]:
        listed = values.tolist() if hasattr(values, "tolist") else values
        if not isinstance(listed, list | tuple | range) or len(listed) != self.num_envs:
            raise UsageError(f"{name} must have one entry for each of the {self.num_envs} tables.")
        return list(listed)
