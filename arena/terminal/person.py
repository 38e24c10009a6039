"""A `Player` that is a person at the keyboard."""

import os
import select
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence

from arena.narration import round_steps, rule_sheet, seen_by
from arena.palace.moves import FORFEIT, Move
from arena.palace.round import Round
from arena.palace.scoring import Scoreboard
from arena.palace.view import scene_of
from arena.records import FORFEITED
from arena.referee.game import Player
from arena.terminal.rules_text import sheet_text
from arena.terminal.screen import Screen
from arena.terminal.typed_moves import Hint, parse_move, question, tidy
from arena.text import printable

HELP = """\
  7, k, joker     play a card
  7 7, 7x2, 7s    play two, or all that you have
  pickup          take the pile
  flip 2          play your second face-down card
  pass            wait, or turn down an offer
  rules           show the rules of this table
  quit            leave, as Ctrl-C and Ctrl-D do
When you have only one move, it is made for you."""
LONGEST_LINE = 200  # bytes; the rest of a longer line is dropped
POLL_SECONDS = 0.02


class Keyboard:
    def __init__(self, while_waiting: Callable[[], None]) -> None:
        self._while_waiting = while_waiting
        self._unread = b""

    @property
    def echoes(self) -> bool:
        """Whether what is typed shows on the screen by itself."""
        return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()

    def read_line(self) -> str:
        """Raises EOFError at the end of the input."""
        while b"\n" not in self._unread:
            more = self._wait_for_bytes()
            if not more and not self._unread:
                raise EOFError
            self._unread = self._unread[:LONGEST_LINE] + (more or b"\n")
        line, _, self._unread = self._unread.partition(b"\n")
        return line[:LONGEST_LINE].decode("utf-8-sig", errors="replace").strip()

    def _wait_for_bytes(self) -> bytes:
        if sys.stdin is None:
            return b""
        while True:
            self._while_waiting()
            if select.select([sys.stdin], [], [], POLL_SECONDS)[0]:
                return os.read(sys.stdin.fileno(), 4096)


class Commentary:
    """Shows the moves since the person last looked, by playing the round again on a copy."""

    def __init__(self, screen: Screen, names: Sequence[str], viewer: int) -> None:
        self.choices: list[int] = []  # every seat's in this round, but for forced moves
        self._screen = screen
        self._names = names
        self._viewer = viewer

    def begin(self, dealt: Round) -> None:
        self._dealt, self._shown, self.choices = dealt.copy(), 0, []

    def catch_up(self) -> None:
        state = self._dealt.copy()
        steps = list(seen_by(round_steps(state, self._moves(state), self._names), self._viewer))
        for step in steps[self._shown :]:
            self._screen.step(step)
        self._shown = len(steps)

    def _moves(self, state: Round) -> Iterator[tuple[int, Move]]:
        choices = deque(self.choices)
        state.begin()
        while (forced := len(state.legal) == 1) or choices:
            index = 0 if forced else choices.popleft()
            if index == FORFEITED:
                yield state.seat, FORFEIT
                state.forfeit()
            else:
                yield state.seat, state.legal[index]
                state.apply(index)


class ReportingPlayer:
    """Wraps a `Player`, and reports its choices to the commentary."""

    def __init__(self, player: Player, commentary: Commentary) -> None:
        self.start_round, self.end_round = player.start_round, player.end_round
        self._player = player
        self._commentary = commentary

    def choose(self, state: Round) -> int:
        index = self._player.choose(state)
        self._commentary.choices.append(index)
        return index


class Person:
    """`choose` raises EOFError when the person leaves."""

    def __init__(self, screen: Screen, keyboard: Keyboard, commentary: Commentary) -> None:
        self._screen = screen
        self._keyboard = keyboard
        self._commentary = commentary

    def start_round(self, state: Round, board: Scoreboard, seat: int, seed: int) -> None:
        if state.rules.lose_at:
            self._screen.say(f"Round {board.round_number}", "bold")
        self._commentary.begin(state)

    def choose(self, state: Round) -> int:
        self._commentary.catch_up()
        self._screen.table(scene_of(state).seen_by(state.seat))
        while True:
            typed = self._ask(question(state))
            match tidy(typed):
                case "quit" | "exit":
                    raise EOFError
                case "help" | "h" | "?":
                    self._screen.say(HELP)
                case "rules":
                    self._screen.say(sheet_text(rule_sheet(state.rules)))
                case _:
                    try:
                        return parse_move(typed, state)
                    except Hint as hint:
                        self._screen.say(str(hint), "bold yellow")

    def end_round(self, state: Round, board: Scoreboard) -> None:
        self._commentary.catch_up()
        self._screen.table(scene_of(state))
        self._screen.round_result(state.places, board.scores)

    def _ask(self, text: str) -> str:
        self._screen.say(text, "bold cyan")
        self._screen.say("> ", end="")
        typed = self._keyboard.read_line()
        if not self._keyboard.echoes:
            self._screen.say(printable(typed))
        return typed
