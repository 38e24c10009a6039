"""The PettingZoo environment, in which every seat is an agent."""

import operator
from random import Random
from typing import Any, SupportsIndex

from gymnasium.spaces import Dict, Space
from pettingzoo import AECEnv

from arena.errors import UsageError
from arena.palace import Rules
from arena.palace.training import spaces
from arena.palace.training.environment import RENDER_MODES, Environment
from arena.palace.training.episode import NOT_RUNNING, Episode


def deal_for_self_play(rules: Rules, seeds: Random, seed: int | None) -> Episode:
    if seed is not None:
        seed = operator.index(seed)
        seeds.seed(seed)
    episode = Episode(rules, seeds.getrandbits(63) if seed is None else seed, {})
    while not episode.actions:  # under a very low stall limit, all moves can be forced
        episode = Episode(rules, seeds.getrandbits(63), {})
    return episode


class PalaceEnv(Environment, AECEnv):  # type: ignore[misc]  # PettingZoo publishes no types
    """It checks the order of calls and the actions itself, as wrappers would halve its speed."""

    metadata = {  # noqa: RUF012
        "name": "palace_v0",
        "render_modes": RENDER_MODES,
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules, render_mode: str | None, on_illegal: str) -> None:
        super().__init__(rules, render_mode, on_illegal)
        self.possible_agents = [f"player_{seat}" for seat in range(rules.seats)]
        self.agents: list[str] = []
        self.action_spaces = {agent: spaces.action_space() for agent in self.possible_agents}
        self.observation_spaces = {
            agent: Dict(observation=spaces.observation_space(), action_mask=spaces.mask_space())
            for agent in self.possible_agents
        }
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._seeds = Random()

    def observation_space(self, agent: str) -> Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._episode = episode = deal_for_self_play(self.rules, self._seeds, seed)
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self.agent_selection = self.possible_agents[episode.state.seat]
        if self.render_mode == "human":
            self.render()

    def step(self, action: SupportsIndex | None) -> None:
        episode = self._episode
        if episode is None or not self.agents:
            raise UsageError(NOT_RUNNING)
        if not episode.actions:
            self._was_dead_step(action)
            return
        episode.act(action, self._strict)
        self.agent_selection = self.possible_agents[episode.state.seat]
        if not episode.actions:
            for agent, seat in self._seats.items():
                self.rewards[agent] = self._cumulative_rewards[agent] = episode.reward(seat)
                self.terminations[agent] = True
                self.infos[agent] = episode.outcome()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        episode, seat = self._episode or self._started(), self._seats[agent]
        return {
            "observation": spaces.observation_array(episode.observation(seat)),
            "action_mask": spaces.mask_array(episode.actions if seat == episode.state.seat else []),
        }

    def render(self) -> str | None:
        return self._draw(self.possible_agents)

    def close(self) -> None:
        """There is nothing to release."""
