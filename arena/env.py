"""Palace for reinforcement learning, in PettingZoo's form and Gymnasium's. See docs/training.md.

The names in `__all__` are public and stay. Here they get their rules and opponents;
the environments themselves are in `arena/palace/training/`.
"""

import os
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

if not (find_spec("gymnasium") and find_spec("pettingzoo")):
    raise ModuleNotFoundError(
        "arena.env needs PettingZoo and Gymnasium. Install arena with its train extra: "
        "in arena's own folder, pip install '.[train]'."
    )

import gymnasium

from arena.errors import UsageError
from arena.palace import Rules
from arena.palace.adapter.ruleset import Palace
from arena.palace.training.multi import PalaceEnv
from arena.palace.training.solo import OneLearner
from arena.palace.training.spaces import FIELDS
from arena.settings import checked_keywords, exact_rules, load_settings
from arena.text import plural
from arena.workflows.players import Entry, Players
from arena.workflows.progress import Progress, Reporter

__all__ = ["FIELDS", "SoloEnv", "env"]

gymnasium.register("arena/Palace-v0", entry_point="arena.env:SoloEnv")


def env(
    rules: Rules | str | None = None,
    *,
    render_mode: str | None = None,
    on_illegal: str = "forfeit",
    **settings: Any,
) -> PalaceEnv:
    """A PettingZoo AEC environment. `rules` is a preset's name, or comes from `make_rules`."""
    return PalaceEnv(_chosen(rules, settings).rules, render_mode, on_illegal)


class SoloEnv(OneLearner):
    """`opponents` sit in order after the learner, and a single one fills every other seat.

    Each is a shipped bot's name, a path or a `choose` function. The learner's seat is drawn anew
    for each game unless `seat` is given. `settings` are those of arena.toml.
    """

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
        game = _chosen(rules, settings)
        if len(given) not in (1, others := game.seats - 1):
            raise UsageError(
                f"A table of {game.seats} seats takes {plural(others, 'opponent')}, not "
                f"{len(given)}. Give one for each other seat, or one for them all."
            )
        self._opponents = given * (others // len(given))
        seat = seat if seat is None else int(game.require_seat(seat))
        settings = {k: v for k, v in settings.items() if k not in ("rule", "seats")}
        self._keywords: dict[str, Any] = settings | {
            "seat": seat,
            "render_mode": render_mode,
            "on_illegal": on_illegal,
        }
        seated = partial(
            Players, self._opponents, game, checked_keywords(settings), Reporter(_warn)
        )
        names = list(map(_name, self._opponents))
        super().__init__(game.rules, seated, names, seat, render_mode, on_illegal)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a new environment with the same arguments, as processes cannot be copied."""
        return partial(type(self), **self._keywords), (self._opponents, self.rules)


def _chosen(rules: Rules | str | None, settings: Mapping[str, Any]) -> Palace:
    if not isinstance(rules, Rules | str | None):
        raise UsageError(f"rules must be a preset's name or come from make_rules, not {rules!r}.")
    flags = checked_keywords({**settings, "rules": rules})
    game = exact_rules(rules, settings) or load_settings(flags).rules
    assert isinstance(game, Palace)
    return game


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
