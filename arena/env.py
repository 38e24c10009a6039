"""Palace for reinforcement learning, in PettingZoo's form and Gymnasium's. See docs/training.md.

The names in `__all__` are public and stay. What needs neither arena's settings nor its sandbox
is in `arena/palace/training/`.
"""

import os
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from random import Random
from typing import Any, SupportsIndex

if not (find_spec("gymnasium") and find_spec("pettingzoo")):
    raise ModuleNotFoundError(
        "arena.env needs PettingZoo and Gymnasium. Install arena with its train extra: "
        "in arena's own folder, pip install '.[train]'."
    )

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from arena.errors import ArenaError, UsageError
from arena.games.words import seat_names
from arena.palace import Rules
from arena.palace.adapter.ruleset import Palace
from arena.palace.training import spaces
from arena.palace.training.environment import RENDER_MODES, Environment
from arena.palace.training.episode import Episode
from arena.palace.training.multi import PalaceEnv, deal_for_self_play
from arena.palace.training.spaces import FIELDS, Observation
from arena.palace.training.vector import Dealer, Tables
from arena.settings import checked_keywords, exact_rules, load_settings
from arena.text import plural
from arena.workflows.players import Players
from arena.workflows.progress import Progress, Reporter
from arena.workflows.variants import Bot

__all__ = ["FIELDS", "SoloEnv", "VectorEnv", "env"]
_MOST_DEALS = 100  # in a row that end before the learner has a choice

gymnasium.register("arena/Palace-v0", entry_point="arena.env:SoloEnv")
gymnasium.register("arena/PalaceSelfPlay-v0", vector_entry_point="arena.env:VectorEnv")


def env(
    rules: Rules | str | None = None,
    *,
    render_mode: str | None = None,
    on_illegal: str = "forfeit",
    **settings: Any,
) -> PalaceEnv:
    """A PettingZoo AEC environment. `rules` is a preset's name, or comes from `make_rules`."""
    return PalaceEnv(_chosen(rules, settings).rules, render_mode, on_illegal)


class SoloEnv(Environment, gymnasium.Env[Observation, SupportsIndex]):
    """`opponents` sit in order after the learner, and a single one fills every other seat.

    Each is a shipped bot's name, a path or a `choose` function. The learner's seat is drawn anew
    for each game unless `seat` is given. `settings` are those of arena.toml.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        opponents: Bot | Sequence[Bot] = ("rank_order",),
        rules: Rules | str | None = None,
        *,
        seat: int | None = None,
        render_mode: str | None = None,
        on_illegal: str = "forfeit",
        **settings: Any,
    ) -> None:
        given = _listed(opponents)
        if given[1:] and not isinstance(rules, Rules):
            settings.setdefault("seats", len(given) + 1)
        game = _chosen(rules, settings)
        if len(given) not in (1, others := game.seats - 1):
            raise UsageError(
                f"A table of {game.seats} seats takes {plural(others, 'opponent')}, not "
                f"{len(given)}. Give one for each other seat, or one for them all."
            )
        super().__init__(game.rules, render_mode, on_illegal)
        self.observation_space = spaces.observation_space()
        self.action_space = spaces.action_space()
        self._opponents = given * (others // len(given))
        self._fixed_seat = seat if seat is None else int(game.require_seat(seat))
        self._seat = 0
        settings = {k: v for k, v in settings.items() if k not in ("rule", "seats")}
        named = {"seat": self._fixed_seat, "render_mode": render_mode, "on_illegal": on_illegal}
        self._keywords: dict[str, Any] = settings | named
        flags = checked_keywords(settings)
        self._open_players = partial(Players, self._opponents, game, flags, Reporter(_warn))
        self._players: Players | None = self._open_players()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a new environment with the same arguments, as processes cannot be copied."""
        return partial(type(self), **self._keywords), (self._opponents, self.rules)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        return self._report(self._deal(seed))

    def _deal(self, seed: int | None) -> Episode:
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
                return episode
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
        names = ["learner", *map(_name, self._opponents)]
        return self._draw(seat_names(names[-self._seat :] + names[: -self._seat]))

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


class VectorEnv(Tables):
    """`num_envs` tables that move together. Without `opponents`, you play every seat.

    With them each table is a `SoloEnv`, which gets `rules` and the other keywords.
    """

    def __init__(
        self,
        num_envs: int,
        opponents: Bot | Sequence[Bot] | None = None,
        rules: Rules | str | None = None,
        *,
        on_illegal: str = "forfeit",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **settings: Any,
    ) -> None:
        if not isinstance(num_envs, int | np.integer) or num_envs < 1:
            raise UsageError(f"num_envs is a number of tables, 1 or more, not {num_envs!r}.")
        if "render_mode" in settings or ("seat" in settings and opponents is None):
            raise UsageError("A VectorEnv takes no render_mode, and a seat only with opponents.")
        self._solos: list[SoloEnv] = []
        dealers: list[Dealer]
        if opponents is None:
            self.rules = _chosen(rules, settings).rules
            dealers = [partial(deal_for_self_play, self.rules, Random()) for _ in range(num_envs)]
        else:
            self._solos = [SoloEnv(opponents, rules, **settings) for _ in range(num_envs)]
            self.rules = self._solos[0].rules
            dealers = [solo._deal for solo in self._solos]
        super().__init__(dealers, on_illegal, autoreset_mode)

    def close(self, **kwargs: Any) -> None:
        """Stops the opponents' processes. A later `reset` starts them again."""
        self._episodes, self.closed = [], True
        for solo in self._solos:
            solo.close()

    def __getstate__(self) -> dict[str, Any]:
        """Opponents cannot be copied in the middle of a game, so that copy needs a `reset`."""
        return vars(self) | ({"_episodes": []} if self._solos else {})


def _chosen(rules: Rules | str | None, settings: Mapping[str, Any]) -> Palace:
    if not isinstance(rules, Rules | str | None):
        raise UsageError(f"rules must be a preset's name or come from make_rules, not {rules!r}.")
    flags = checked_keywords({**settings, "rules": rules})
    game = exact_rules(rules, settings) or load_settings(flags).rules
    if not isinstance(game, Palace):
        raise UsageError(f"The training environments are Palace's alone: {game.title} has none.")
    return game


def _listed(opponents: Any) -> list[Bot]:
    given = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
    for opponent in given:
        if not (callable(opponent) or isinstance(opponent, str | os.PathLike)):
            raise UsageError(
                f"An opponent is a shipped bot's name, a path or a function, not {opponent!r}."
            )
    return given


def _warn(news: Progress) -> None:
    """A learner would otherwise be rewarded in silence for beating a bot that crashes."""
    if news.kind == "warning":
        warnings.warn(news.text, RuntimeWarning, stacklevel=1)


def _name(opponent: Bot) -> str:
    return getattr(opponent, "__name__", "opponent") if callable(opponent) else Path(opponent).stem
