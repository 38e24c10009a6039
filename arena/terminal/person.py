"""A `Player` that is a person at the keyboard."""

import os
import select
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence

from arena.narration import rule_sheet
from arena.narration.scene import scene_of
from arena.narration.story import follow, opening
from arena.palace.moves import Move
from arena.palace.round import Round
from arena.palace.scoring import Scoreboard
from arena.records import chosen_move, make_move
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
SECONDS_BETWEEN_CHORES = 0.02


class Keyboard:
    def __init__(self, chore: Callable[[], None]) -> None:
        self._chore = chore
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
            self._chore()
            if select.select([sys.stdin], [], [], SECONDS_BETWEEN_CHORES)[0]:
                return os.read(sys.stdin.fileno(), 4096)


class Commentary:
    """Tells what has happened since the person last looked, by playing it again on a copy."""

    def __init__(self, screen: Screen, names: Sequence[str], viewer: int) -> None:
        self.choices: deque[int] = deque()  # every seat's, but for forced moves
        self._screen = screen
        self._names = names
        self._viewer = viewer

    def begin(self, dealt: Round) -> None:
        self._state = dealt.copy()
        self._state.begin()
        self._screen.tell(opening(self._state, self._names, self._viewer))

    def catch_up(self) -> None:
        for step in follow(self._state, self._moves(), self._names, self._viewer):
            self._screen.tell(step)

    def _moves(self) -> Iterator[tuple[int, Move]]:
        state = self._state
        while (forced := len(state.legal) == 1) or self.choices:
            index = 0 if forced else self.choices.popleft()
            yield state.seat, chosen_move(state, index)
            make_move(state, index)


class Overheard:
    """A `Player` whose choices also reach the commentary."""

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
        self._screen.table(scene_of(state, state.seat))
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
        self._screen.table(scene_of(state, None))
        self._screen.round_result(state.places, board.scores)

    def _ask(self, text: str) -> str:
        self._screen.say(text, "bold cyan")
        self._screen.say("> ", end="")
        typed = self._keyboard.read_line()
        if not self._keyboard.echoes:
            self._screen.say(printable(typed))
        return typed
