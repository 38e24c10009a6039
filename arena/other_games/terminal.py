"""Any game in the terminal: its steps, and a person who plays it."""

import textwrap
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

from arena.games.screen import Screen
from arena.games.words import sheet_text
from arena.other_games.narrator import Narrator, Step, move_words
from arena.other_games.ruleset import OtherGame
from arena.records import Fault

HELP = """\
  a move          type it, or its number, as the list gives it
  rules           show the rules of this table
  quit            leave, as Ctrl-C and Ctrl-D do
When you have only one move, it is made for you."""


class StepScreen(Screen):
    """A `viewer` is shown only what that seat knew, and None is shown all."""

    def __init__(self, names: Sequence[str], viewer: int | None) -> None:
        super().__init__()
        self._names, self._viewer, self._numbers = names, viewer, count()

    def step(self, step: Step) -> None:
        viewer = self._viewer
        if (line := step.line_for(viewer)) is None:
            return
        self.say(f"\n{next(self._numbers):>4}  {line}", "bold")
        if viewer is not None or len(set(step.pictures)) == 1:
            self.say(textwrap.indent(step.pictures[viewer or 0], " " * 6))
            return
        for name, picture in zip(self._names, step.pictures, strict=True):
            self.say(f"      {name} sees:", "dim")
            self.say(textwrap.indent(picture, " " * 8))


class Person:
    """A `Player`. `choose` raises EOFError when the person leaves."""

    def __init__(
        self,
        rules: OtherGame,
        names: Sequence[str],
        read_line: Callable[[], str],
        faults: Callable[[], list[Fault]],
    ) -> None:
        self._rules, self._names, self._read_line, self._faults = rules, names, read_line, faults

    def start_round(self, state: Any, seat: int, seed: int) -> None:
        self._narrator = Narrator(self._rules, state.deck, self._names, self._faults)
        self._screen, self._moves_told = StepScreen(self._names, seat), 0
        self._screen.step(self._narrator.first)

    def choose(self, state: Any) -> int:
        self._catch_up(state)
        words = [move_words(state, move) for move in state.legal]
        answers = {_tidy(text): index for index, text in enumerate(words)}
        # Where the moves are numbers themselves, a second number for each would only confuse.
        if len(answers) < len(words) or not any(map(str.isdecimal, answers)):
            answers |= {str(index): index for index in range(len(words))}
            words = [f"[{index}] {text}" for index, text in enumerate(words)]
        while True:
            typed = _tidy(self._screen.ask(f"Your move: {', '.join(words)}", self._read_line))
            if typed in answers:
                return answers[typed]
            if typed in ("quit", "exit"):
                raise EOFError
            self._screen.say(
                sheet_text(self._rules.presenter().sheet()) if typed == "rules" else HELP
            )

    def end_round(self, state: Any) -> None:
        self._catch_up(state)

    def _catch_up(self, state: Any) -> None:
        for index in state.moves[self._moves_told :]:
            self._screen.step(self._narrator.after(index))
        self._moves_told = len(state.moves)


def _tidy(text: str) -> str:
    return "".join(text.casefold().split())
