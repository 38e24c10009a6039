"""The arguments that both environments take, and how both are drawn."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

from arena.env.episode import Episode
from arena.errors import UsageError
from arena.narration.words import places_text
from arena.palace.rules import Rules
from arena.palace.view import scene_of
from arena.settings import checked_keywords, load_settings
from arena.terminal.screen import Screen
from arena.text import unknown

RENDER_MODES = ["ansi", "human"]
_ON_ILLEGAL = ("forfeit", "raise")


def chosen_rules(rules: Rules | str | None, settings: Mapping[str, Any]) -> Rules:
    """As in `api.play`: a `Rules` stands as it is, and otherwise arena.toml has its say."""
    if not isinstance(rules, Rules | str | None):
        raise UsageError(f"rules must be a preset's name or come from make_rules, not {rules!r}.")
    if isinstance(rules, Rules) and not {"rule", "seats"} & {*settings}:
        checked_keywords(settings)
        return rules
    return load_settings(checked_keywords({**settings, "rules": rules})).rules


def is_strict(on_illegal: str) -> bool:
    if on_illegal not in _ON_ILLEGAL:
        raise UsageError(unknown("on_illegal", on_illegal, _ON_ILLEGAL))
    return on_illegal == "raise"


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise UsageError(unknown("render_mode", mode, RENDER_MODES))
    return mode


def render(episode: Episode, names: Sequence[str], mode: str | None) -> str | None:
    """The table as the learner that is to move sees it, and in the end with all cards shown."""
    if mode is None:
        raise UsageError("To render, make the environment with render_mode='ansi' or 'human'.")
    state, board, text = episode.state, episode.board, io.StringIO()
    screen = Screen(board.rules, names, text if mode == "ansi" else None)
    screen.table(scene_of(state) if board.places else scene_of(state).seen_by(state.seat))
    if board.rules.lose_at:
        points = ", ".join(f"{name} {n}" for name, n in zip(names, board.scores, strict=True))
        screen.say(f"  Points: {points}.")
    if board.places:
        screen.say(f"  {places_text(names, board.places)}.")
    return text.getvalue() if mode == "ansi" else None
