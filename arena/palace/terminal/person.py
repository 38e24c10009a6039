"""A person who plays Palace at the keyboard."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from arena.games.words import sheet_text
from arena.palace.adapter.state import PalaceState
from arena.palace.narration.endings import points_text
from arena.palace.narration.sheet import rule_sheet
from arena.palace.narration.steps import seen_by, steps_so_far
from arena.palace.rules import Rules
from arena.palace.terminal.screen import CardScreen
from arena.palace.terminal.typed_moves import Hint, parse_move, question, tidy
from arena.palace.view import scene_of
from arena.records import Fault

HELP = """\
  7, k, joker     play a card
  7 7, 7x2, 7s    play two, or all that you have
  pickup          take the pile
  flip 2          play your second face-down card
  pass            wait, or turn down an offer
  rules           show the rules of this table
  quit            leave, as Ctrl-C and Ctrl-D do
When you have only one move, it is made for you."""


class Person:
    """A `Player`. `choose` raises EOFError when the person leaves."""

    def __init__(
        self,
        rules: Rules,
        names: Sequence[str],
        read_line: Callable[[], str],
        faults: Callable[[], list[Fault]],
    ) -> None:
        self._screen = CardScreen(rules, names)
        self._names, self._read_line, self._faults = names, read_line, faults

    def start_round(self, state: Any, seat: int, seed: int) -> None:
        self._game: PalaceState = state
        if state.rules.lose_at:
            self._screen.say(f"Round {state.round_number}", "bold")
        self._seat, self._steps_shown = seat, 0
        self._dealt, self._board = self._game.round.copy(), self._game.board.copy()

    def choose(self, state: object) -> int:
        round = self._game.round
        self._catch_up()
        self._screen.table(scene_of(round).seen_by(round.seat))
        while True:
            typed = self._screen.ask(question(round), self._read_line)
            match tidy(typed):
                case "quit" | "exit":
                    raise EOFError
                case "help" | "h" | "?":
                    self._screen.say(HELP)
                case "rules":
                    self._screen.say(sheet_text(rule_sheet(round.rules)))
                case _:
                    try:
                        return parse_move(typed, round)
                    except Hint as hint:
                        self._screen.say(str(hint), "bold yellow")

    def end_round(self, state: object) -> None:
        self._catch_up()
        self._screen.table(scene_of(self._game.round))
        if points := points_text(self._game.round, self._board, self._names):
            self._screen.say(f"{points}\n")

    def _catch_up(self) -> None:
        """Show the moves since the person last looked."""
        steps = steps_so_far(self._dealt, self._game.moves, self._names, self._faults())
        for step in islice(seen_by(steps, self._seat), self._steps_shown, None):
            self._screen.step(step)
            self._steps_shown += 1
