"""One game between a person at the keyboard and bots."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Thread

from arena.builds import Program
from arena.narration import points_text, result_text, round_steps, rule_sheet, seat_names, seen_by
from arena.palace.moves import FORFEIT, Move
from arena.palace.round import Round
from arena.palace.rules import describe_rules
from arena.palace.scoring import Scoreboard
from arena.palace.view import scene_of
from arena.records import FORFEITED, Fault
from arena.referee.faults import classify
from arena.referee.game import Player, play_game
from arena.referee.table import Conditions, Table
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
        typed: SimpleQueue[bytes] = SimpleQueue()
        # In a thread, since Windows cannot wait for a keyboard or a pipe with a time limit.
        Thread(target=_read_input, args=[typed], daemon=True).start()
        while True:
            self._while_waiting()
            with suppress(Empty):
                return typed.get(timeout=POLL_SECONDS)


def _read_input(into: SimpleQueue[bytes]) -> None:
    try:
        into.put(os.read(sys.stdin.fileno(), 4096))
    except OSError:  # the terminal has been closed
        into.put(b"")


class Person:
    """A `Player` at the keyboard. `choose` raises EOFError when the person leaves."""

    def __init__(
        self,
        screen: Screen,
        keyboard: Keyboard,
        names: Sequence[str],
        faults: Callable[[], list[Fault]],
    ) -> None:
        self.choices: list[int] = []  # every seat's in this round, but for forced moves
        self._screen = screen
        self._keyboard = keyboard
        self._names = names
        self._faults = faults

    def start_round(self, state: Round, board: Scoreboard, seat: int, seed: int) -> None:
        if state.rules.lose_at:
            self._screen.say(f"Round {board.round_number}", "bold")
        self._seat, self._dealt, self._steps_shown = seat, state.copy(), 0
        self._board = board.copy()
        self.choices.clear()

    def choose(self, state: Round) -> int:
        self._catch_up()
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
        self._catch_up()
        self._screen.table(scene_of(state))
        if points := points_text(state, self._board, self._names):
            self._screen.say(f"{points}\n")

    def _ask(self, text: str) -> str:
        self._screen.say(text, "bold cyan")
        self._screen.say("> ", end="")
        typed = self._keyboard.read_line()
        if not (sys.stdin.isatty() and sys.stdout.isatty()):  # a terminal has shown it already
            self._screen.say(printable(typed))
        return typed

    def _catch_up(self) -> None:
        """Show the moves since the person last looked, by playing the round again on a copy."""
        state = self._dealt.copy()
        moves = _moves(state, deque(self.choices))
        steps = round_steps(state, moves, self._names, self._faults())
        for step in islice(seen_by(steps, self._seat), self._steps_shown, None):
            self._screen.step(step)
            self._steps_shown += 1


def _moves(state: Round, choices: deque[int]) -> Iterator[tuple[int, Move]]:
    state.begin()
    while (forced := len(state.legal) == 1) or choices:
        index = 0 if forced else choices.popleft()
        if index == FORFEITED:
            yield state.seat, FORFEIT
            state.forfeit()
        else:
            yield state.seat, state.legal[index]
            state.apply(index)


class RecordingPlayer:
    """Wraps a `Player`, and adds each of its choices to `choices`."""

    def __init__(self, player: Player, choices: list[int]) -> None:
        self.start_round, self.end_round = player.start_round, player.end_round
        self._player = player
        self._choices = choices

    def choose(self, state: Round) -> int:
        self._choices.append(self._player.choose(state))
        return self._choices[-1]


def play_against(
    bots: Sequence[tuple[str, Program]], conditions: Conditions, seat: int, seed: str
) -> None:
    """`bots` has a name and program for each seat but the person's."""
    rules = conditions.rules
    seated = [name for name, _ in bots]
    names = seat_names([*seated[:seat], "You", *seated[seat:]])
    screen = Screen(rules, names)
    screen.say(f"Palace: {describe_rules(rules)}", "bold")
    screen.say("Type help for the moves, rules for the rules, or quit.\n")
    # Hashed apart from a tournament's deals, so that no seed shows any of those.
    key = sha256(f"play:{seed}".encode()).digest()

    with Table([program for _, program in bots], conditions) as table:
        opponents = [own[0] for own in table.bot_players]
        for bot in opponents:
            bot.get_ready()

        def faults() -> list[Fault]:
            return [Fault(bot.seat, *classify(bot.forfeit)) for bot in opponents if bot.forfeit]

        person = Person(screen, Keyboard(table.monitor.look_at_others), names, faults)
        players: list[Player] = [*opponents[:seat], person, *opponents[seat:]]
        try:
            _, places = play_game(rules, key, [RecordingPlayer(p, person.choices) for p in players])
        except (EOFError, KeyboardInterrupt) as leaving:
            screen.say("\nYou left the table.")
            if isinstance(leaving, EOFError):
                return
            raise
        if faults():
            screen.say("`arena check` explains more of a bot's fault.")
    screen.say(result_text(rules, names, places), "bold")
