"""The Gymnasium environment, in which one seat learns and bots fill the others."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.games.state import Player
from arena.games.words import seat_names
from arena.palace.rules import Rules
from arena.palace.training import spaces
from arena.palace.training.environment import RENDER_MODES, Environment
from arena.palace.training.episode import Episode
from arena.palace.training.spaces import Observation

_MOST_DEALS = 100  # in a row that end before the learner has a choice


class Opponents(Protocol):
    def for_next_game(self) -> list[Player]: ...

    def close(self) -> None: ...


class OneLearner(Environment, gymnasium.Env[Observation, SupportsIndex]):
    """The opponents, and their `names`, are in order after the learner."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules,
        open_opponents: Callable[[], Opponents],
        names: Sequence[str],
        seat: int | None,
        render_mode: str | None,
        on_illegal: str,
    ) -> None:
        super().__init__(rules, render_mode, on_illegal)
        self.observation_space = spaces.observation_space()
        self.action_space = spaces.action_space()
        self._names = ["learner", *names]
        self._fixed_seat, self._seat = seat, 0
        self._open_players = open_opponents
        self._players: Opponents | None = open_opponents()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._episode = None
        self._players = self._players or self._open_players()
        seats = self.rules.seats
        for _ in range(_MOST_DEALS):
            drawn, seat = divmod(int(self.np_random.integers(2**63)), seats)
            self._seat = seat if self._fixed_seat is None else self._fixed_seat
            bots = enumerate(self._players.for_next_game(), self._seat + 1)
            seated = {place % seats: bot for place, bot in bots}
            episode = Episode(self.rules, drawn if seed is None else seed, seated)
            if episode.actions:
                self._episode = episode
                return self._report(episode)
            seed = None
        raise ArenaError(
            f"{_MOST_DEALS} games in a row ended before the learner had a choice. "
            "Try the opponents with `arena check`, or raise stall_limit."
        )

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        episode = self._started()
        episode.act(action, self._strict)
        observation, info = self._report(episode)
        if episode.actions:
            return observation, 0.0, False, False, info
        return observation, episode.reward(self._seat), True, False, info | episode.outcome()

    def action_masks(self) -> NDArray[np.bool_]:
        """Whether each action is legal. sb3-contrib's MaskablePPO looks for this name."""
        return spaces.mask_array(self._started().actions).view(np.bool_)

    def render(self) -> str | None:
        by_seat = self._names[-self._seat :] + self._names[: -self._seat]
        return self._draw(seat_names(by_seat))

    def close(self) -> None:
        """Stops the opponents' processes. A later `reset` starts them again."""
        players, self._players, self._episode = self._players, None, None
        if players:
            players.close()

    def _report(self, episode: Episode) -> tuple[Observation, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": spaces.mask_array(episode.actions), "seat": self._seat}
        return spaces.observation_array(episode.observation(self._seat)), info
