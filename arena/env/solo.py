"""The Gymnasium environment, in which one seat learns and bots fill the others."""

import os
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from arena.env import spaces
from arena.env.episode import NOT_RUNNING, Episode
from arena.env.options import RENDER_MODES, checked_render_mode, chosen_rules, is_strict, render
from arena.env.spaces import Observation
from arena.errors import ArenaError, UsageError
from arena.narration.words import seat_names
from arena.palace.game import Game
from arena.palace.rules import Rules, require_seat
from arena.settings import checked_keywords
from arena.text import plural
from arena.workflows.players import Entry, Players
from arena.workflows.progress import Progress, Reporter

_MOST_DEALS = 100  # in a row that end before the learner has a choice


class SoloEnv(gymnasium.Env[Observation, SupportsIndex]):
    """`opponents` sit in order after the learner, and a single one fills every other seat.

    Each is a shipped bot's name, a path or a `choose` function. The learner's seat is drawn anew
    for each game unless `seat` is given. `settings` are those of arena.toml.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        opponents: Entry | Sequence[Entry] = ("rank_order",),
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
        self.rules = chosen_rules(rules, settings)
        others = self.rules.seats - 1
        if len(given) not in (1, others):
            raise UsageError(
                f"A table of {self.rules.seats} seats takes {plural(others, 'opponent')}, not "
                f"{len(given)}. Give one for each other seat, or one for them all."
            )
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = spaces.observation_space()
        self.action_space = spaces.action_space()
        self._opponents = given * (others // len(given))
        self._fixed_seat = seat if seat is None else int(require_seat(self.rules, seat))
        self._seat = 0
        self._strict = is_strict(on_illegal)
        self._episode: Episode | None = None
        self._on_illegal = on_illegal
        self._settings = {k: v for k, v in settings.items() if k not in ("rule", "seats")}
        self._players: Players | None = self._open_players()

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

    def legal_actions(self) -> list[int]:
        """In the order of `game().legal`."""
        return self._started().actions[:]

    def game(self) -> Game:
        """A copy of the game as it stands, hidden cards included."""
        return self._started().game()

    def render(self) -> str | None:
        names = ["learner", *map(_name, self._opponents)]
        by_seat = names[-self._seat :] + names[: -self._seat]
        return render(self._started(), seat_names(by_seat), self.render_mode)

    def close(self) -> None:
        """Stops the opponents' processes. A later `reset` starts them again."""
        players, self._players, self._episode = self._players, None, None
        if players:
            players.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a new environment with the same arguments, as processes cannot be copied."""
        make = partial(
            type(self),
            seat=self._fixed_seat,
            render_mode=self.render_mode,
            on_illegal=self._on_illegal,
            **self._settings,
        )
        return make, (self._opponents, self.rules)

    def _open_players(self) -> Players:
        flags = checked_keywords(self._settings)
        return Players(self._opponents, self.rules, flags, Reporter(_warn))

    def _started(self) -> Episode:
        if self._episode is None:
            raise UsageError(NOT_RUNNING)
        return self._episode

    def _report(self, episode: Episode) -> tuple[Observation, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": spaces.mask_array(episode.actions), "seat": self._seat}
        return spaces.observation_array(episode.observation(self._seat)), info


def _listed(opponents: Any) -> list[Entry]:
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


def _name(opponent: Entry) -> str:
    return getattr(opponent, "__name__", "opponent") if callable(opponent) else Path(opponent).stem
