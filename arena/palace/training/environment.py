"""What both environments do alike: their arguments, the game under way, and how it is drawn."""

import io
from collections.abc import Sequence

from arena.errors import UsageError
from arena.games.words import places_text
from arena.palace.game import Game
from arena.palace.rules import Rules
from arena.palace.terminal.screen import CardScreen
from arena.palace.training.episode import NOT_RUNNING, Episode
from arena.palace.view import scene_of
from arena.text import unknown

RENDER_MODES = ["ansi", "human"]
_ON_ILLEGAL = ("forfeit", "raise")


def is_strict(on_illegal: str) -> bool:
    if on_illegal not in _ON_ILLEGAL:
        raise UsageError(unknown("on_illegal", on_illegal, _ON_ILLEGAL))
    return on_illegal == "raise"


class Environment:
    def __init__(self, rules: Rules, render_mode: str | None, on_illegal: str) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise UsageError(unknown("render_mode", render_mode, RENDER_MODES))
        self.rules, self.render_mode, self._strict = rules, render_mode, is_strict(on_illegal)
        self._episode: Episode | None = None

    def legal_actions(self) -> list[int]:
        """Those of the learner that is to move, in the order of `game().legal`."""
        return self._started().actions[:]

    def game(self) -> Game:
        """A copy of the game as it stands, hidden cards included."""
        return self._started().game()

    def _started(self) -> Episode:
        if self._episode is None:
            raise UsageError(NOT_RUNNING)
        return self._episode

    def _draw(self, names: Sequence[str]) -> str | None:
        """The table as the learner that is to move sees it, and in the end with all cards shown."""
        game, mode = self._started().state, self.render_mode
        if mode is None:
            raise UsageError("To render, make the environment with render_mode='ansi' or 'human'.")
        state, board, text = game.round, game.board, io.StringIO()
        screen = CardScreen(board.rules, names, text if mode == "ansi" else None)
        screen.table(scene_of(state) if board.places else scene_of(state).seen_by(state.seat))
        if board.rules.lose_at:
            points = ", ".join(f"{name} {n}" for name, n in zip(names, board.scores, strict=True))
            screen.say(f"  Points: {points}.")
        if board.places:
            screen.say(f"  {places_text(names, board.places)}.")
        return text.getvalue() if mode == "ansi" else None
