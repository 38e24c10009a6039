"""The arguments that both environments take, and how both are drawn."""

import io
from collections.abc import Sequence

from arena.errors import UsageError
from arena.games.words import places_text
from arena.palace.terminal.screen import CardScreen
from arena.palace.training.episode import Episode
from arena.palace.view import scene_of
from arena.text import unknown

RENDER_MODES = ["ansi", "human"]
_ON_ILLEGAL = ("forfeit", "raise")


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
    state, board, text = episode.state.round, episode.state.board, io.StringIO()
    screen = CardScreen(board.rules, names, text if mode == "ansi" else None)
    screen.table(scene_of(state) if board.places else scene_of(state).seen_by(state.seat))
    if board.rules.lose_at:
        points = ", ".join(f"{name} {n}" for name, n in zip(names, board.scores, strict=True))
        screen.say(f"  Points: {points}.")
    if board.places:
        screen.say(f"  {places_text(names, board.places)}.")
    return text.getvalue() if mode == "ansi" else None
